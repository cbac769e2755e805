"""Whatever happens to a session's file, nothing is lost without a word."""

import json
import re
import shutil
import threading

import pytest

from harness import posix, say
from shared.cli import dispatch
from shared.errors import Failure
from shared.options import Options
from shared.sessions.records import HEADER, MAX_SIZE
from shared.ui import UI
from v5_sessions.session import Session

SOUND = {
    "type": "compaction",
    "summary": "S",
    "request": "",
    "summarised": 1,
    "keep": 1,
}
ODD = [{"keep": -1}, {"keep": True}, {"keep": 1.5}, {"role": "user"}, {"summary": ""}]
ODD += [{"summarised": "2"}, {"branch": []}, {"request": None}, {"tool_calls": 3}]


@pytest.mark.parametrize("odd", ODD)
def test_a_compaction_with_odd_fields_is_damage(bench, odd):
    file = bench.dir / "s.jsonl"
    entries = [{"role": "user", "content": "FIRST"}, say("ok"), SOUND | odd]
    file.write_bytes(HEADER + "".join(json.dumps(e) + "\n" for e in entries).encode())
    bench.talk("/messages", "hi", session=file)
    assert "line 4" in bench.notices and "FIRST" in bench.sent


def test_a_branch_that_lacks_any_of_its_copies_is_damage(bench):
    file = bench.dir / "s.jsonl"
    long = "word " * 200
    bench.talk(
        *[long] * 3, "/compact", "d", "e", "/branch 4", extras=["tree"], session=file
    )
    lines = file.read_bytes().splitlines(keepends=True)
    copies = sum(b'"copy"' in line for line in lines)
    assert bench.summaries and 0 < copies < 8
    for lost in range(copies + 1):
        file.write_bytes(b"".join(lines[: len(lines) - lost]))
        bench.talk(session=file)
        assert ("/branch 4" in bench.notices) == bool(lost)


ONE, TWO = say("one"), say("two")
BOTH = HEADER + b"".join(json.dumps(entry).encode() + b"\n" for entry in (ONE, TWO))


@pytest.fixture
def held(tmp_path):
    session = Session(tmp_path / ".pinocchio/s.jsonl", UI(Options()))
    session.load()
    session.append(ONE)
    yield session
    session.close()


@posix
def test_a_deleted_folder_comes_back_private_ignored_and_locked(held):
    shutil.rmtree(held.path.parent)
    held.append(TWO)
    assert held.path.read_bytes() == BOTH
    assert held.path.stat().st_mode & 0o077 == 0
    assert held.path.with_name(".gitignore").exists()
    with pytest.raises(Failure, match="in use"):
        Session(held.path, held.ui).load()


@pytest.mark.parametrize("found", [b"", HEADER, b"someone's data\n"])
def test_a_replaced_file_comes_back_and_what_replaced_it_is_kept(held, found):
    held.path.write_bytes(found)
    held.append(TWO)
    assert held.path.read_bytes() == BOTH
    aside = [file.read_bytes() for file in held.path.parent.glob("*.replaced-*")]
    assert aside == ([] if HEADER.startswith(found) else [found])


def test_a_session_that_another_thread_closed_is_free(held):
    thread = threading.Thread(target=held.close)
    thread.start()
    thread.join()
    second = Session(held.path, held.ui)
    assert second.load() == [ONE]
    second.close()


@posix  # Elsewhere the file would really take that much disk.
def test_a_session_past_the_limit_is_refused_unread_and_untouched(bench):
    file = bench.dir / "s.jsonl"
    with file.open("wb") as opened:
        opened.write(BOTH)
        opened.truncate(MAX_SIZE + 1)
    assert "200 MB" in bench.refusal(session=file)
    assert file.stat().st_size == MAX_SIZE + 1


def test_each_requests_usage_is_kept_and_never_sent(bench):
    file = bench.dir / "s.jsonl"
    bench.talk("word " * 100, "word " * 100, "/compact", "hi", session=file)
    entries = [json.loads(line) for line in file.read_bytes().splitlines()]
    usages = [e["usage"] for e in entries if e.get("role") == "assistant"]
    usages += [usage for e in entries if "summary" in e for usage in e["usage"]]
    shown = sum(done.tokens_in for done in bench.shown("done"))
    assert len(usages) == 4 and sum(u["prompt_tokens"] for u in usages) == shown
    assert "prompt_tokens" not in bench.sent


def test_a_workspace_that_cannot_hold_a_session_says_what_to_do(bench):
    (bench.dir / ".pinocchio").touch()
    assert "Name a file where you can write" in bench.refusal()


ASKED = {"role": "user", "content": "My name is Ada."}
COUNTED = say("ok") | {"usage": {"prompt_tokens": 9}}
REPLACES = {"summary": "Ada spoke.", "replaces": 2}
CUT = {"role": "user", "content": "Summary so far:\nAda spoke.", "cut": 2}


def saved(bench, *entries):
    file = bench.dir / "mine.jsonl"
    file.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return file


@pytest.mark.parametrize("reply", [ONE, COUNTED])
@pytest.mark.parametrize("summary", [REPLACES, CUT, {"type": "summary", "text": "S"}])
def test_a_file_with_another_programs_summary_is_left_alone(bench, summary, reply):
    file = saved(bench, ASKED, reply, summary, ASKED, reply)
    file.chmod(0o644)
    before = file.read_bytes(), file.stat().st_mode
    why = bench.refusal(session=file)
    assert "Another program wrote" in why and "line 3" in why
    assert (file.read_bytes(), file.stat().st_mode) == before
    assert list(bench.dir.glob("mine*")) == [file]


@pytest.mark.parametrize("summary", [REPLACES, CUT])
def test_trace_reads_a_file_that_stage_5_refuses(bench, summary, capsys):
    file = saved(bench, ASKED, ONE, summary, ASKED, TWO)
    assert dispatch.main(["trace", str(file)]) == 0
    assert re.search(r"messages kept.*\n +3 .*Ada spoke", capsys.readouterr().out)


def test_plain_messages_are_a_session_whatever_they_say_or_carry(bench):
    plain = [
        ASKED,
        ONE | {"summary": "mine"},
        {"role": "user", "content": CUT["content"]},
    ]
    assert bench.talk(session=saved(bench, *plain)).messages == plain


@pytest.mark.parametrize("summary", [REPLACES, CUT])
@pytest.mark.parametrize("sign", [COUNTED, SOUND, ASKED | {"note": True}, "lock"])
def test_a_file_that_stage_5_has_added_to_still_opens_whole(bench, summary, sign):
    entries = [ASKED, ONE, summary, ASKED, TWO if sign == "lock" else sign]
    file = saved(bench, *entries)
    if sign == "lock":
        file.with_name("mine.jsonl.lock").touch()
    assert bench.talk(session=file).messages == [e for e in entries if e != REPLACES]
    assert "amaged" not in bench.notices
    assert ("another program" in bench.notices) == (summary == REPLACES)
