"""What the mock refuses. These are DeepSeek's rules, in words much like its own."""

import json
from itertools import pairwise
from typing import Any

from shared.llm.messages import Message, as_message
from shared.llm.outgoing import is_object
from shared.text import one_line

UNANSWERED = (
    "An assistant message with 'tool_calls' must be followed by tool messages "
    "responding to each 'tool_call_id'."
)
ORPHAN = (
    "Messages with role 'tool' must be a response to a preceding message with "
    "'tool_calls'"
)
NO_REASONING = (
    "The `reasoning_content` in the thinking mode must be passed back. Send it with "
    'each assistant message ("" will do), or add "thinking": {"type": "disabled"} '
    "to the request, which many clients take as extra_body."
)


def as_text(body: dict[str, Any]) -> str:
    """In the order of a chat template: the system prompt, the tools, and the rest."""
    sent = list(body["messages"])
    has_prompt = any(
        m.get("role") in ("system", "developer") for m in sent[:1] if type(m) is dict
    )
    sent.insert(1 if has_prompt else 0, body.get("tools"))
    return json.dumps(sent, ensure_ascii=False)


def size_of(body: dict[str, Any]) -> int:
    return len(as_text(body)) // 4


def too_long(window: int, size: int) -> str:
    return (
        f"This model's maximum context length is {window} tokens. "
        f"However, you requested {size} tokens."
    )


def accepted(body: Any, window: int) -> list[Message]:
    """The request's messages, or a ValueError with the reason for a 400."""
    match body:
        case {"messages": [_, *_]}:
            messages = [
                read(index, data) for index, data in enumerate(body["messages"])
            ]
        case _:
            raise ValueError('The body must be like {"messages": [{"role": ...}]}.')
    if not isinstance(body.get("tools") or [], list):
        raise ValueError("`tools` must be a list.")
    for tool in body.get("tools") or []:
        match tool:
            case {"type": "function", "function": {"name": str()}}:
                pass
            case _:
                shape = '{"type": "function", "function": {"name": ...}}'
                sent = one_line(json.dumps(tool), 100)
                raise ValueError(f"A tool must be like {shape}, and not {sent}")
    for index, (before, message) in enumerate(pairwise(messages), 1):
        if message["role"] == "system" and before["role"] != "system":
            raise invalid(index, "a system message must be at the beginning")
    check_pairs(messages)
    thinking = body.get("thinking") != {"type": "disabled"}
    if body.get("tools") and thinking:
        for message in reversed(messages):
            if message["role"] == "user":
                break
            if message["role"] == "assistant" and "reasoning_content" not in message:
                raise ValueError(NO_REASONING)
    if (size := size_of(body)) > window:
        raise ValueError(too_long(window, size))
    return messages


def read(index: int, data: Any) -> Message:
    if isinstance(data, dict) and data.get("role") == "developer":
        data = data | {"role": "system"}  # OpenAI's newer name for it
    try:
        message = as_message(data)
        calls = message.get("tool_calls", [])
        if message["role"] == "assistant" and not message["content"] and not calls:
            raise ValueError("content or tool_calls must be set")
        if not all(is_object(call["function"]["arguments"]) for call in calls):
            raise ValueError("invalid tool call arguments")
    except ValueError as error:
        raise invalid(index, str(error)) from None
    return message


def invalid(index: int, why: str) -> ValueError:
    return ValueError(f"Invalid message at index {index}, counting from 0: {why}.")


def check_pairs(messages: list[Message]) -> None:
    waiting: list[str] = []
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                raise ValueError(ORPHAN)
            waiting.remove(message["tool_call_id"])
        elif waiting:
            break
        else:
            waiting = [call["id"] for call in message.get("tool_calls", [])]
            if len(set(waiting)) < len(waiting):
                raise ValueError("Duplicate value for 'tool_call_id'")
    if waiting:
        raise ValueError(UNANSWERED)
