"""One history on three APIs: what each is sent, and what is made of its stream."""

import json

import pytest
from native_streams import (
    ARGUMENTS,
    REASONING,
    REDACTED,
    STREAMS,
    THINKING,
    TOOLS,
    Line,
    chat,
    framed,
    message_item,
    messages,
    responses,
    text_block,
)

from harness import call, say
from shared.errors import ModelError, TooLong, UsageError
from shared.llm import system, tool_result, user
from shared.llm.endpoint import connect
from shared.llm.usage import counts
from shared.options import Options
from shared.sessions.records import parse

NATIVE = pytest.mark.parametrize("api", ["messages", "responses"])
START = [system("Be brief."), user("Read it.")]
RESULTS = [tool_result("a", "1"), tool_result("b", "2")]


def after_calls(line):
    """A history with a reply that has been through a session file."""
    reply = parse(json.dumps(line.ask(START, "calls")).encode())
    return [*START, reply, *RESULTS]


@pytest.mark.parametrize(
    "options, address",
    [
        ({"provider": "anthropic"}, "https://api.anthropic.com/v1/messages"),
        ({"provider": "openai"}, "https://api.openai.com/v1/responses"),
        ({"provider": "openai", "api": "chat"}, "/v1/chat/completions"),
        ({"provider": "anthropic", "base_url": "http://p"}, "p/chat/completions"),
        ({"base_url": "http://p/v1/messages", "api": "messages"}, "p/v1/messages"),
    ],
)
def test_a_provider_has_its_own_api_at_its_own_address(monkeypatch, options, address):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a")
    monkeypatch.setenv("OPENAI_API_KEY", "o")
    assert str(connect(Options(model="m", **options)).url).endswith(address)


def test_a_field_of_the_old_api_is_refused_with_its_new_name():
    with pytest.raises(UsageError, match=r'"reasoning": \{"effort".*--api chat'):
        Line("responses", extra_body={"reasoning_effort": "none"})
    with pytest.raises(UsageError, match="mock speaks only"):
        connect(Options(api="messages"))


@NATIVE
def test_a_stream_becomes_our_message_and_is_counted(api):
    reply = (line := Line(api)).ask(START, "calls")
    assert reply["content"] == line.shown("text") == "One. Two."
    made = [(c["id"], c["function"]["arguments"]) for c in reply["tool_calls"]]
    assert made == [("a", ARGUMENTS), ("b", "{}")]
    assert list(counts(reply["usage"]).values()) == [600, 500, 7]


def test_messages_gets_its_blocks_back_in_order_and_all_results_at_once(monkeypatch):
    monkeypatch.setenv("PINOCCHIO_API_KEY", "sk-fig")
    line = Line("messages")
    line.ask([*after_calls(line), user("Stop.")])
    body, use = line.bodies[-1], {"type": "tool_use", "name": "read_file"}
    assert line.request.headers["x-api-key"] == "sk-fig"
    assert (body["system"], body["cache_control"]) == (
        "Be brief.",
        {"type": "ephemeral"},
    )
    _, asked, answered = (message["content"] for message in body["messages"])
    assert asked == [
        *(
            THINKING,
            text_block("One."),
            use | {"id": "a", "input": {"path": "greet.py"}},
        ),
        *(REDACTED, text_block(" Two."), use | {"id": "b", "input": {}}),
    ]
    assert [b.get("tool_use_id") or b["text"] for b in answered] == ["a", "b", "Stop."]


def test_responses_gets_its_items_back_in_order_and_stores_nothing():
    line = Line("responses")
    line.ask(after_calls(line))
    body = line.bodies[-1]
    assert body["store"] is False and body["tools"][0]["strict"] is False
    assert body["input"][1:3] == [REASONING, message_item("One.", "commentary")]
    ids = [item.get("id") or item["call_id"] for item in body["input"][3:]]
    assert ids == ["fc_a", "msg_5", "fc_b", "a", "b"]


@NATIVE
@pytest.mark.parametrize("change", ["summary", "prompt", "tools", "model", "api"])
def test_reasoning_is_left_out_once_what_came_before_it_has_changed(api, change):
    history = after_calls(Line(api))
    other = {"messages": "responses", "responses": "messages"}[api]
    line = Line(
        other if change == "api" else api, model="n" if change == "model" else "m"
    )
    history[0] = system("Be kind.") if change == "prompt" else history[0]
    history[1] = user("A summary.") if change == "summary" else history[1]
    tools = TOOLS * 2 if change == "tools" else TOOLS
    newer = line.ask(history, "calls", tools=tools)
    assert "SIGNED" not in line.sent and "fc_a" not in line.sent and "Two." in line.sent
    assert ("commentary" in line.sent) == (api == "responses" and change != "api")
    line.ask([*history, newer, *RESULTS], tools=tools)
    assert line.sent.count('"SIGNED"') == 1, "What came after the change is valid."


@NATIVE
def test_chat_completions_is_sent_none_of_it(api):
    (line := Line("chat")).ask(after_calls(Line(api)))
    assert set(line.bodies[-1]["messages"][2]) == {"role", "content", "tool_calls"}


@NATIVE
def test_a_call_that_was_cut_short_stays_broken_and_the_limit_is_named(api):
    reply = (line := Line(api)).ask(START, "cut")
    assert (
        reply["cut_short"] and reply["tool_calls"][0]["function"]["arguments"] == '{"pa'
    )
    field = {"messages": "max_tokens", "responses": "max_output_tokens"}[api]
    assert f"set {field} in" in line.shown("notice")
    line.ask([*START, reply, RESULTS[0]])
    assert '{\\"pa' not in line.sent


def test_reasoning_with_nothing_after_it_is_not_sent_back():
    line = Line("responses")
    reply = line.ask(
        START, responses(message_item("So"), REASONING, status="incomplete")
    )
    line.ask([*START, reply, user("Go on.")])
    assert "SIGNED" not in line.sent and "msg_" not in line.sent


@NATIVE
def test_a_stream_that_is_cut_anywhere_is_asked_for_again(api):
    events = STREAMS[api]["calls"].split("\n\n")[:-1]
    for kept in range(len(events)):
        part = "\n\n".join([*events[:kept], events[kept][:-5]])
        assert Line(api).ask(START, part, "answer")["content"] == "It greets."


@NATIVE
def test_an_error_in_a_stream_is_retried_or_explained(api):
    def error(kind, text):
        return framed([{"type": "error", "error": {"type": kind, "message": text}}])

    line = Line(api)
    line.ask(START, error("overloaded_error", "Overloaded"), "answer")
    assert "Overloaded" in line.shown("retry")
    with pytest.raises(ModelError, match="Add credit"):
        line.ask(START, error("insufficient_quota", "No more."))
    with pytest.raises(TooLong):
        line.ask(
            START, error("x", "input length and `max_tokens` exceed context limit")
        )
    with pytest.raises(ModelError, match="Check --api"):
        line.ask(START, chat(say("hi")))


def test_a_refusal_keeps_nothing():
    with pytest.raises(ModelError, match="declined"):
        Line("messages").ask(START, messages(text_block("Sure"), reason="refusal"))


@NATIVE
def test_a_reply_that_is_not_streamed_is_read_too(api):
    whole = {"content": [text_block("Hi.")], "stop_reason": "end_turn"}
    whole |= {"output": [message_item("Hi.")], "error": None}
    line = Line(api, extra_body={"stream": False})
    assert line.ask(START, json.dumps(whole))["content"] == line.shown("text") == "Hi."


@NATIVE
def test_damage_to_what_was_stored_costs_only_the_reasoning(api):
    history = after_calls(line := Line(api))
    history[2]["native"]["parts"] = [1, {"kind": "text", "size": "x"}]
    line.ask(history)
    assert "One. Two." in line.sent and "greet.py" in line.sent


@pytest.mark.parametrize(
    "model, where",
    [("anthropic/claude", "top"), ("qwen/qwen3-max", "last"), ("openai/gpt", None)],
)
def test_openrouter_is_asked_to_cache_where_it_must_be(monkeypatch, model, where):
    monkeypatch.setenv("OPENROUTER_API_KEY", "k")
    (line := Line("chat", provider="openrouter", model=model)).ask(START)
    body = line.bodies[-1]
    assert ("cache_control" in body) == (where == "top")
    assert ("cache_control" in json.dumps(body["messages"][-1])) == (where == "last")


@pytest.mark.parametrize("form, stays", [("anthropic", False), ("google-gemini", True)])
def test_openrouters_signed_reasoning_is_left_out_after_a_compaction(form, stays):
    detail = {"type": "reasoning.text", "signature": "SIGNED", "format": form}
    asked = {**call("read_file"), "reasoning_details": [detail]}
    line = Line("chat")
    reply = line.ask(START, json.dumps({"choices": [{"message": asked}]}))
    line.ask([*START, reply])
    assert "SIGNED" in line.sent and "bound_to" not in line.sent
    line.ask([START[0], user("A summary."), reply])
    assert ("SIGNED" in line.sent) == stays


def test_geminis_thinking_is_counted():
    usage = {"prompt_tokens": 1469, "completion_tokens": 744, "total_tokens": 2496}
    assert counts(usage)["tokens_out"] == 1027


def test_openai_is_advised_the_limit_that_it_takes_on_chat(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    line = Line("chat", provider="openai")
    line.ask(START, chat(say("So")).replace('"stop"', '"length"'))
    assert "max_completion_tokens" in line.shown("notice")
