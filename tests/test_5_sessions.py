"""Stage 5: the history is a file that is only ever added to."""

import json
import re

import pytest

from harness import call, is_error, posix, say, system
from shared.llm import tool_result

STAGE = 5
HEADER = b'{"type": "session", "version": 1}\n'


@pytest.fixture
def file(bench):
    return bench.dir / "chat.jsonl"


def lines(*messages):
    return b"".join(json.dumps(message).encode() + b"\n" for message in messages)


def user(text):
    return {"role": "user", "content": text}


def test_each_message_is_one_line_after_a_header(bench, file):
    bench.talk("one\u2028two", replies=[say("ok")], session=file)
    assert file.exists(), "Nothing was saved. Append each message as you remember it."
    why = (
        "The file should hold the header, then each message once, as one line of JSON."
        f" It holds:\n{file.read_bytes().decode(errors='replace')}"
    )
    try:
        saved = [json.loads(line) for line in file.read_bytes().splitlines() if line]
    except ValueError:
        pytest.fail(why)
    assert saved == [json.loads(HEADER), user("one\u2028two"), say("ok")], why
    assert file.read_bytes().endswith(b"\n"), "End each line, or it looks torn."
    assert b"\n\n" not in file.read_bytes(), (
        "The file has blank lines. Add a line end before an entry only if the file "
        f"does not already end with one. It holds:\n{file.read_bytes().decode()}"
    )


def test_a_new_agent_goes_on_from_the_file(bench, file):
    bench.talk("My name is Ada.", session=file)
    before = file.read_bytes()
    bench.talk("What is my name?", session=file)
    assert not bench.notices, f"This file is sound, yet you said: {bench.notices}"
    assert "Ada" in bench.answer, "Load the history from the file when you start."
    assert file.read_bytes().count(b"My name is") == 1, "Do not save what you load."
    assert file.read_bytes().startswith(before), "Only ever add to the file."
    assert [s.count for s in bench.shown("session")] == [2], "Show where things stood."


def test_plain_messages_are_a_session_too(bench, file):
    asked = {**call("list_dir"), "content": None}
    result = {"role": "tool", "tool_call_id": asked["tool_calls"][0]["id"]}
    prompt = {"role": "system", "content": "Be kind."}
    last = {**say("Hello"), "tool_calls": None}
    file.write_bytes(lines(prompt, user("My name is Ada."), asked, result, last))
    bench.talk("What is my name?", session=file)
    assert "Ada" in bench.answer and not bench.notices, (
        "A file from another program has no header, so do not skip the first line. "
        f"Pass every line to parse, and keep what it returns. {bench.notices}"
    )
    assert "Be kind." in bench.sent, "With no header, the first line is a message."


def test_a_call_is_on_disk_before_it_runs(bench, file):
    bench.talk("Read chat.jsonl.", session=file, yes=True)
    assert "read_file" in bench.results[0], (
        "The model's call should be in the file by the time the tool runs."
    )


def test_a_call_without_a_result_is_not_run_again(bench, file):
    file.write_bytes(
        HEADER + lines(user("go"), call("write_file", path="x", content=""))
    )
    bench.talk("and?", session=file, yes=True)
    assert not (bench.dir / "x").exists(), "It may have run already. Do not repeat it."
    assert is_error(bench.results[0]), "Tell the model that nobody knows."


def test_a_request_that_got_no_reply_does_not_stand_after_a_resume(bench, file):
    asked = call("list_dir")
    result = tool_result(asked["tool_calls"][0]["id"], "greet.py")
    entry = {"type": "compaction", "summary": "S", "request": "", "keep": 1}
    for ending, history, unfinished in [
        ("the user's message", [user("go")], True),
        ("a call", [user("go"), asked], True),
        ("a result", [user("go"), asked, result], True),
        ("an answer", [user("go"), say("ok")], False),
        ("an answer, then a compaction", [user("go"), say("ok"), entry], False),
        ("a request, then a compaction", [user("go"), entry], True),
    ]:
        file.write_bytes(HEADER + lines(*history))
        bench.talk("hello", replies=[say("ok")], session=file)
        last_words = ("go", "", "greet.py", "ok", bench.text_of("results", "UNKNOWN"))
        assert (bench.handed[-2]["content"] not in last_words) == unfinished, (
            f"The history ended with {ending}, so its last turn was "
            + ("unfinished, and the model must be told." if unfinished else "finished.")
        )


def test_a_deleted_session_is_written_again(bench, file):
    def delete():
        file.unlink()
        return "What is my name?"

    bench.talk("My name is Ada.", delete, session=file)
    assert file.exists() and bench.notices, (
        "The file was deleted between two messages. SpareCopy notices that "
        "and writes it again, so write each line inside `with self.spare.saving(...)`."
    )
    assert len(bench.talk(session=file).messages) == 4, "All four should be saved."


def test_the_live_session_cannot_be_written_and_is_read_only_with_approval(bench, file):
    replies = [
        call("write_file", path=n, content="") for n in (file.name, "chat.jsonl.lock")
    ]
    replies += [call("edit_file", path=file.name, old="version", new=""), say("ok")]
    bench.talk("go", replies=replies, session=file, yes=True, allow=["*"])
    assert list(map(is_error, bench.results)) == [True] * 3, (
        "No file tool may change the live session or its lock, whatever is allowed."
    )
    bench.talk("Read chat.jsonl.", "n", session=file)
    assert bench.shown("question"), "A session holds everything that was ever read."


def test_a_files_own_system_message_outlives_a_compaction(bench, file):
    chat = [user("word " * 100), say("word " * 100)] * 3
    file.write_bytes(lines({"role": "system", "content": "Speak French."}, *chat))
    bench.talk("hi", "/compact", "hello", session=file)
    assert bench.summaries and "Speak French." in bench.messages[0]["content"], (
        "A system message from the file should be sent after a compaction too."
    )
    assert json.dumps(bench.requests[0]).count("Speak French.") == 1, "Send it once."


def test_a_torn_line_costs_only_itself(bench, file):
    file.write_bytes(HEADER + lines(user("first"), say("ok")) + b'{"role": "us')
    before = file.read_bytes()
    bench.talk("second", session=file)
    bench.talk("third", session=file)
    assert "first" in bench.sent, "The lines before the torn one should load."
    assert b'"us{' not in file.read_bytes(), (
        "The next message is lost: it was written onto the end of the torn line."
    )
    assert "second" in bench.sent, "The lines after the torn one should load too."
    assert file.read_bytes().startswith(before), "Only ever add to the file."


def test_a_damaged_line_is_skipped_with_a_warning(bench, file):
    asked = call("list_dir")
    result = {"role": "tool", "tool_call_id": "lost", "content": "x"}
    wrong = [{"role": "user", "content": 3}, [], {**asked, "tool_calls": [1]}, result]
    file.write_bytes(HEADER + b"\xff\0\n" + lines(user("a"), *wrong, say("kept")))
    agent = bench.talk("next", session=file)
    assert "kept" in bench.sent, (
        "The lines after a damaged one should still load. Is the `try` inside the loop?"
    )
    assert agent.messages.count(user("a")) == 1, "A damaged line should add nothing."
    assert re.search(r"\b2\b", bench.notices), (
        f"Line 2 is damaged, counting from 1. You said: {bench.notices or 'nothing'}"
    )


def test_a_summary_is_paid_for_once(bench, file):
    bench.summary = say("THE SUMMARY")
    typed = ["one", "two " * 50, "three", "four " * 50, "/compact"]
    agent = bench.talk(*typed, session=file)
    assert bench.shown("compaction") and "THE SUMMARY" in str(agent.messages), (
        "The summary should be in the history as well as in the file."
    )
    assert file.read_bytes().count(b"THE SUMMARY") <= 1, "Save the entry once."
    bench.talk("five", session=file)
    assert "THE SUMMARY" in bench.sent and '"one"' not in bench.sent, (
        "A resumed agent should start from the saved summary, not pay for another. "
        "Compaction entries must be saved and loaded just as messages are."
    )


def test_a_file_saved_by_a_windows_editor_is_the_same_conversation(bench, file):
    plain = HEADER + lines(user("My name is Ada."), say("Hello"))
    file.write_bytes(b"\xef\xbb\xbf" + plain.replace(b"\n", b"\r\n\r\n").strip())
    bench.talk("What is my name?", session=file)
    assert "Ada" in bench.answer and not bench.notices, (
        "A BOM, CRLF, a blank line and a missing last line end are not damage. parse "
        f"copes with them all. {bench.notices}"
    )


OTHER_FILES = [
    b"buy milk\n",
    b'{\n  "name": "app"\n}\n',
    b'{"id": 1}\n{"id": 2}\n',
    b'Notes\n{"role": "user", "content": "an example"}\nmore\n',
    b'{"type": "session", "version": 2}\n',
    HEADER.decode().encode("utf-16"),
]


def test_any_other_file_is_refused_untouched(bench, file):
    for content in OTHER_FILES:
        file.write_bytes(content)
        bench.refusal(
            "`with opening(path):` refuses a file that is no session.", session=file
        )
        assert file.read_bytes() == content, f"{content} was changed."
        assert list(bench.dir.glob("chat*")) == [file], "Leave nothing beside it."


def test_a_newer_format_is_not_taken_for_damage(bench, file):
    file.write_bytes(HEADER + lines(*[user("a")] * 9) + HEADER.replace(b"1", b"2"))
    bench.refusal("parse raises a Failure for that. Let it through.", session=file)


@system
def test_one_process_holds_a_session_at_a_time(bench, file):
    def meanwhile():
        bench.refusal("Loading should take the file's lock.", session=file)
        return "/exit"

    bench.talk("one", meanwhile, session=file)
    assert b"hello" not in file.read_bytes(), "The second agent wrote to the file."


def test_what_cannot_be_saved_is_not_run(bench, file):
    def break_the_disk():
        file.unlink()
        file.mkdir()
        return call("write_file", path="x", content="")

    agent = bench.talk("go", replies=[break_the_disk], session=file, yes=True)
    assert not (bench.dir / "x").exists(), "Run no call that could not be recorded."
    assert bench.shown("error"), "End the turn with a Failure that says what is wrong."
    assert not any("tool_calls" in entry for entry in agent.messages), (
        "The history holds a reply that could not be saved, so it no longer matches "
        "the file. Save an entry first, and add it to the history only after that."
    )


def test_continue_takes_the_latest_session(bench):
    bench.talk("earlier")
    bench.talk("newer")
    bench.talk("now", resume_latest=True)
    assert "newer" in bench.sent and "earlier" not in bench.sent, (
        "--continue should resume the session that was used last, and no other."
    )
    assert (bench.dir / ".pinocchio/.gitignore").read_text() == "*\n", (
        "Sessions must stay out of git. take_lock sees to that."
    )


def test_an_approval_is_not_remembered_across_runs(bench, file):
    bench.talk("Write x with one", "a", session=file)
    bench.talk("Write x with two", "n", session=file)
    assert (bench.dir / "x").read_text() == "one\n", "'a' lasts until the exit."


@posix
def test_only_its_owner_can_read_the_file(bench, file):
    for _ in ("a new file", "one that was copied here"):
        bench.talk("hello", session=file)
        assert file.stat().st_mode & 0o077 == 0, (
            "A session holds all that was read, so it must be private. See "
            "open_private and opening."
        )
        file.chmod(0o644)
