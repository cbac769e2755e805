"""`pinocchio trace`, on our sessions and on small ones in pi's two formats."""

import json
import random
from pathlib import Path

import pytest

from harness import posix
from shared.cli import dispatch, stages


@pytest.fixture
def trace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(lines, *flags, status=0):
        if lines is not None:
            texts = [x if isinstance(x, str) else json.dumps(x) for x in lines]
            Path("s.jsonl").write_text("\n".join(texts), encoding="utf-8")
        assert dispatch.main(["trace", "s.jsonl", *flags]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in flags else out + err

    return run


def pi(role, text="x", **more):
    content = [{"type": "text", "text": text}, *more.pop("calls", [])]
    return {"type": "message", "message": {"role": role, "content": content, **more}}


def reply(new, cached, cost=0.5, **more):
    usage = {"input": 1, "cacheWrite": new - 1, "cacheRead": cached, "output": 7}
    return pi("assistant", usage=usage | {"cost": {"total": cost}}, **more)


READ = [{"type": "toolCall", "id": "c", "name": "read", "arguments": {"path": "a"}}]
OLD_FORMAT = [
    {"type": "session", "id": "s"},
    pi("user", "first"),
    reply(1000, 0, calls=READ, timestamp=1000),
    pi("toolResult", "word " * 800, toolCallId="c", isError=False),
    reply(1000, 1000, calls=READ, timestamp=2000),
    pi("toolResult", "No such file", toolCallId="c", isError=True),
    pi("user", "second"),
    reply(2100, 0, cost=3, timestamp=602_000),
    {"type": "compaction", "summary": "So far", "firstKeptEntryIndex": 6},
    reply(500, 0),
]
NEW_FORMAT = [
    entry | {"id": f"e{n}", "parentId": f"e{n - 1}" if n > 1 else None}
    for n, entry in enumerate(OLD_FORMAT)
]
NEW_FORMAT[0] = {"type": "session", "version": 3, "id": "s"}
NEW_FORMAT[8] |= {"firstKeptEntryId": "e6", "firstKeptEntryIndex": None}


@pytest.mark.parametrize("lines", [OLD_FORMAT, NEW_FORMAT], ids=["old", "new"])
def test_it_answers_its_five_questions_of_a_session_of_pis(trace, lines):
    found = trace(lines, "--json")
    totals = [
        found[key] for key in ("tokens_in", "tokens_cached", "tokens_out", "cost")
    ]
    assert totals == [5600, 1000, 28, 4.5] and not found["estimated"]
    assert found["context"][0]["source"] == "read results"
    assert (found["turns"][0]["asked"], found["turns"][0]["cost"]) == ("second", 3.5)
    assert [(row["line"], row["after"]) for row in found["cache_breaks"]] == [
        (8, "a pause of 10 minutes"),
        (10, "a compaction"),
    ]
    assert [row["messages_kept"] for row in found["compactions"]] == [2]
    assert [row["line"] for row in found["failed_calls"]] == [6]
    assert [row["times"] for row in found["repeated_calls"]] == [2]


def test_a_branch_that_was_left_is_paid_for_and_not_kept(trace):
    cut = {"type": "compaction", "summary": "S", "firstKeptEntryId": "e1"}
    found = trace([*NEW_FORMAT[:8], cut | {"id": "x", "parentId": "e2"}], "--json")
    assert found["compactions"][0]["messages_kept"] == 2 and found["tokens_in"] == 5100


def test_our_own_session_agrees_with_the_screen_while_it_is_open(bench, trace):
    lines = ["Read notes.txt.", "hello", "Read notes.txt.", "/compact", "hello"]
    agent = bench.talk(*lines, session=Path("s.jsonl").absolute())
    agent.session.take_lock()
    before, found = Path("s.jsonl").read_bytes(), trace(None, "--json")
    agent.session.close()
    assert found["tokens_in"] == sum(done.tokens_in for done in bench.shown("done"))
    assert len(found["compactions"]) == 1 and Path("s.jsonl").read_bytes() == before


def test_with_no_counts_it_estimates_and_says_so(trace):
    lines = (stages.ROOT / "tests/fixtures/session-v1.jsonl").read_text().splitlines()
    found = trace(lines, "--json")
    assert found["estimated"] and found["tokens_in"] and found["tokens_cached"] is None
    assert "are estimates" in " ".join(trace(lines).split())


def test_a_minimal_agents_summary_is_a_compaction(trace):
    lines = [{"role": role, "content": "x"} for role in ["user", "assistant"] * 2]
    found = trace([*lines, {"role": "user", "content": "S", "cut": 3}], "--json")
    assert found["compactions"][0]["messages_kept"] == 1


def test_a_damaged_line_is_named_and_a_file_that_is_no_session_is_refused(trace):
    assert "skipped: 3, 12." in trace([*OLD_FORMAT[:2], "[1]", *OLD_FORMAT[2:], '{"ty'])
    for text in ["", "Dear diary", '{"a": 1}']:
        assert "not a session" in trace([text], status=2)


def test_no_value_in_any_field_breaks_it(trace):
    chance, odd = random.Random(0), [None, -1, 2.5, "x", [], [1], {}, {"a": []}, True]

    def spoilt(value):
        if chance.random() < 0.04:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {key: spoilt(each) for key, each in value.items()}
        return list(map(spoilt, value)) if isinstance(value, list) else value

    for _ in range(60):
        assert "tokens in" in trace(list(map(spoilt, NEW_FORMAT)), "--html=t.html")


@posix
def test_the_page_is_private_keeps_text_as_text_and_replaces_only_a_trace(trace):
    lines = [pi("user", "<script>\x1b[2J"), reply(9, 0)]
    assert "\x1b" not in trace(lines, "--html=t.html")
    Path("t.html").chmod(0o644)
    trace(lines, "--html=t.html")
    assert Path("t.html").stat().st_mode & 0o777 == 0o600
    assert "<script" not in Path("t.html").read_text()
    assert "is not a trace" in trace(lines, "--html=s.jsonl", status=2)
