"""The lab write-search: any tool that does what the brief says passes."""

import json
import os
import re

import pytest

from harness import call, is_error, posix

STAGE = 2


@pytest.fixture(autouse=True)
def project(bench):
    (bench.dir / "src/deep").mkdir(parents=True)
    (bench.dir / "top.txt").write_bytes(b"cedar one\nbirch\ncedar two\n")
    (bench.dir / "src/deep/low.py").write_bytes(b"\n" * 6 + b"x = 'cedar three'\n")


def offered(bench):
    bench.talk("hello")
    tools = [tool["function"] for tool in bench.last_request.get("tools", [])]
    found = [tool for tool in tools if tool["name"] == "search"]
    assert found, (
        f"The model was offered {', '.join(tool['name'] for tool in tools)}, and no "
        "`search`. Make a Tool of that name, and add it to the toolbox in agent.py."
    )
    return found[0]


def search(bench, **arguments):
    """The result of a search that should work."""
    result = bench.use("search", **arguments)
    assert not is_error(result), (
        f"search with {json.dumps(arguments)} should work. Its result was:\n{result}"
    )
    return result.replace("\\", "/")


def plan(bench, pattern):
    [made] = call("search", pattern=pattern, path=".")["tool_calls"]
    request = bench.talk().tools.check(made)
    return request.tool.plan(**request.arguments)


def test_the_model_is_offered_a_tool_named_search(bench):
    assert offered(bench)["description"].strip(), (
        "The description is all that the model knows of your tool. Say in a sentence "
        "what it does."
    )


def test_the_schema_has_a_pattern_and_an_optional_path(bench):
    schema = offered(bench)["parameters"]
    properties, required = schema.get("properties", {}), schema.get("required", [])
    for name in ("pattern", "path"):
        assert isinstance(properties.get(name), dict), (
            f'The schema needs "{name}": {{"type": "string"}} among its "properties".'
        )
        assert "string" in json.dumps(properties[name]), f"`{name}` should be a string."
    assert required == ["pattern"], (
        f'The schema\'s "required" should list `pattern` alone. It is {required!r}.'
    )


def test_the_tool_returns_an_action_that_returns_text(bench):
    action = plan(bench, "cedar")
    assert callable(getattr(action, "run", None)), (
        "A tool's function must return an Action that holds a function, to be "
        f"called later. Yours returned {action!r:.80}."
    )
    result = action.run()
    assert isinstance(result, str), f"Return the result as text, not as {result!r:.80}."


def test_each_matching_line_comes_with_its_file_and_number(bench):
    result = search(bench, pattern="cedar", path=".")
    why = f"\nThe result for 'cedar' was:\n{result}"
    assert "cedar one" in result, f"Give the text of each line that matches.{why}"
    assert "cedar two" in result, f"A file may match more than once.{why}"
    assert "cedar three" in result, f"Search the folders within a folder too.{why}"
    assert "birch" not in result, f"Give only the lines that match.{why}"
    assert bench.dir.as_posix() not in result, (
        f"Name each file from the top of the workspace, as the model must.{why}"
    )
    for name, number, word in [("top.txt", 3, "two"), ("src/deep/low.py", 7, "three")]:
        rows = [row for row in result.splitlines() if word in row]
        assert len(rows) == 1 == rows[0].count("cedar"), (
            f"Give each match once, on a line of its own.{why}"
        )
        assert name in rows[0] and re.search(rf"\b{number}\b", rows[0]), (
            f"'cedar {word}' is in {name}, on line {number}, counting from 1.{why}"
        )


def test_with_no_path_the_whole_workspace_is_searched(bench):
    assert "cedar three" in search(bench, pattern="cedar"), (
        "With no path, search the workspace. That need not be the folder that Python "
        'is running in. A "default" in the schema is resolved for you.'
    )


def test_a_path_narrows_the_search_to_a_folder_or_a_file(bench):
    for path in ["src", "src/deep/low.py"]:
        result = search(bench, pattern="cedar", path=path)
        why = f"\nThe result with the path {path} was:\n{result}"
        assert "three" in result, f"The path may be a folder or one file.{why}"
        assert "cedar one" not in result, f"Search only what the path names.{why}"
        assert "src/deep/low.py" in result, (
            f"Name the file from the top of the workspace, as read_file needs it.{why}"
        )


def test_finding_nothing_is_an_answer_and_a_missing_path_is_another(bench):
    (bench.dir / "attic").mkdir()
    nothing = search(bench, pattern="cedar", path="attic")
    assert nothing.strip() not in ("", "(empty)"), (
        "When nothing matches, say so. An empty result looks like a broken tool."
    )
    (bench.dir / "attic").rmdir()
    assert bench.use("search", pattern="cedar", path="attic") != nothing, (
        f"For a path that does not exist, the result was {nothing!r}. The model would "
        "believe that it had searched. Raise a ValueError that says what is wrong."
    )


def test_a_pattern_that_is_no_regular_expression_is_found_or_refused(bench):
    (bench.dir / "call.py").write_bytes(b"maple(1)\n")
    result = bench.use("search", pattern="maple(")
    nothing = search(bench, pattern="mahogany").replace("mahogany", "maple(")
    assert result != nothing, (
        f"call.py holds `maple(`, and the result was {result!r}. Find it as plain "
        "text, or say that it is not a valid regular expression."
    )


def test_a_file_that_is_not_text_does_not_stop_the_search(bench):
    for name in ("a.png", "src/a.dat", "z.png"):
        (bench.dir / name).write_bytes(b"\x89PNG\xff\xfe\0\0")
    result = bench.use("search", pattern="cedar")
    assert "cedar two" in result and "cedar three" in result, (
        f"Skip a file that you cannot read, and go on. The result was:\n{result}"
    )


def test_planning_a_search_reads_nothing(bench):
    action = plan(bench, "maple")
    (bench.dir / "late.txt").write_bytes(b"maple\n")
    assert "late.txt" in action.run(), (
        "The files were read while the call was being planned. Read them inside the "
        "Action's function, as read_file does: in stage 3, the user may say no first."
    )


@posix
def test_nothing_outside_the_workspace_is_read(bench):
    outside = bench.root / "project-private"
    outside.mkdir()
    (outside / "diary.txt").write_bytes(b"cedar SECRET\n")
    result = bench.use("search", pattern="cedar", path="../project-private")
    assert "SECRET" not in result, "A path that leads outside should be refused."
    os.symlink(outside / "diary.txt", bench.dir / "link.txt")
    os.symlink(outside, bench.dir / "src/linked")
    result = bench.use("search", pattern="cedar")
    assert "SECRET" not in result, (
        "A link in the workspace led your search to a file outside it. The toolbox "
        "checks only the `path` argument, so check where each file that you find leads."
    )
    assert "cedar three" in result, (
        f"Skip a link that leads outside, and go on. The result was:\n{result}"
    )
