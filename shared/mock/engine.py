"""The mock's HTTP handler: check the request, find a rule, stream the answer."""

import importlib
import json
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self, cast

import httpx

from shared.llm.messages import Message
from shared.mock import rules, strict, wire
from shared.mock.cache import Cache
from shared.mock.chat import Answer, Chat, Rule
from shared.mock.summary import summary_of
from shared.options import Options
from shared.schema import Json

SMALL_WINDOW = 1500  # tokens, under --fault overflow
SLOW = 0.5  # seconds between events, under --fault slow
ERRORS = {
    "rate-limit": (429, "Rate limit reached", {"Retry-After": "2"}),
    "server-error": (503, "Server overloaded", {}),
    "bad-key": (401, "Authentication failed: the API key is invalid", {}),
}
# It is told of each whole reply: the request's body, its messages, and the reply.
Listener = Callable[[Json, list[Message], Message], None]


@dataclass
class Mock:
    rules: list[Rule] = field(default_factory=list)
    fault: str = ""  # It is cleared when the fault has happened.
    window: int = 128_000
    pause: float = 0  # seconds between events, so that a person sees it stream
    cache: Cache = field(default_factory=Cache)  # It changes a count, never an answer.
    listeners: list[Listener] = field(default_factory=list)

    @classmethod
    def for_options(cls, options: Options) -> Self:
        mock = cls(fault=options.fault)
        for name in options.scripts:
            mock.rules += importlib.import_module(name).RULES
        if options.prompt is None and sys.stdout.isatty():
            mock.pause = 0.015
        return mock

    def handle(self, request: httpx.Request) -> httpx.Response:
        try:
            body = json.loads(request.content)
        except (ValueError, RecursionError) as problem:
            return error(400, f"The body is not JSON: {problem}")
        try:
            messages = strict.accepted(body, self.window)
        except (ValueError, RecursionError) as problem:
            return error(400, str(problem))
        sent = strict.as_text(body)
        size = len(sent) // 4
        for name, (status, text, headers) in ERRORS.items():
            if self.strikes(name):
                return error(status, text, headers)
        if size > SMALL_WINDOW and self.strikes("overflow"):
            return error(400, strict.too_long(SMALL_WINDOW, size))
        message = self.reply(body, messages, request.content)
        if self.strikes("empty-reply") or self.spoils_summary(body, messages):
            message = {"role": "assistant", "content": "", "reasoning_content": "Hmm."}
        if "tool_calls" in message and self.strikes("broken-arguments"):
            function = message["tool_calls"][0]["function"]
            function["arguments"] = function["arguments"][:-3]
        made = len(json.dumps(message)) // 4
        usage: Json = {"prompt_tokens": size, "completion_tokens": made}
        usage["total_tokens"] = size + made
        usage["prompt_tokens_details"] = {"cached_tokens": self.cache.read(sent)}
        is_cut = bool(body.get("stream")) and self.strikes("cut-stream")
        for listener in [] if is_cut else self.listeners:
            listener(body, messages, cast(Message, message | {"usage": usage}))
        if not body.get("stream"):
            return json_response(200, wire.whole(message, usage))
        events = wire.streamed(message, usage)
        if is_cut:
            events = events[: len(events) // 2]
        pause = SLOW if self.strikes("slow") else self.pause
        headers = {"Content-Type": "text/event-stream"}
        return httpx.Response(200, headers=headers, content=paced(events, pause))

    def reply(self, body: Json, messages: list[Message], raw: bytes) -> Json:
        tools = [tool["function"]["name"] for tool in body.get("tools") or []]
        return message_for(rules.answer(Chat(messages, tools), self.rules), raw)

    def spoils_summary(self, body: Json, messages: list[Message]) -> bool:
        if self.fault != "empty-summary" or body.get("tools"):
            return False
        return bool(summary_of(Chat(messages, []))) and self.strikes("empty-summary")

    def strikes(self, fault: str) -> bool:
        if self.fault != fault:
            return False
        self.fault = ""
        return True


def transport(options: Options) -> httpx.MockTransport:
    return httpx.MockTransport(Mock.for_options(options).handle)


def message_for(answer: Answer, request: bytes) -> Json:
    if isinstance(answer, str):
        return {"role": "assistant", "content": answer}
    calls = []
    for index, made in enumerate(answer):
        function = {"name": made.name, "arguments": json.dumps(made.arguments)}
        call_id = f"call_{zlib.crc32(request, index):08x}"
        calls.append({"id": call_id, "type": "function", "function": function})
    names = " and ".join(dict.fromkeys(made.name for made in answer))
    return {
        "role": "assistant",
        "content": "",
        "reasoning_content": f"This calls for {names}.",
        "tool_calls": calls,
    }


def paced(events: list[bytes], pause: float) -> Iterator[bytes]:
    for event in events:
        yield event
        if pause:
            time.sleep(pause)


def error(
    status: int, text: str, headers: dict[str, str] | None = None
) -> httpx.Response:
    kind = "invalid_request_error"
    body = {"error": {"message": text, "type": kind, "param": None, "code": kind}}
    return json_response(status, body, headers)


def json_response(
    status: int, body: Any, headers: dict[str, str] | None = None
) -> httpx.Response:
    headers = {"Content-Type": "application/json", **(headers or {})}
    # httpx's own `json=` fails on a lone surrogate, which a request can make us echo.
    return httpx.Response(status, headers=headers, content=json.dumps(body).encode())
