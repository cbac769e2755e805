"""Retries, errors, keys, and what each provider is sent."""

import email.utils
import json
import socket

import httpx
import pytest

from harness import call, calls, say, stream
from shared.errors import ModelError, TooLong
from shared.llm import system, tool_result, user
from shared.llm.encoding import Encoder
from shared.llm.endpoint import connect, proxy_for
from shared.llm.outgoing import outgoing
from shared.llm.providers import COMPATIBLE, PROVIDERS
from shared.llm.server_errors import refusal
from shared.mock.engine import Mock, error
from shared.mock.server import serving
from shared.options import Options
from shared.ui import UI, open_ui


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(UI, "pause", lambda _, seconds: slept.append(seconds))
    return slept


def ask(**options):
    model = connect(Options(model="m", **options))
    return model.complete([user("call me Ada")], open_ui(Options(json=True)))


@pytest.mark.parametrize(
    "response, wait",
    [
        (error(429, "slow", {"Retry-After": "2"}), 2),
        (error(429, "slow", {"retry-after-ms": "1500"}), 1.5),
        (error(429, "slow", {"Retry-After": email.utils.formatdate(0)}), 0),
        (error(429, "too many tokens; reduce the length of the messages"), 0.5),
        (error(429, "slow", {"Retry-After": "Mon Jan  1 00:00:00 1900"}), 0),
        (error(503, "busy", {"Retry-After": "nan"}), 0.5),
        (httpx.Response(429, json=[{"error": {"details": [{"retryDelay": "7s"}]}}]), 7),
    ],
)
def test_a_passing_error_is_waited_out_visibly(bench, waits, response, wait):
    bench.talk("hi", replies=[response, say("ok")])
    assert (bench.answer, waits) == ("ok", [wait])
    assert [retry.seconds for retry in bench.shown("retry")] == [wait]


def test_retries_and_waits_are_bounded(bench, waits):
    bench.talk("hi", replies=[error(500, "no") for _ in range(9)])
    assert (len(bench.requests), waits) == (4, [0.5, 1, 2])
    bench.talk("hi", replies=[error(429, "no", {"Retry-After": "3600"})])
    assert "3600 s" in bench.shown("error")[0].text and len(waits) == 3


def test_a_stale_connection_is_retried_at_once(bench, waits):
    def hang_up():
        raise httpx.RemoteProtocolError("Server disconnected")

    bench.talk("hi", replies=[hang_up, say("ok")])
    assert (bench.answer, waits) == ("ok", [0])


def test_nothing_from_a_cut_stream_is_run_or_kept(bench, waits):
    whole = stream(call("write_file", path="x", content="")).content
    cut = b"\n\n".join(whole.split(b"\n\n")[:-3])
    bench.talk(
        "a", "b", replies=[httpx.Response(200, content=cut), say("ok")], yes=True
    )
    assert not (bench.dir / "x").exists() and "tool_calls" not in bench.sent


PAGE = "<html><title>Sign in</title>" + "<p>\n" * 9999


@pytest.mark.parametrize(
    "response, words",
    [
        (
            error(401, "sk-for-the-tests is wrong"),
            ["[key] is wrong", "DEEPSEEK_API_KEY"],
        ),
        (error(402, "Insufficient Balance"), ["Balance", "credit"]),
        (error(429, "insufficient_quota"), ["credit"]),
        (error(400, "x" * 9000), ["--wire"]),
        (error(500, "tools param requires --jinja flag"), ["Start llama-server"]),
        (error(200, "Unexpected endpoint or method. (POST /chat)"), ["ends in /v1"]),
        (httpx.Response(200, json={"detail": "Not Found"}), ["Not Found", "/v1"]),
        (httpx.Response(405), ["ends in /v1"]),
        (error(400, "Function tools with reasoning_effort are not"), ["responses"]),
        (httpx.Response(404, text=PAGE), ["Sign in", "--base-url"]),
        (httpx.Response(200, text=PAGE), ["Sign in", "--base-url"]),
        (
            httpx.Response(400, json=[{"error": {"message": "Bad API key"}}]),
            ["Check the key"],
        ),
        (httpx.Response(422, json={"message": {"detail": "extra"}}), ["422: extra."]),
        (
            httpx.Response(
                400, json={"error": {"message": "a", "metadata": {"raw": "b"}}}
            ),
            ["a: b"],
        ),
    ],
)
def test_a_lasting_error_is_one_line_that_says_what_to_do(bench, response, words):
    bench.talk("hi", replies=[response])
    text = bench.shown("error")[0].text
    assert all(word in text for word in words), text
    assert len(bench.requests) == 1 and len(text) < 500 and "\n" not in text


@pytest.mark.parametrize(
    "text",
    [
        "This model's maximum context length is 8 tokens",
        "context_length_exceeded",
        "Your input exceeds the context window",
        "request exceeds the available context size",
        "prompt too long; exceeded max context length",
        "tokens to keep is greater than the context length",
        "loaded with context length of only 8",
        "count exceeds the maximum number of tokens allowed",
        "prompt is too long: 9 tokens",
        "Please reduce the length of the messages",
        "too large for model with 8 maximum context length",
        "Context size has been exceeded.",
        "exceed_context_size_error",
        "Your request exceeded model token limit: 8 (requested: 9)",
        "This model's maximum prompt length is 8 but the request contains 9 tokens",
        "Input is too long for requested model.",
        "invalid params, context window exceeds limit",
        "The decoder prompt (length 9) is longer than the maximum model length of 8",
        "Input prompt (9 tokens) is too long and exceeds limit of 8",
        "the input length exceeds the context length",
        "The input (9 tokens) is longer than the model's context length (8 tokens)",
        "prompt token count of 9 exceeds the limit of 8",
    ],
)
def test_each_wording_of_an_overflow_is_known(text):
    assert isinstance(refusal(400, json.dumps({"error": text}), {}), TooLong)


@pytest.mark.parametrize(
    "text", ["max_tokens exceeds the limit of 8", "context deadline exceeded"]
)
def test_a_lookalike_is_no_overflow(text):
    assert not isinstance(refusal(400, text, {}), TooLong)


@pytest.mark.parametrize(
    "cause, words",
    [("CERTIFICATE_VERIFY_FAILED", "SSL_CERT_FILE"), ("WRONG_VERSION", "http://")],
)
def test_a_tls_failure_is_not_taken_for_a_stopped_server(bench, cause, words):
    def fail():
        raise httpx.ConnectError(f"[SSL: {cause}]")

    bench.talk("hi", replies=[fail])
    assert words in bench.shown("error")[0].text


def test_a_closed_port_fails_without_retries(waits):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="Start the server"):
            ask(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert not waits


def test_loopback_is_reached_without_the_proxy(monkeypatch):
    monkeypatch.delenv("NO_PROXY")
    with serving(Mock().handle) as server:
        assert "Ada" in ask(base_url=server.url + "/")["content"]


def test_an_ipv6_range_in_no_proxy_does_no_harm(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "fd00::/8,near.invalid")
    assert connect(Options(base_url="https://far.invalid", model="m")).name == "m"
    assert proxy_for(httpx.URL("https://far.invalid")) == "http://127.0.0.1:9"
    assert proxy_for(httpx.URL("https://near.invalid")) is None


def test_ollamas_overflow_is_known_though_it_comes_as_a_server_error():
    text = json.dumps({"error": {"message": "no user query found in messages"}})
    assert isinstance(refusal(500, text, {}), TooLong)


def test_a_key_goes_only_to_its_own_provider(monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", " deep\r\n")
    address = {"base_url": "http://127.0.0.1:9", "model": "m"}
    assert connect(Options(**address)).key == ""
    assert connect(Options(provider="deepseek", **address)).key == "deep"
    assert connect(Options()).name == "mock"


def test_extra_body_adds_and_removes_fields(bench):
    extra = {"temperature": 0, "stream_options": None, "tool_choice": "auto"}
    bench.talk("a", "b", "/compact", extra_body=extra)
    assert set(bench.summaries[0]) == {"model", "stream", "messages", "temperature"}
    assert bench.requests[0]["tool_choice"] == "auto"


def test_a_lone_surrogate_does_not_stop_a_request(bench):
    bench.talk(prompt="caf\udce9", replies=[say("ok")])
    assert bench.answer == "ok" and "caf?" in bench.sent


ECHOES = {
    "deepseek": {"reasoning_content"},
    "llamacpp": {"reasoning_content"},
    "mock": {"reasoning_content"},
    "ollama": {"reasoning"},
    "openrouter": {"reasoning_details"},
    "vllm": {"reasoning"},
}
TAKE_TURNS = {"mistral", "llamacpp", "lmstudio", "vllm"}


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_history_from_anywhere_suits_each_provider(name):
    asked = calls(("f", '{"a": '), ("f", '{"a": NaN}'))
    asked |= {"reasoning": "r", "reasoning_content": "", "reasoning_details": [{}]}
    asked["cut_short"] = True
    for made in asked["tool_calls"]:
        made |= {"id": "f:0", "extra_content": {"google": {}}}
    step = [asked, tool_result("f:0", "1"), tool_result("f:0", "2")]
    history = [system("s"), user("a"), user("b"), *step, *step, user("c"), say("")]
    before = json.dumps(history)
    sent = outgoing(history, PROVIDERS[name])
    assert json.dumps(history) == before
    if name not in TAKE_TURNS:
        assert sent.pop(1) == user("a") and sent[1] == user("b")
    else:
        assert sent[1] == user("a\n\nb")
    assert sent[-1] == user("c")
    assert set(sent[2]) - {"role", "content", "tool_calls"} == ECHOES.get(name, set())
    made = sent[2]["tool_calls"] + sent[5]["tool_calls"]
    assert {c["function"]["arguments"] for c in made} == {"{}"}
    assert ("extra_content" in made[0]) == (name == "gemini")
    ids = [c["id"] for c in made]
    assert ids == [m["tool_call_id"] for m in sent if m["role"] == "tool"]
    assert len(set(ids)) == 4
    assert sent[-2]["role"] == ("assistant" if name in TAKE_TURNS else "tool")
    if name in ("mistral", "anthropic"):
        assert all(len(i) == 9 and i.isalnum() for i in ids)


def test_a_session_begun_elsewhere_continues_with_deepseek(bench):
    file = bench.dir / "s.jsonl"
    replies = [{**call("list_dir"), "reasoning_content": ""}, say("ok")]
    bench.talk(
        "go", replies=replies, session=file, provider="vllm", model="m", max_steps=1
    )
    bench.talk("more", session=file)
    assert bench.messages[2]["reasoning_content"] == ""


def test_a_message_is_added_only_where_the_server_forces_it_and_is_visibly_ours():
    asked = call("f")
    history = [asked, tool_result(asked["tool_calls"][0]["id"], ""), user("b")]
    assert outgoing(history, COMPATIBLE) == history
    first, *_, before_last, _ = sent = outgoing(history, PROVIDERS["llamacpp"])
    assert [message["role"][0] for message in sent] == list("uatau")
    for added in (first, before_last):
        assert added["content"].startswith("[Note from the agent program")


def test_a_server_that_wants_turns_is_told_how_to_get_them(bench):
    refusal = error(500, "Conversation roles must alternate user/assistant")
    bench.talk("hi", replies=[refusal])
    assert "--provider llamacpp" in bench.shown("error")[0].text


def test_a_garbled_name_is_cleaned_unless_a_tool_has_it():
    asked = calls(*((name, {}) for name in ["files.read", "é" * 99, "", "my.tool"]))
    sent = outgoing([user("a"), asked], COMPATIBLE, ["my.tool"])
    names = [made["function"]["name"] for made in sent[1]["tool_calls"]]
    assert names == ["files_read", "_" * 64, "unnamed", "my.tool"]


def test_mistral_gets_this_turns_thinking_back_as_parts():
    thought = {**say("hi"), "reasoning": "hm"}
    sent = outgoing([user("a"), thought, user("b"), thought], PROVIDERS["mistral"])
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    assert sent[1] == say("hi")
    assert sent[3] == say([thinking, {"type": "text", "text": "hi"}])


def test_a_request_is_encoded_rightly_however_the_history_has_changed():
    encoder = Encoder()
    for texts in ["a", "abé", "axé", "b", ""]:
        body = {"model": "m", "messages": [user(text) for text in texts], "n": {}}
        assert encoder.encode(body).decode() == json.dumps(body, ensure_ascii=False)


def test_a_connection_is_used_again_after_a_reply_of_known_length():
    with serving(lambda _: stream(say("ok"))) as server:
        opened = []
        server.verify_request = lambda _, address: not opened.append(address)
        model = connect(Options(model="m", base_url=server.url))
        for _ in range(3):
            model.complete([user("hi")], UI(Options()))
    assert len(opened) == 1


def test_a_stream_that_stays_open_after_its_reply_is_not_waited_for(bench):
    def body():
        yield stream(say("ok")).content
        pytest.fail("The client read past [DONE].")

    bench.talk("hi", replies=[httpx.Response(200, content=body())])
    assert bench.answer == "ok"
