"""Messages as one provider wants them. The history itself is never changed.

Each change here is one that a server forces, and docs/providers.md lists them all.
"""

import json
import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any

from shared.llm.messages import Message, ToolCall, note
from shared.llm.providers import Provider

Wire = dict[str, Any]
NOT_IN_A_NAME = re.compile(r"[^\w-]", re.ASCII)
NO_REPLY = note("no reply was made here.")["content"]
NO_REQUEST = note("the message before this reply was lost.")["content"]


def outgoing(
    messages: Iterable[Message], provider: Provider, tools: Container[str] = ()
) -> list[Wire]:
    sent: list[Wire] = []
    ids = CallIds(provider.call_id)
    for message in messages:
        role, content = message["role"], message["content"]
        if role == "system":
            # Many chat templates allow one system message, and only at the start.
            if sent and sent[0]["role"] == "system":
                sent[0]["content"] += "\n\n" + content
            else:
                sent.insert(0, {"role": role, "content": content})
        elif role == "tool":
            call_id = ids.for_result(message["tool_call_id"])
            sent.append({"role": role, "tool_call_id": call_id, "content": content})
        elif role == "user":
            sent.append({"role": role, "content": content})
        elif content.strip() or message.get("tool_calls"):
            sent.append(reply(message, provider, ids, tools))
    if provider.takes_turns:
        sent = in_turns(sent)
    if provider.thinks_in_content:
        put_back_thinking(sent)
    return sent


def put_back_thinking(sent: list[Wire]) -> None:
    """As typed parts. Only this turn's: an earlier one may be another model's."""
    this_turn = True
    for wire in reversed(sent):
        this_turn = this_turn and wire["role"] != "user"
        if (thought := wire.pop("reasoning", "")) and this_turn:
            text = wire["content"]
            part = {"type": "thinking", "thinking": [{"type": "text", "text": thought}]}
            wire["content"] = [part, {"type": "text", "text": text}] if text else [part]


def in_turns(messages: list[Wire]) -> list[Wire]:
    """The user first, and then each side in turn, even after a turn that failed."""
    sent: list[Wire] = []
    for message in messages:
        last = sent[-1] if sent else {"role": "system"}
        roles = last["role"], message["role"]
        if roles == ("tool", "user"):
            sent.append({"role": "assistant", "content": NO_REPLY})
        elif roles == ("system", "assistant"):
            sent.append({"role": "user", "content": NO_REQUEST})
        elif roles in [("user",) * 2, ("assistant",) * 2] and "tool_calls" not in last:
            message["content"] = sent.pop()["content"] + "\n\n" + message["content"]
        sent.append(message)
    return sent


def reply(
    message: Message, provider: Provider, ids: "CallIds", tools: Container[str]
) -> Wire:
    # Calls that were read from the text go back once, as calls.
    content = "" if message.get("from_text") else message["content"]
    wire: Wire = {"role": "assistant", "content": content}
    for name in provider.echoes:
        if name in message:
            wire[name] = message.get(name)
    if provider.needs_reasoning:
        wire.setdefault("reasoning_content", message.get("reasoning", ""))
    if calls := message.get("tool_calls"):
        wire["tool_calls"] = [call_of(call, provider, ids, tools) for call in calls]
    return wire


def call_of(
    call: ToolCall, provider: Provider, ids: "CallIds", tools: Container[str]
) -> Wire:
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    # One bad call in the history would get every later request refused.
    if name not in tools:
        name = NOT_IN_A_NAME.sub("_", name)[:64] or "unnamed"
    wire = {
        "id": ids.for_call(call["id"]),
        "type": "function",
        "function": {
            "name": name,
            "arguments": arguments if is_object(arguments) else "{}",
        },
    }
    if "extra_content" in call and "extra_content" in provider.echoes:
        wire["extra_content"] = call["extra_content"]
    return wire


def refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is Python's idea of JSON, not a server's")


STRICT_JSON = json.JSONDecoder(parse_constant=refuse_constant)


@lru_cache(maxsize=1024)  # Every request asks again about every call.
def is_object(text: str) -> bool:
    try:
        return isinstance(STRICT_JSON.decode(text), dict)
    except (ValueError, RecursionError):
        return False


class CallIds:
    """Keeps each call's id, unless it is taken or this provider would refuse it."""

    def __init__(self, pattern: str) -> None:
        self.fits = re.compile(pattern, re.ASCII).fullmatch
        self.taken: set[str] = set()
        self.waiting: dict[str, list[str]] = {}

    def for_call(self, original: str) -> str:
        chosen, number = original, len(self.taken)
        while chosen in self.taken or not self.fits(chosen):
            chosen, number = f"c{number:08}", number + 1
        self.taken.add(chosen)
        self.waiting.setdefault(original, []).append(chosen)
        return chosen

    def for_result(self, original: str) -> str:
        waiting = self.waiting.get(original)
        return waiting.pop(0) if waiting else original
