"""Calls that arrive as text: which are taken as calls, and which are only words."""

import json

import pytest

from harness import call, say
from shared.llm.written_calls import read_written_calls, wants_text

NO_THINKING = {"thinking": {"type": "disabled"}}  # or the bench wants it sent back
LOCAL = {"provider": "ollama", "model": "any", "extra_body": NO_THINKING}
ARGUMENTS = {"path": "a", "content": "```\n</tool_call>\n<tool_call>é"}
FUNCTION = {"name": "write_file", "arguments": ARGUMENTS}
CALL = json.dumps(FUNCTION)
TAGGED = f"<tool_call>\n{CALL}\n</tool_call>"
QWEN = "<function=write_file>\n" + "".join(
    f"<parameter={name}>\n{value}\n</parameter>\n" for name, value in ARGUMENTS.items()
)


def taken(text, is_local=True, **more):
    tools = [] if wants_text(more) else more.get("tools", ["write_file"])
    reply = say(text)
    read_written_calls(reply, tools, is_local)
    assert reply["content"] == text
    assert "tool_calls" in reply or reply == say(text)
    return [call["function"] for call in reply.get("tool_calls", [])]


@pytest.mark.parametrize(
    "text, times",
    [
        (CALL, 1),
        (f"[{CALL}, {CALL}]", 2),
        (f"{CALL}\n{CALL}", 2),
        (f"```json\n{CALL}\n```", 1),
        (f"```xml\n{TAGGED}\n```", 1),
        (f"{TAGGED}\n{TAGGED}", 2),
        (f"<tool_call>{CALL}", 1),
        (f"[TOOL_CALLS] [{CALL}]", 1),
        (f"[TOOL_CALLS]write_file[ARGS]{json.dumps(ARGUMENTS)}", 1),
        (f"<|python_tag|>{CALL.replace('arguments', 'parameters')}<|eom_id|>", 1),
        (json.dumps({"type": "function", "function": FUNCTION}), 1),
        (json.dumps({"tool_calls": [{"id": "1", "function": FUNCTION}]}), 1),
        (json.dumps(FUNCTION | {"arguments": json.dumps(ARGUMENTS)}), 1),
        (CALL.replace("\\n", "\n"), 1),
        (f"<tool_call>\n{QWEN}</function>\n</tool_call>", 1),
        (f"<function=write_file>{json.dumps(ARGUMENTS)}</function>", 1),
    ],
)
def test_each_usual_wrapping_gives_the_same_call(text, times):
    calls = [(made["name"], json.loads(made["arguments"])) for made in taken(text)]
    assert calls == [("write_file", ARGUMENTS)] * times
    assert taken(text, is_local=False) == []


@pytest.mark.parametrize(
    "text",
    [
        f"You could send {CALL}",
        f"{CALL} would write it.",
        f"Here is one.\n```json\n{CALL}\n```",
        f"Here is one.\n```\n{TAGGED}\n```",
        f"The file says:\n{TAGGED}",
        f"Here is one. {TAGGED}",
        f"I will write it.\n\n{TAGGED}",
        f"Here is one.\n{TAGGED}\nShall I?",
        "<tool_call> is the tag that Qwen uses.",
        '{"name": "Ada", "age": 36}',
        '{"name": "write_file"}',
        '{"name": "write_file", "description": "", "parameters": {}}',
        '{"name": "resize", "parameters": {"width": 3}}',
        f"[{CALL}, 3]",
        "[]",
        "42",
        "",
        pytest.param("[" * 600 + "]" * 600, id="deep"),
    ],
)
def test_a_quotation_or_other_json_stays_an_answer(text):
    assert taken(text) == []


@pytest.mark.parametrize(
    "more",
    [{"tools": []}, {"tool_choice": "none"}, {"response_format": {"type": "json"}}],
)
def test_a_request_for_text_gets_text(more):
    assert taken(CALL, **more) == []


def test_an_invented_tool_is_a_call_so_that_the_model_is_told():
    text = CALL.replace("write_file", "save")
    assert [made["name"] for made in taken(text)] == ["save"]


@pytest.mark.parametrize(
    "text", [CALL[:-1], f"<tool_call>{CALL[:-9]}", f"<tool_call>{CALL}}}", QWEN]
)
def test_the_model_is_told_of_a_broken_call(bench, text):
    bench.talk("go", replies=[say(text), say("ok")], yes=True, **LOCAL)
    assert "not valid JSON" in bench.results[0] and not (bench.dir / "a").exists()


def test_a_written_call_is_announced_marked_and_goes_through_the_gate(bench):
    bench.talk("go", "n", replies=[say(CALL), say("ok")], **LOCAL)
    assert "taken as 1 tool call" in bench.notices and not (bench.dir / "a").exists()
    agent = bench.talk("go", "y", replies=[say(CALL), say("ok")], **LOCAL)
    assert (bench.dir / "a").read_text(encoding="utf-8") == ARGUMENTS["content"]
    assert agent.messages[1]["content"] == CALL and agent.messages[1]["from_text"]


DEEPSEEK = '<\uff5cDSML\uff5cinvoke name="write_file">'


@pytest.mark.parametrize(
    "text, server",
    [(CALL, {}), (DEEPSEEK, {}), (f"I would send {CALL}", LOCAL), (DEEPSEEK, LOCAL)],
)
def test_any_other_call_in_text_is_the_answer_with_a_notice(bench, text, server):
    bench.talk("go", replies=[say(text)], yes=True, **server)
    assert "not run" in bench.notices and not (bench.dir / "a").exists()
    assert bench.answer == text and len(bench.requests) == 1


@pytest.mark.parametrize("server", [{}, LOCAL])
@pytest.mark.parametrize("answer", ["Retries have been added.", "I'll now fix it."])
def test_no_wording_makes_the_agent_doubt_an_answer(bench, server, answer):
    replies = [call("read_file", path="greet.py"), say(answer)]
    bench.talk("Fix greet.py.", replies=replies, yes=True, **server)
    assert bench.answer == answer and len(bench.requests) == 2 and not bench.summaries


def test_on_a_local_server_only_the_models_own_calls_run(bench):
    wrong = call("edit_file", path="greet.py", old="no such text", new="x")
    right = call("edit_file", path="greet.py", old="world", new="moon")
    replies = [wrong, right, say("ok")]
    agent = bench.talk("Change greet.py.", replies=replies, yes=True, **LOCAL)
    assert [m for m in agent.messages if m["role"] == "assistant"] == replies
    assert "moon" in (bench.dir / "greet.py").read_text() and not bench.summaries
