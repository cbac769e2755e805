"""Messages: plain dicts, shaped as they are on the wire."""

import json
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NotRequired, TypedDict, cast, final


class Function(TypedDict):
    name: str
    arguments: str  # JSON as the model wrote it, so perhaps not JSON at all


class ToolCall(TypedDict):
    id: str
    type: Literal["function"]
    function: Function
    extra_content: NotRequired[Any]  # Gemini's signature


@final
class Message(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: NotRequired[list[ToolCall]]
    tool_call_id: NotRequired[str]
    # A model's thinking has three names, depending on who serves it.
    reasoning_content: NotRequired[str]
    reasoning: NotRequired[str]
    reasoning_details: NotRequired[list[dict[str, Any]]]
    native: NotRequired[dict[str, Any]]  # what else its API wants back: see native.py
    # The rest are for us and the session file, and are never sent.
    usage: NotRequired[dict[str, Any]]  # the server's count of this request's tokens
    cut_short: NotRequired[bool]  # The reply was stopped early.
    from_text: NotRequired[bool]  # The calls were read from `content`.
    note: NotRequired[bool]  # The program wrote this, and not the user.
    bound_to: NotRequired[str]  # the request after which its reasoning is valid


NEVER_SENT = {"usage", "cut_short", "from_text", "note", "copy", "bound_to"}


def system(text: str) -> Message:
    return {"role": "system", "content": text}


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def tool_result(call_id: str, text: str) -> Message:
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def names_of(tools: Iterable[dict[str, Any]]) -> list[str]:
    return [tool["function"]["name"] for tool in tools if "function" in tool]


def new_call_id() -> str:
    """Nine letters and digits, which every provider takes."""
    return os.urandom(5).hex()[:9]


def new_call(name: str, /, **arguments: object) -> ToolCall:
    text = json.dumps(arguments, ensure_ascii=False)
    function = Function(name=name, arguments=text)
    return {"id": new_call_id(), "type": "function", "function": function}


def note(text: str) -> Message:
    """Words of ours for the model. No role is ours, so they say whose they are."""
    return user(f"[Note from the agent program: {text}]") | {"note": True}


def lacks_answer(messages: Sequence[Message]) -> bool:
    """Whether the last turn stopped before the model had finished, for any reason."""
    if not messages or messages[-1]["role"] == "system" or messages[-1].get("note"):
        return False
    last = messages[-1]
    return last["role"] != "assistant" or "tool_calls" in last or "cut_short" in last


FIELDS = {
    "content": str,
    "tool_calls": list,
    "tool_call_id": str,
    "reasoning_content": str,
    "reasoning": str,
    "reasoning_details": list,
    "native": dict,
}


def as_message(data: Any) -> Message:
    """Check JSON that claims to be a message. A ValueError says what is wrong."""
    match data:
        case {"role": "system" | "user" | "assistant" | "tool"}:
            message = {key: value for key, value in data.items() if value is not None}
        case _:
            raise ValueError("its role is not system, user, assistant or tool")
    if isinstance(message.get("content"), list):
        message["content"] = "".join(map(text_of_part, message["content"]))
    if message["role"] != "assistant":
        message.pop("tool_calls", None)
        if "content" not in message and message["role"] != "tool":
            raise ValueError("it has no content")
    if message["role"] == "tool" and "tool_call_id" not in message:
        raise ValueError("it has no tool_call_id")
    message.setdefault("content", "")
    for name, kind in FIELDS.items():
        if name in message and not isinstance(message[name], kind):
            raise ValueError(f"its {name} is not a {kind.__name__}")
    for call in message.get("tool_calls", []):
        match call:
            case {"id": str(), "function": {"name": str(), "arguments": str()}}:
                pass
            case _:
                raise ValueError("a tool call lacks its id, name or arguments")
    return cast(Message, message)


def text_of_part(part: Any) -> str:
    match part:
        case {"type": "text", "text": str(text)}:
            return text
    raise ValueError("its content has a part that is not text")
