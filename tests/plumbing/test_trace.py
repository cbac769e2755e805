"""`pinocchio trace`, on our sessions and on small ones in pi's two formats."""

import json
import random
from pathlib import Path

import pytest

from harness import posix
from shared.cli import dispatch, stages
from shared.commands.process import Finished
from v5_sessions.permissions import SKIPPED
from v5_sessions.results import REPEATED, UNKNOWN
from v5_sessions.shell import report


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


def tree(*entries):
    """Each follows the one before it, unless it names a parent. The first is e0."""
    lines = [{"type": "session", "version": 3, "id": "s"}]
    for n, entry in enumerate(entries):
        lines.append({"id": f"e{n}", "parentId": f"e{n - 1}" if n else None} | entry)
    return lines


def edit(target, content=None):
    replacement = None if content is None else {"content": content}
    return {"type": "context_edit", "targetId": target, "replacement": replacement}


def compaction(first, **more):
    return {"type": "compaction", "summary": "S", "firstKeptEntryId": first, **more}


def system(content="", **more):
    message = {"role": "system", "content": content, **more}
    return {"type": "message", "message": message}


def words(tokens):
    return "word" * tokens


LONG, SHORT = pi("user", words(999)), pi("user", words(9))  # The role is one more.
TOOL = {"name": "t", "description": "x" * 48}  # 20 tokens as JSON
PROMPT = system(sections={"a": words(100)}, toolsAdded=[TOOL])
EDITED = tree(
    PROMPT,
    LONG,
    reply(2000, 0),
    edit("e1", "less"),
    system(sections={"a": None}, toolsRemoved=[TOOL]),
    reply(2000, 0),
    compaction("e1", systemMessage=PROMPT["message"]),
)
CHAT = [{"role": role, "content": words(99)} for role in ["user", "assistant"] * 3]
PLAIN = {"role": "user", "content": "S", "cut": 4}
LEARNERS = [*CHAT, PLAIN, *CHAT, {"summary": "S", "replaces": 3}, *CHAT]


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


@pytest.mark.parametrize("lines", [NEW_FORMAT, EDITED, LEARNERS], ids=range(3))
def test_no_value_in_any_field_breaks_it(trace, lines):
    chance, odd = random.Random(0), [None, -1, 2.5, "x", [], [1], {}, {"a": []}, True]

    def spoilt(value):
        if chance.random() < 0.04:
            return chance.choice(odd)
        if isinstance(value, dict):
            return {key: spoilt(each) for key, each in value.items()}
        return list(map(spoilt, value)) if isinstance(value, list) else value

    for _ in range(60):
        assert "tokens in" in trace(list(map(spoilt, lines)), "--html=t.html")


@posix
def test_the_page_is_private_keeps_text_as_text_and_replaces_only_a_trace(trace):
    lines = [pi("user", "<script>\x1b[2J"), reply(9, 0)]
    assert "\x1b" not in trace(lines, "--html=t.html")
    Path("t.html").chmod(0o644)
    trace(lines, "--html=t.html")
    assert Path("t.html").stat().st_mode & 0o777 == 0o600
    assert "<script" not in Path("t.html").read_text()
    assert "is not a trace" in trace(lines, "--html=s.jsonl", status=2)


def called(tool, result, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "tool_calls": [{"id": "c", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]


@posix
def test_only_the_calls_that_really_failed_in_stage_5_are_listed(bench, trace):
    files = {
        "upper.log": "ERROR: disk full",
        "capital.log": "Error: disk full",
        "lower.log": "error: disk full\n",
        "status.log": "make\n[exit status 2]",
        "long.log": "error: disk full\n" * 3000,
    }
    for name, text in files.items():
        (bench.dir / name).write_text(text)
    lines = [f"Read {name}." for name in [*files, "missing.txt"]]
    commands = ["cat lower.log", "cat long.log", "cat status.log; echo", "exit 3"]
    lines += [f"Run `{command}`" for command in commands]
    session = Path("s.jsonl").absolute()
    bench.talk(*lines, session=session, yes=True).session.close()
    assert session.read_text().count('"role": "tool"') == len(lines)
    read, command = trace(None, "--json")["failed_calls"]
    assert "missing.txt" in read["result"] and "exit status 3" in command["result"]


@pytest.mark.parametrize(
    ("tool", "result", "has_failed"),
    [
        ("read_file", "ERROR: disk full", False),
        ("read_file", "error: one\nerror: two", False),
        ("read_file", "Error: no such file", True),
        ("read_file", "error: a does not exist" + REPEATED, True),
        ("list_dir", "error: a.txt\n", False),
        ("edit_file", "error: no match. The nearest is:\nx = 1\n", True),
        ("grep", "make\n[exit status 2]", False),
        ("bash", "error: harmless\n[exit status 0]", False),
        ("bash", "error: harmless\n" + REPEATED, False),
        ("bash", "\n[exit status -9]" + REPEATED, True),
        ("bash", "\n[killed after 60 seconds]", True),
        ("bash", report(Finished(output="so far\n", status=None)), True),
        ("bash", f"{UNKNOWN} It had printed:\nso far\n", True),
        ("bash", SKIPPED, True),
    ],
)
def test_the_agents_words_are_told_from_a_tools(trace, tool, result, has_failed):
    assert bool(trace(called(tool, result), "--json")["failed_calls"]) == has_failed


def test_a_learners_shell_may_have_any_name(trace):
    lines = called("shell", "\n[exit status 1]", command="false")
    assert trace(lines, "--json")["failed_calls"]


def test_pi_says_itself_whether_a_call_failed(trace):
    result = pi("toolResult", "error: x", toolCallId="c", isError=False)
    assert not trace([reply(9, 0, calls=READ), result], "--json")["failed_calls"]


@pytest.mark.parametrize("kind", [None, "summary", "compaction", "message", "custom"])
@pytest.mark.parametrize(
    "summary",
    [
        PLAIN,
        PLAIN | {"summary": True},
        PLAIN | {"role": "assistant"},
        {"summary": "S", "replaces": 4},
        {"content": "S", "cut": 4},
    ],
)
def test_a_learners_summary_is_the_same_in_any_shape(trace, kind, summary):
    plain = trace([*CHAT, PLAIN, *CHAT[:2]], "--json")
    assert plain["requests"][-1]["tokens_in"] == 302 and not plain["warnings"]
    typed = {"type": kind} | summary if kind else summary
    assert trace([*CHAT, typed, *CHAT[:2]], "--json") == plain


def test_a_learner_may_wrap_every_message(trace):
    lines = [*CHAT, PLAIN, *called("read_file", "error: no such file")]
    wrapped = [{"type": "message", "message": line} for line in lines]
    assert trace(wrapped, "--json") == trace(lines, "--json")


@pytest.mark.parametrize(
    "line",
    [
        {"summary": "S"},
        {"summary": "S", "replaces": -2},
        {"summary": "S", "replaces": "4"},
        {"summary": "S", "replaces": 40},
        {"summary": "S", "replaces": 4, "cut": 2},
        {"type": "compaction", "summary": "S", "keep": 2},
        {"type": "summary", "role": "user", "content": "S"},
        {"type": "message", "message": {"role": "user", "content": "S", "upto": 4}},
        {"type": "snapshot", "messages": CHAT},
        {"type": "session", "version": 2},
        {"type": "session", "version": 4, "id": "s"},
        {"role": "user", "content": "S", "upto": 4},
        {"role": "user", "content": "S", "cut": True},
        {"role": "tool", "content": "S", "cut": 4},
        {"role": "robot", "content": "S"},
        {"role": "user", "content": [{"type": "image", "data": "AAAA"}]},
        {"role": "assistant", "content": "x", "usage": {"tokens_read": 5}},
        pi("robot"),
        pi("user", "S", cut=4) | {"parentId": None},
        edit("nowhere") | {"parentId": None},
        compaction("nowhere"),
        SHORT | {"parentId": "nowhere"},
    ],
    ids=lambda line: json.dumps(line)[:70],
)
def test_a_line_that_is_half_understood_gets_a_warning(trace, line):
    found = trace([*CHAT, line, *CHAT], "--json")
    assert [row["lines"] for row in found["warnings"]] == [[7]]
    assert "Warning, line 7: " in trace(None, "--html=t.html")
    assert "Warning, line 7: " in Path("t.html").read_text()


@pytest.mark.parametrize(
    "first", [{"role": "system", "content": "x"}, {"type": "session", "version": 1}]
)
def test_a_count_that_could_mean_two_things_gets_a_warning(trace, first):
    found = trace([first, *CHAT, PLAIN], "--json")
    assert [row["lines"] for row in found["warnings"]] == [[8]]


@pytest.mark.parametrize("name", ["session-v1", "session-minimal"])
def test_what_our_own_agents_write_gets_no_warning(trace, name):
    lines = (stages.ROOT / f"tests/fixtures/{name}.jsonl").read_text().splitlines()
    found = trace(lines, "--json")
    assert found["compactions"] and not found["warnings"] + found["damaged_lines"]


def test_warnings_are_few_and_keep_text_as_text(trace):
    lines = [CHAT[0] | {f"<i>\x1b[2J{n}": 1} for n in range(9)]
    shown = trace(lines, "--html=t.html")
    assert shown.count("Warning") == 5 and "There are 9 warnings" in shown
    assert "\x1b" not in shown and "<i>" not in Path("t.html").read_text()


def test_a_system_message_outlasts_stage_5s_compaction(trace):
    cut = {"type": "compaction", "summary": "S", "request": "", "keep": 1}
    found = trace([{"role": "system", "content": words(50)}, *CHAT, cut], "--json")
    assert found["compactions"][0]["after"] == 50 + 2 + 100


def ran(**more):
    message = {"role": "bashExecution", "command": "ls", "output": words(9), **more}
    return {"type": "message", "message": message}


# The entries, and the size of the request that follows them. A summary is 2 tokens.
CONTEXTS = {
    "an edit takes a message out": ([LONG, SHORT, edit("e0")], 10),
    "or gives it new text": ([LONG, edit("e0", words(4))], 5),
    "or new blocks": ([LONG, edit("e0", [{"type": "text", "text": words(4)}])], 5),
    "the last edit wins": ([LONG, edit("e0"), edit("e0", words(4))], 5),
    "an edit stays on its branch": (
        [LONG, edit("e0"), SHORT | {"parentId": "e0"}],
        1010,
    ),
    "an edit outlasts a compaction": ([LONG, SHORT, edit("e0"), compaction("e0")], 12),
    "what was kept can be edited": ([LONG, compaction("e0"), edit("e0")], 2),
    "what was summarised cannot": ([LONG, compaction("e1"), edit("e0", "x")], 2),
    "a cut may reach past the last": ([LONG, compaction("e1"), compaction("e0")], 1002),
    "the prompt and tools are sent": ([PROMPT, SHORT], 130),
    "system text is added": ([system("ab"), system([{"text": "abcd"}])], 2),
    "a section is replaced": ([PROMPT, system(sections={"a": words(5)})], 25),
    "a section is removed": ([PROMPT, system(sections={"a": None})], 20),
    "a tool is removed": ([PROMPT, system(toolsRemoved=[{"name": "t"}])], 100),
    "a tool is declared once": ([PROMPT, system(toolsAdded=[TOOL])], 120),
    "a compaction has its own prompt": (
        [PROMPT, SHORT, compaction("e0", systemMessage={"content": words(7)})],
        19,
    ),
    "a stopped reply": ([SHORT, pi("assistant", "x", stopReason="aborted")], 10),
    "a failed reply": ([SHORT, pi("assistant", "x", stopReason="error")], 10),
    "an extension's message": ([{"type": "custom_message", "content": words(8)}], 8),
    "its older form": ([pi("hookMessage", words(8))], 8),
    "an extension's state": ([SHORT, {"type": "custom", "content": words(8)}], 10),
    "a branch's summary": ([{"type": "branch_summary", "summary": words(8)}], 8),
    "the user's own commands": ([ran(), ran(excludeFromContext=True)], 10),
    "a second root": ([PROMPT, LONG, SHORT | {"parentId": None}], 10),
}


@pytest.mark.parametrize(("entries", "size"), CONTEXTS.values(), ids=CONTEXTS)
def test_the_context_is_what_pi_would_send(trace, entries, size):
    found = trace(tree(*entries, pi("assistant")), "--json")
    assert found["requests"][-1]["tokens_in"] == size
    assert not found["warnings"] + found["damaged_lines"]


def test_a_message_that_we_cannot_read_keeps_its_place_in_pis_tree(trace):
    found = trace(tree(LONG, pi("user", 5), pi("assistant")), "--json")
    assert found["damaged_lines"] == [3] and found["tokens_in"] == 1000


def test_edits_and_prompts_show_in_the_tables_and_leave_the_bill_alone(trace):
    found = trace(EDITED, "--json")
    fullest = {row["source"]: row["at_fullest"] for row in found["context"]}
    assert (fullest["system text"], fullest["tool definitions"]) == (100, 20)
    after = found["cache_breaks"][0]["after"]
    assert after == "a context edit, a changed prompt or tools"
    assert found["compactions"][0]["messages_kept"] == 3 and found["tokens_in"] == 4000


def test_a_request_that_warms_the_cache_is_paid_for_and_ends_a_pause(trace):
    usage = reply(1, 2000)["message"]["usage"]
    warm = {"type": "usage", "kind": "cache_warm", "usage": usage}
    warm["timestamp"] = "1970-01-01T00:04:00.000Z"
    first = reply(2000, 0, timestamp=1000, model="a")
    last = reply(2000, 0, timestamp=480_000, model="b")
    found = trace(tree(SHORT, first, warm, last), "--json")
    assert (found["tokens_in"], found["cost"]) == (6001, 1.5)
    assert [row["after"] for row in found["cache_breaks"]] == ["a new model"]
