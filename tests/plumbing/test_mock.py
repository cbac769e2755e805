"""The mock is strict, honest and typeable."""

import json
import time

import httpx
import pytest

from harness import call, say
from shared.cli.flags import FAULTS
from shared.llm import system, tool_result, user
from shared.llm.usage import counts
from shared.mock import cache
from shared.mock.engine import Mock

TOOLS = [{"type": "function", "function": {"name": "edit_file"}}]
ASKED = {**call("edit_file"), "reasoning_content": ""}
RESULT = tool_result(ASKED["tool_calls"][0]["id"], "Edited f.")


def post(*messages, **body):
    body = {"messages": messages, "tools": TOOLS, **body}
    return Mock(window=500).handle(httpx.Request("POST", "http://mock", json=body))


def answer(*messages, **body):
    return post(*messages, **body).json()["choices"][0]["message"]["content"]


@pytest.mark.parametrize(
    "messages, words",
    [
        ([RESULT], "must be a response"),
        ([ASKED, RESULT, RESULT], "must be a response"),
        ([ASKED], "must be followed"),
        ([ASKED, user("b"), RESULT], "must be followed"),
        ([say("no reasoning")], "reasoning_content"),
        ([say(""), user("b")], "content or tool_calls"),
        ([system("late")], "at the beginning"),
        ([user("long " * 500)], "maximum context length is"),
    ],
)
def test_it_refuses_what_deepseek_refuses(messages, words):
    response = post(user("a"), *messages)
    assert response.status_code == 400 and words in response.text


def test_it_says_done_only_if_the_result_does():
    request = user("replace a with b in f")
    assert answer(request, ASKED, RESULT).startswith("Done")
    assert "not done" in answer(request, ASKED, {**RESULT, "content": "error: no"})


def test_its_summary_comes_from_the_transcript():
    request = user("<transcript>\nuser: I am Grace\ntool: Wrote a.\n</transcript>")
    assert answer(request, tools=[]) == "- The user's name is Grace.\n- Wrote a."


OLD = [user("I am Grace"), call("read_file", path="a.txt")]
OLD += [tool_result(OLD[1]["tool_calls"][0]["id"], "I am Groot")]


@pytest.mark.parametrize(
    "messages, tools",
    [
        ([user(f"Write a short summary of this:\n{json.dumps(OLD)}")], []),
        ([user(f"{OLD}\n\nSummarize.")], []),
        ([system("You condense chats."), user(json.dumps(OLD, indent=1))], []),
        ([*OLD, user("Summarise the above.")], []),
        ([*OLD, user("Summarize our conversation in 100 words.")], TOOLS),
    ],
)
def test_it_summarises_for_an_agent_with_a_prompt_of_its_own(messages, tools):
    wanted = "- The user's name is Grace.\n- Asked to read a.txt."
    assert answer(*messages, tools=tools) == wanted


def test_a_request_to_summarise_a_file_is_not_one_for_compaction():
    for name in ("history.txt", "conversation.md"):
        assert "such as read_file" in answer(user(f"Summarise {name}"), tools=[])


def counted(mock, *messages):
    request = httpx.Request("POST", "http://mock", json={"messages": messages})
    return counts(mock.handle(request).json()["usage"])


def test_only_the_start_that_an_earlier_request_had_is_cached():
    mock, long = Mock(), user("word " * 400)
    first = counted(mock, system("12:00"), long)
    again = counted(mock, system("12:00"), long, say("ok"), user("more " * 400))
    assert first["tokens_cached"] == 0
    assert 0 <= first["tokens_in"] - again["tokens_cached"] <= 16
    assert counted(mock, system("12:01"), long)["tokens_cached"] == 0
    assert counted(mock, system("12:00"), long)["tokens_cached"] > 490


def test_the_cache_is_bounded_and_keeps_what_is_in_use(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BLOCKS", 30)
    store = cache.Cache()
    store.read("b" * 640)
    for number in range(50):
        assert store.read("a" * 640) == (160 if number else 0)
        store.read(f"{number:<640}")
    assert store.read("b" * 640) == 0 and len(store.recent | store.older) <= 80


def test_off_its_script_it_says_what_it_is():
    text = answer(user("I am tired of this"))
    assert "script" in text and "use TOOL" in text and "real-boy.md" in text


@pytest.mark.parametrize(
    "typed, name, arguments",
    [
        ("list", "list_dir", '{"path": "."}'),
        ("List the files.", "list_dir", '{"path": "."}'),
        ("ls ..", "list_dir", '{"path": ".."}'),
        ("list files in src", "list_dir", '{"path": "src"}'),
        ("Please read `a.b.py`.", "read_file", '{"path": "a.b.py"}'),
        ("read 'my notes.txt'", "read_file", '{"path": "my notes.txt"}'),
        ("write a.txt with hi", "write_file", '{"path": "a.txt", "content": "hi\\n"}'),
        (
            'change "a b" to c in f.',
            "edit_file",
            '{"path": "f", "old": "a b", "new": "c"}',
        ),
        ("run echo a; echo b", "bash", '{"command": "echo a; echo b"}'),
    ],
)
def test_plain_requests_become_calls(bench, typed, name, arguments):
    bench.talk(typed)
    assert [(c.name, c.arguments) for c in bench.shown("call")] == [(name, arguments)]


def test_an_empty_summary_waits_for_a_request_for_one():
    mock, order = Mock(fault="empty-summary"), "Summarise this conversation."
    bodies = [{"messages": [user(text)]} for text in ("hi", order, order)]
    replies = [mock.handle(httpx.Request("POST", "http://m", json=b)) for b in bodies]
    texts = [reply.json()["choices"][0]["message"]["content"] for reply in replies]
    assert list(map(bool, texts)) == [True, False, True]


@pytest.mark.parametrize("fault", [name for name in FAULTS if name != "empty-summary"])
def test_each_fault_happens_once_and_the_agent_recovers(bench, monkeypatch, fault):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr("shared.ui.UI.pause", lambda *_: None)
    lines = ["Read notes.txt."] * 4
    bench.talk(*lines, provider="mock", base_url="", fault=fault)
    trouble = (
        bench.shown("retry") + bench.shown("error") + bench.shown("compaction")[:1]
    )
    trouble += [r for r in bench.shown("result") if r.text.startswith("error:")]
    assert len(trouble) == 1 or (fault == "slow" and waits)
    assert "26 lines" in bench.answer


def test_content_is_null_beside_calls_and_may_be_sent_back_so():
    asking = user("use edit_file")
    reply = post(asking).json()["choices"][0]["message"]
    assert reply["content"] is None
    result = tool_result(reply["tool_calls"][0]["id"], "Edited f.")
    assert isinstance(answer(asking, reply, result), str)


def test_content_is_null_beside_streamed_calls():
    events = post(user("use edit_file"), stream=True).read().split(b"data: ")[1:-1]
    deltas = [json.loads(event)["choices"][0]["delta"] for event in events]
    assert [delta["content"] for delta in deltas if "content" in delta] == [None]
