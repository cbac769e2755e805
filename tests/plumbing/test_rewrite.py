"""When a local model's change fails, it is asked for the new text as plain text."""

import json

import httpx
import pytest

from harness import call, calls, say, shell
from shared.llm.rewrite import edits_in

OLD, NEW = "a = 1\nb = 2\n", "a = 1\nb = 3\n"
BLOCK = f"```python\n{NEW}```"
FILES = {"src/a.py": OLD, "Makefile": OLD}
ORDER = "Change b to 3."
LOCAL = {
    "provider": "ollama",
    "model": "m",
    "extra_body": {"thinking": {"type": "disabled"}},
}


def read(**more):
    return call("read_file", path="sums.py", **more)


def miss():
    return call("edit_file", path="./sums.py", old="two", new="three")


@pytest.fixture
def file(bench):
    bench.summary = say(BLOCK)  # The bench files any request with no tools as one.
    (bench.dir / "sums.py").write_bytes(OLD.replace("\n", "\r\n").encode())
    return bench.dir / "sums.py"


@pytest.mark.parametrize(
    "stumble",
    [
        [miss()],
        [call("edit_file", path="sums.py", old="a", new="c")],
        [read(), miss()],
        [read(limit=1), miss()],
        [read(offset=2), miss()],
        [read(), say("It has two lines.")],
        [call("write_file", path="sums.py", content="b = 3")],
        [calls(*[(n, {"path": "sums.py"}) for n in ("read_file", "write_file")])],
    ],
    ids=["guess", "lucky guess", "miss", "top", "end", "talk", "blind", "hasty"],
)
def test_a_failed_change_is_followed_by_a_request_with_no_tools(bench, file, stumble):
    replies = [say("ok"), *stumble, say("Done.")]
    bench.talk("Be kind.", ORDER, replies=replies, yes=True, **LOCAL)
    [plain] = bench.summaries
    assert "tools" not in plain and plain["messages"][0]["content"] == "Be kind."
    assert f"sums.py:\n```\n{OLD}```\n\n{ORDER}" in plain["messages"][-1]["content"]
    assert file.read_bytes() == b"a = 1\r\nb = 3\r\n" and bench.answer == "Done."
    assert "with no tools" in bench.notices


def test_files_that_are_mentioned_are_read_too_but_only_a_few(bench, file):
    for number in range(9):
        (bench.dir / f"part{number}.py").write_text(f"import part{number + 1}\n")
    bench.talk("Fix part0 and sums.", replies=[miss(), say("ok")], yes=True, **LOCAL)
    shown = bench.summary_request()
    assert "part2.py:" in shown and "part3.py:" not in shown and "greet" not in shown


def test_a_request_that_names_no_file_reads_all_of_a_tiny_project(bench, file):
    for path in bench.dir.iterdir():
        if path.is_file() and path != file:
            path.unlink()
    bench.talk(ORDER, replies=[say("I have changed it."), say("ok")], yes=True, **LOCAL)
    assert file.read_text() == NEW


def test_a_model_that_imitates_our_words_is_not_taken_for_us(bench, file):
    copy = read() | {"content": "I will read first."}
    bench.talk("What is b in sums.py?", replies=[copy, say("2.")], **LOCAL)
    assert bench.answer == "2." and not bench.summaries


@shell
def test_an_edit_that_is_only_announced_is_asked_for(bench, file):
    replies = [call("bash", command="echo"), say("I will call edit_file."), say("ok")]
    bench.talk("Look at sums.py, b is wrong.", replies=replies, yes=True, **LOCAL)
    assert file.read_text() == NEW


@pytest.mark.parametrize(
    "asked, options, is_told",
    [("What is b?", LOCAL, True), ("Show read_file.", LOCAL, False), ("b?", {}, False)],
)
def test_a_call_that_is_only_introduced_is_asked_for(bench, asked, options, is_told):
    text = 'Here it is:\n{"name": "read_file", "arguments": {"path": "greet.py"}}'
    bench.talk(asked, replies=[say(text), say("2.")], **options)
    assert bench.answer == ("2." if is_told else text) and "def " not in bench.sent


def test_a_files_own_first_line_may_name_another_file():
    files = {"a.py": OLD, "ignore.txt": "a.py\nb\n"}
    [edit] = edits_in("ignore.txt:\n```\na.py\nb\nc\n```", files)
    assert json.loads(edit["function"]["arguments"])["new"] == "a.py\nb\nc\n"


def test_the_edit_goes_through_the_gate(bench, file):
    bench.talk(ORDER, "n", replies=[miss(), say("ok")], **LOCAL)
    assert "+b = 3" in bench.shown("question")[0].preview and file.read_text() == OLD


def test_a_file_that_has_changed_since_it_was_read_is_left_alone(bench, file):
    def meddle():
        file.write_text("mine\n")
        return say(BLOCK)

    bench.summary = meddle
    bench.talk(ORDER, replies=[miss(), say("ok")], yes=True, **LOCAL)
    assert file.read_text() == "mine\n" and len(bench.summaries) == 1


@pytest.mark.parametrize("text, after", [(BLOCK, NEW), ("None must.", OLD)])
def test_it_is_tried_once_and_the_model_may_decline(bench, file, text, after):
    bench.summary = say(text)
    bench.talk(ORDER, replies=[miss(), miss(), miss(), say("?")], yes=True, **LOCAL)
    assert len(bench.summaries) == 1 and file.read_text() == after


def test_a_model_that_has_seen_a_file_may_replace_it(bench, file):
    write = [call("write_file", path="sums.py", content="x") for _ in range(2)]
    bench.summary = say("```\nx\n```")
    bench.talk("Change sums.py to x.", replies=[*write, say("ok")], yes=True, **LOCAL)
    assert file.read_text() == "x" and "unseen" in bench.notices


@pytest.mark.parametrize(
    "asked, reminders",
    [
        ("Run sums.py and tell me the result.", 1),
        ("What does python sums.py print?", 1),
        ("What number does sums.py print?", 1),
        ("How do I run sums.py here?", 0),
    ],
)
def test_a_model_that_imagines_a_run_is_reminded_once(bench, file, asked, reminders):
    bench.talk(asked, replies=[read(), say("It prints 7."), say("8.")], **LOCAL)
    assert bench.sent.count("nothing has been run yet") == reminders
    assert (
        not bench.shown("question")
        and bench.answer == ["It prints 7.", "8."][reminders]
    )


def test_a_write_that_was_asked_for_is_made_at_once(bench, file):
    bench.talk("Write sums.py with x", yes=True, **LOCAL)
    assert file.read_text().strip() == "x" and not bench.summaries


def test_a_server_that_wants_reasoning_back_takes_our_replies_too(bench, file):
    replies = [miss() | {"reasoning_content": "Hm."}, say("ok")]
    bench.talk(ORDER, replies=replies, yes=True, provider="llamacpp", model="m")
    assert file.read_text() == NEW


@shell
@pytest.mark.parametrize("command, rewrites", [("exit 1", 1), ("echo", 0)])
def test_a_command_that_worked_may_have_made_the_change(bench, file, command, rewrites):
    replies = [read(), call("bash", command=command), say("So."), say("ok")]
    bench.talk(ORDER, replies=replies, yes=True, **LOCAL)
    assert len(bench.summaries) == rewrites


@pytest.mark.parametrize(
    "asked",
    [
        "Make a list of the names in sums.py.",
        "Tell me what I should do about sums.py.",
        "What should b be in sums.py?",
    ],
)
def test_an_answer_to_a_question_stands(bench, file, asked):
    bench.talk(asked, replies=[read(), say("a and b.")], **LOCAL)
    assert bench.answer == "a and b." and len(bench.requests) == 2


@pytest.mark.parametrize(
    "text, asked, options",
    [
        (OLD, ORDER, {}),
        (OLD, "go on", LOCAL),
        (OLD * 400, ORDER, LOCAL),
        ("a" * 5000, ORDER, LOCAL),
        ("```\nx\n```\n", ORDER, LOCAL),
        (OLD, ORDER, {**LOCAL, "deny": ["edit_file"]}),
        (OLD, ORDER, {**LOCAL, "deny": ["read_file"]}),
    ],
    ids=["hosted", "go on", "long", "wide", "has a block", "no edit", "no read"],
)
def test_it_is_not_always_tried(bench, file, text, asked, options):
    file.write_text(text)
    replies = [say("Hi."), read(), miss(), say("?")]
    bench.talk("Hello.", asked, replies=replies, yes=True, **options)
    assert not bench.summaries and file.read_text() == text


@pytest.mark.parametrize("fingerprint, after", [("fp_ollama", NEW), ("fp_1", "b = 3")])
def test_an_unnamed_server_is_local_if_it_says_so(bench, file, fingerprint, after):
    write = call("write_file", path="sums.py", content="b = 3")
    body = {"system_fingerprint": fingerprint, "choices": [{"message": write}]}
    replies = [httpx.Response(200, json=body), say("ok")]
    bench.talk(ORDER, replies=replies, yes=True, **LOCAL | {"provider": ""})
    assert file.read_text() == after


@pytest.mark.parametrize(
    "old, block, new",
    [
        ("a:\n\tb\n", "a:\n  b:\n    c\n", "a:\n\tb:\n\t\tc\n"),
        ("a:\n\tb\n  c\n", "a:\n\tb\n  d\n", "a:\n\tb\n  d\n"),
        ("a:\nb\n", "a:\n  b\n", "a:\n  b\n"),
    ],
)
def test_a_file_that_had_only_tabs_keeps_them(old, block, new):
    [edit] = edits_in(f"```\n{block}```", {"a": old})
    assert json.loads(edit["function"]["arguments"])["new"] == new


@pytest.mark.parametrize(
    "text, files, paths",
    [
        (f"**src/a.py**:\n{BLOCK}\n\nMakefile:\n\n{BLOCK}", FILES, list(FILES)),
        (f"Here it is:\n{BLOCK}", {"a.py": OLD}, ["a.py"]),
        (f"Here it is:\n{BLOCK}", FILES, []),
        (f"```\n# src/a.py\n{NEW}```", FILES, ["src/a.py"]),
        (f"other.py:\n{BLOCK}", {"a.py": OLD}, []),
        (f"a.py:\n```\n{NEW}", {"a.py": OLD}, []),
        (f"a.py:\n```\n{OLD}```", {"a.py": OLD}, []),
        (BLOCK, {"a.py": OLD * 3}, []),
        ("```sh\ngit add --all && git commit\n```", {"a.py": OLD}, []),
        (f"```\n{OLD}```\nbecomes\n{BLOCK}\nor\n```\n{NEW}c\n```", {"a": OLD}, ["a"]),
    ],
)
def test_a_block_becomes_an_edit_only_if_it_is_clearly_one(text, files, paths):
    made = [json.loads(c["function"]["arguments"]) for c in edits_in(text, files)]
    assert made == [{"path": path, "old": OLD, "new": NEW} for path in paths]
