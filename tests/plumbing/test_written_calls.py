"""Calls that arrive as text: which are taken as calls, and which are only words."""

import json

import pytest

from harness import call, say, stream
from shared.llm import user
from shared.llm.written_calls import with_written_calls
from shared.options import Options
from shared.ui import UI

ARGUMENTS = {"path": "a", "content": "```\n</tool_call>\n<tool_call>é"}
FUNCTION = {"name": "write_file", "arguments": ARGUMENTS}
CALL = json.dumps(FUNCTION)
TAGGED = f"<tool_call>\n{CALL}\n</tool_call>"
QWEN = "<function=write_file>\n" + "".join(
    f"<parameter={name}>\n{value}\n</parameter>\n" for name, value in ARGUMENTS.items()
)


def taken(text, asked="go", **more):
    tools = [{"function": {"name": "write_file"}}]
    request = {"tools": tools, "messages": [user(asked)], **more}
    reply = with_written_calls(say(text), request, UI(Options()), False)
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
        (f"I will write it.\n\n{TAGGED}", 1),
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


@pytest.mark.parametrize(
    "text",
    [
        f"You could send {CALL}",
        f"{CALL} would write it.",
        f"Here is one.\n```json\n{CALL}\n```",
        f"Here is one.\n```\n{TAGGED}\n```",
        f"The file says:\n{TAGGED}",
        f"Here is one. {TAGGED}",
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


def test_an_invented_tool_is_a_call_unless_the_user_named_it():
    text = CALL.replace("write_file", "save")
    assert [made["name"] for made in taken(text)] == ["save"]
    assert taken(text, "Show me a call to save, as JSON.") == []


@pytest.mark.parametrize(
    "text", [CALL[:-1], f"<tool_call>{CALL[:-9]}", f"<tool_call>{CALL}}}", QWEN]
)
def test_the_model_is_told_of_a_broken_call(bench, text):
    bench.talk("go", replies=[say(text), say("ok")], yes=True)
    assert "not valid JSON" in bench.results[0] and not (bench.dir / "a").exists()


def test_a_written_call_is_announced_and_goes_through_the_gate(bench):
    bench.talk("go", "n", replies=[say(CALL), say("ok")])
    assert "taken as 1 tool call" in bench.notices and not (bench.dir / "a").exists()
    bench.talk("go", "y", replies=[say(CALL), say("ok")])
    assert (bench.dir / "a").read_text(encoding="utf-8") == ARGUMENTS["content"]


def test_a_quoted_call_is_not_a_silent_success(bench):
    bench.talk("go", replies=[say(f"I would send {CALL}")], yes=True)
    assert "not run" in bench.notices and not (bench.dir / "a").exists()


def test_a_call_amid_prose_is_not_run_and_the_model_is_told_once(bench):
    text = f"I will write it.\n\n{CALL}\n\nThat worked, and I am done."
    bench.talk("go", replies=[say(text), say(text)], yes=True)
    assert not (bench.dir / ARGUMENTS["path"]).exists() and bench.answer == text
    assert "by itself" in bench.results[0] and "That worked" not in bench.sent


READ = call("read_file", path="greet.py")
CLAIMS = [
    "The file has been updated.",
    "I'll now fix it.",
    "The fixed code:\n```\nx\n```",
]


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_model_that_only_says_that_it_changed_a_file_is_reminded(bench, claim):
    bench.talk("go", replies=[READ, say(claim), say("It needs no change.")])
    assert "no file has been changed" in bench.results[1]
    assert bench.answer == "It needs no change."
    assert len(bench.requests) == 3 and not bench.shown("question")


@pytest.mark.parametrize(
    "before, options",
    [
        ([], {}),
        ([call("write_file", path="x", content=""), READ], {"yes": True}),
        ([call("write_file", path="x", content=""), READ], {"deny": ["write_file"]}),
    ],
)
def test_there_is_no_reminder_unless_it_looked_and_nothing_else(bench, before, options):
    bench.talk("go", replies=[*before, say(CLAIMS[0])], **options)
    assert bench.answer == CLAIMS[0] and len(bench.requests) == len(before) + 1


def test_a_call_that_the_server_dropped_is_asked_for_again(bench):
    bench.talk("go", replies=[stream(say(""), "length"), say("ok")])
    assert "short call" in bench.results[0] and bench.answer == "ok"
