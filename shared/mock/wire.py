"""A message, as a server would send it: whole, or as a stream."""

import json
import re
from typing import Any

Json = dict[str, Any]


def envelope(kind: str, choice: Json, usage: Json | None = None) -> Json:
    head = {"id": "chatcmpl-mock", "object": kind, "created": 0, "model": "mock"}
    return {**head, "choices": [{"index": 0, **choice}], "usage": usage}


def finish_of(message: Json) -> str:
    return "tool_calls" if message.get("tool_calls") else "stop"


def as_sent(message: Json) -> Json:
    """Beside calls, providers write no text as null, and not as an empty string."""
    if message.get("tool_calls") and message.get("content") == "":
        return {**message, "content": None}
    return message


def whole(message: Json, usage: Json | None, finish: str = "") -> Json:
    choice = {
        "message": as_sent(message),
        "finish_reason": finish or finish_of(message),
    }
    return envelope("chat.completion", choice, usage)


def streamed(message: Json, usage: Json | None = None, finish: str = "") -> list[bytes]:
    """One event for each word, and for each half of a call's arguments."""
    message = as_sent(message)
    deltas: list[Json] = [{"role": "assistant"}]
    for name in ("reasoning_content", "content"):
        if message.get(name, "") is None:
            deltas[0][name] = None
        elif name in message:
            words = re.findall(r"\S+\s*|\s+", message[name]) or [""]
            deltas += [{name: word} for word in words]
    for index, call in enumerate(message.get("tool_calls", [])):
        name, text = call["function"]["name"], call["function"]["arguments"]
        half = len(text) // 2
        first = {**call, "function": {"name": name, "arguments": text[:half]}}
        for piece in (first, {"function": {"arguments": text[half:]}}):
            deltas.append({"tool_calls": [{"index": index, **piece}]})
    last = chunk({}, finish or finish_of(message), usage)
    return [*map(chunk, deltas), last, b"data: [DONE]\n\n"]


def chunk(delta: Json, finish: str | None = None, usage: Json | None = None) -> bytes:
    choice = {"delta": delta, "finish_reason": finish}
    return event(envelope("chat.completion.chunk", choice, usage))


def event(data: Json) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()
