"""After two failed changes, the model is asked for the file's new text as plain text."""

import json

import pytest

from harness import call, calls, say
from shared.llm.rewrite import edits_in

OLD, NEW = "a = 1\nb = 2\n", "a = 1\nb = 3\n"
BLOCK = f"```python\n{NEW}```"
FILES = {"src/a.py": OLD, "Makefile": OLD}


def read():
    return call("read_file", path="a.py")


def miss():
    return call("edit_file", path="a.py", old="two", new="three")


def blind():
    path = {"path": "a.py"}
    return calls(("read_file", path), ("write_file", {**path, "content": "x"}))


@pytest.fixture
def file(bench):
    bench.summary = say(BLOCK)  # The bench files any request with no tools as one.
    (bench.dir / "a.py").write_bytes(OLD.replace("\n", "\r\n").encode())
    return bench.dir / "a.py"


@pytest.mark.parametrize("second", [miss(), say("I have changed it.")])
def test_the_second_miss_is_followed_by_a_request_with_no_tools(bench, file, second):
    replies = [say("ok"), read(), miss(), second, say("Done.")]
    bench.talk("Use LF.", "Make b 3.", replies=replies, yes=True)
    [plain] = bench.summaries
    assert "tools" not in plain and plain["messages"][0]["content"] == "Use LF."
    assert f"a.py:\n```\n{OLD}```\n\nMake b 3." in plain["messages"][-1]["content"]
    assert file.read_bytes() == b"a = 1\r\nb = 3\r\n" and bench.answer == "Done."
    assert "failed twice" in bench.notices


def test_a_blind_write_is_a_miss(bench, file):
    file.write_text(OLD * 2)
    bench.talk("go", replies=[blind(), blind(), say("ok")], yes=True)
    assert file.read_text() == NEW


def test_the_edit_goes_through_the_gate(bench, file):
    bench.talk("go", "n", replies=[read(), miss(), miss(), say("ok")])
    assert "+b = 3" in bench.shown("question")[0].preview and file.read_text() == OLD


def test_a_file_that_has_changed_since_it_was_read_is_left_alone(bench, file):
    def meddle(*_):
        file.write_text("mine\n")
        return say(BLOCK)

    bench.summary = meddle
    bench.talk("go", replies=[read(), miss(), miss(), say("ok")], yes=True)
    assert file.read_text() == "mine\n"


def test_it_is_tried_once_and_the_model_may_decline(bench, file):
    bench.summary = say("None must.")
    bench.talk("go", replies=[read(), miss(), miss(), miss(), say("ok")], yes=True)
    assert len(bench.summaries) == 1
    assert file.read_text() == OLD and bench.answer == "ok"


@pytest.mark.parametrize(
    "text, first, options",
    [
        (OLD, [], {}),
        (OLD * 400, [read()], {}),
        ("```\nx\n```\n", [read()], {}),
        (OLD, [read()], {"deny": ["edit_file"]}),
    ],
    ids=["not read", "long", "has a code block", "denied"],
)
def test_it_is_not_tried_on_every_file(bench, file, text, first, options):
    file.write_text(text)
    bench.talk("go", replies=[*first, miss(), miss(), say("ok")], yes=True, **options)
    assert not bench.summaries


@pytest.mark.parametrize(
    "text, files, paths",
    [
        (f"**src/a.py**:\n{BLOCK}\n\nMakefile:\n\n{BLOCK}", FILES, list(FILES)),
        (f"Here it is:\n{BLOCK}", {"a.py": OLD}, ["a.py"]),
        (f"Here it is:\n{BLOCK}", FILES, []),
        (f"other.py:\n{BLOCK}", {"a.py": OLD}, []),
        (f"a.py:\n```\n{NEW}", {"a.py": OLD}, []),
        (f"a.py:\n```\n{OLD}```", {"a.py": OLD}, []),
        (BLOCK, {"a.py": OLD * 3}, []),
    ],
    ids=["two", "one", "which?", "another", "cut off", "the same", "an excerpt"],
)
def test_a_block_becomes_an_edit_only_if_it_is_clearly_one(text, files, paths):
    made = [json.loads(c["function"]["arguments"]) for c in edits_in(text, files)]
    assert made == [{"path": path, "old": OLD, "new": NEW} for path in paths]
