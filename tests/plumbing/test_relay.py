"""The relay translates and never helps, and the recorder writes only what is new."""

import io
import json
import threading

import httpx
import pytest
from native_streams import STREAMS, TOOLS, Line, chat

from harness import call, say
from shared.course.serve.recorder import Recorder
from shared.course.serve.relay import Relay
from shared.course.trace.entries import read
from shared.course.trace.findings import Findings
from shared.llm import system, tool_result, user
from shared.llm.stream import read_reply
from shared.mock.engine import error

KEY = "sk-quince-0123456789"
NATIVE = pytest.mark.parametrize("api", ["messages", "responses"])
STREAMED = pytest.mark.parametrize("stream", [False, True])


class Agent:
    """Speaks Chat Completions to a relay, whose provider gives `answers` in order."""

    def __init__(self, api="chat", spend=10**6, **options):
        self.provider, self.told = Line(api, **options), []
        self.provider.model.key = KEY
        self.provider.model.http = httpx.Client(
            transport=httpx.MockTransport(self.next)
        )
        self.relay = Relay(self.provider.model, self.told.append, spend)

    def next(self, request):
        self.provider.streams = [answer := self.answers.pop(0)]
        if isinstance(answer, Exception):
            raise answer
        return self.provider.respond(request) if isinstance(answer, str) else answer

    def post(self, *answers, messages=None, token=None, **fields):
        self.answers = list(answers)
        body = {"model": "m", "messages": messages or [user("hi")], "tools": TOOLS}
        headers = {"Authorization": f"Bearer {token or self.relay.token}"}
        request = httpx.Request("POST", "http://r", headers=headers, json=body | fields)
        return self.relay.handle(request)

    def reply(self, *answers, **more):
        return read_reply(self.post(*answers, **more).iter_bytes(), lambda *_: None)


@NATIVE
@STREAMED
def test_an_agent_that_drops_unknown_fields_still_sends_signed_reasoning(api, stream):
    reply = (agent := Agent(api)).reply("calls", stream=stream)
    assert reply["content"] == "One. Two." and "SIGNED" not in json.dumps(reply)
    assert reply["usage"]["prompt_tokens_details"] == {"cached_tokens": 500}
    kept = {name: reply[name] for name in ("role", "content", "tool_calls")}
    results = [tool_result("a", "1"), tool_result("b", "2")]
    agent.reply("answer", messages=[user("hi"), kept, *results])
    assert "SIGNED" in agent.provider.sent
    agent.reply("answer", messages=[user("A summary."), kept, *results])
    assert "SIGNED" not in agent.provider.sent


@STREAMED
def test_it_edits_no_reply(stream):
    agent = Agent(provider="llamacpp")
    written = '<tool_call>{"name": "read_file", "arguments": {}}</tool_call>'
    assert agent.reply(chat(say(written)), stream=stream) == say(written)
    assert agent.reply(chat(say("")), stream=stream) == say("")
    assert agent.provider.bodies[-1]["messages"] == [user("hi")]
    cut = Agent("messages").reply("cut", stream=stream)
    assert cut["cut_short"] and cut["tool_calls"][0]["function"]["arguments"] == '{"pa'


@pytest.mark.parametrize(
    "api, given, sent",
    [
        (
            "chat",
            {"seed": 1, "tool_choice": "none"},
            {"seed": 1, "tool_choice": "none"},
        ),
        ("messages", {"tool_choice": "required"}, {"tool_choice": {"type": "any"}}),
        ("messages", {"stop": "x"}, {"stop_sequences": ["x"]}),
        ("responses", {"max_tokens": 9}, {"max_output_tokens": 9}),
        ("responses", {"temperature": 0}, {"temperature": 0}),
        ("messages", {"seed": 1}, "seed"),
        ("chat", {"n": 2}, '"n"'),
        ("chat", {"model": "dearer"}, "PINOCCHIO_MODEL"),
    ],
)
def test_a_field_is_forwarded_or_refused_by_name(api, given, sent):
    response = (agent := Agent(api)).post("answer", **given)
    if isinstance(sent, str):
        assert sent in response.json()["error"]["message"] and agent.answers
    else:
        assert sent.items() <= agent.provider.bodies[-1].items()


@pytest.mark.parametrize(
    "last", [tool_result("x", "1"), call("f"), say(""), system("Late.")], ids=str
)
def test_a_history_that_a_provider_might_forgive_is_refused(last):
    agent = Agent("messages")
    assert agent.post("answer", messages=[user("a"), last]).status_code == 400


@STREAMED
def test_a_failure_is_passed_on_after_one_attempt_and_without_the_key(stream):
    agent = Agent()
    busy = agent.post(error(429, "Wait.", {"Retry-After": "7"}), stream=stream)
    assert (busy.status_code, busy.headers["Retry-After"]) == (429, "7")
    for _ in range(2):
        refused = agent.post(error(401, f"Bad key {KEY}"), stream=stream)
        dead = agent.post(httpx.ConnectError("refused"), stream=stream)
    assert (refused.status_code, dead.status_code) == (401, 502)
    assert len(agent.told) == 2 and KEY not in refused.text + "".join(agent.told)
    assert agent.relay.spent == 0


def test_a_stream_is_passed_on_as_it_comes_and_breaks_where_the_providers_did():
    seen = threading.Event()

    def provider():
        yield (
            STREAMS["chat"]["answer"]
            .partition("greets")[0]
            .rpartition("data")[0]
            .encode()
        )
        assert seen.wait(10), "The relay held the first word back."

    passed = b""
    for piece in (
        Agent().post(httpx.Response(200, content=provider()), stream=True).stream
    ):
        passed += piece
        if b"It " in passed:
            seen.set()
    assert seen.is_set() and b"[DONE]" not in passed and b'"stop"' not in passed


def test_only_this_runs_token_is_taken_and_spending_is_bounded():
    agent = Agent("messages", spend=1000)
    assert agent.post("answer", token=KEY).status_code == 401
    assert [agent.post("answer").status_code for _ in range(3)] == [200, 200, 402]
    assert "--spend" in agent.told[0] and "1,214" in agent.told[0]
    uncounted = Agent(spend=50)
    assert [uncounted.post("answer").status_code for _ in range(2)] == [200, 402]


class Recording:
    def __init__(self):
        self.file = io.BytesIO()
        self.recorder = Recorder(self.file, KEY)

    def ask(self, messages, text, tools=TOOLS):
        usage = {"prompt_tokens": 100, "completion_tokens": 1}
        self.recorder.add({"tools": tools}, messages, say(text) | {"usage": usage})
        return say(text)

    def chat(self, messages, *lines):
        for line in lines:
            messages.append(user(line))
            messages.append(self.ask([system("Help."), *messages], "OK."))

    def traced(self):
        entries, damaged = read(self.file.getvalue().splitlines())
        self.view = [entry.text for entry in entries[-1].view()]
        found = Findings(entries, damaged).as_json()
        assert not damaged and not found["warnings"] and not found["estimated"]
        assert found["tokens_in"] == self.recorder.totals["tokens_in"]
        return found


def test_a_recording_follows_summaries_and_counts_them():
    recording, messages = Recording(), []
    recording.chat(messages, "fig", "plum", f"pear {KEY}")
    for summary, line in [("First.", "sloe"), ("Second.", "lime")]:
        recording.ask([user("Summarise.")], summary, tools=[])
        messages[:-2] = [user(f"So far: {summary}")]
        recording.chat(messages, line)
    found = recording.traced()
    assert found["tokens_in"] == 700 and len(found["compactions"]) == 2
    assert recording.view == [message["content"] for message in messages]
    written = recording.file.getvalue().decode()
    assert written.count("sloe") == written.count("Help.") == 1 and KEY not in written


def test_a_resumed_history_and_a_dropped_reply_are_no_requests_and_no_compaction():
    recording, messages = Recording(), [user("old"), say("Old."), user("a")]
    recording.ask(messages, "")
    recording.chat(messages, "b")
    found = recording.traced()
    assert len(found["requests"]) == 2 and not found["compactions"]


def test_an_agent_that_keeps_only_its_summary_is_followed():
    recording = Recording()
    recording.chat([], "fig", "plum")
    recording.ask([user("Summarise.")], "All of it.", tools=[])
    recording.chat([user("So far: All of it.")], "pear")
    recording.traced()
    assert recording.view == ["So far: All of it.", "pear", "OK."]
