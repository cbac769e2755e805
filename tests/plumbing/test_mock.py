"""The mock is strict, honest and typeable."""

import time

import httpx
import pytest

from harness import call, say
from shared.cli.flags import FAULTS
from shared.llm import system, tool_result, user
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


def test_off_its_script_it_says_what_it_is():
    text = answer(user("I am tired of this"))
    assert "script" in text and "replace A with B" in text and "--provider" in text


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


@pytest.mark.parametrize("fault", FAULTS)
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
