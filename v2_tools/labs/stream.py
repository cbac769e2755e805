"""Reading a streamed reply. The server sends it in small pieces, one to a line, and
a tool call is of no use until all its pieces have been joined."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from shared.errors import ModelError
from shared.llm import Message, ToolCall


def read_reply(lines: Iterable[str], show: Callable[[str], None]) -> Message:
    """The whole message. `show` gets each piece of its text as soon as that arrives."""
    reply: Message = {"role": "assistant", "content": ""}
    calls: dict[int, ToolCall] = {}
    for line in lines:
        if not line.startswith("data:"):
            continue
        data = line.removeprefix("data:").strip()
        if data == "[DONE]":
            if calls:
                reply["tool_calls"] = [calls[index] for index in sorted(calls)]
            return reply
        for choice in json.loads(data).get("choices") or []:
            add_text(reply, choice.get("delta") or {}, show)
            add_calls(calls, choice.get("delta") or {})
    raise ModelError("The stream ended before the reply did. Ask again.")


def add_text(
    reply: Message, delta: dict[str, Any], show: Callable[[str], None]
) -> None:
    if delta.get("content"):
        reply["content"] += delta["content"]
        show(delta["content"])
    if thought := delta.get("reasoning_content"):
        reply["reasoning_content"] = reply.get("reasoning_content", "") + thought


def add_calls(calls: dict[int, ToolCall], delta: dict[str, Any]) -> None:
    """Only a call's first piece has its id and name. Every piece has its index."""
    for piece in delta.get("tool_calls") or []:
        function = piece.get("function") or {}
        if piece["index"] not in calls:
            calls[piece["index"]] = {
                "id": piece["id"],
                "type": "function",
                "function": {"name": function["name"], "arguments": ""},
            }
        calls[piece["index"]]["function"]["arguments"] += (
            function.get("arguments") or ""
        )
