"""What a provider must get back with a reply, kept for an agent that would drop it."""

from collections.abc import Sequence
from typing import cast

from shared.llm import Message
from shared.llm.binding import fingerprints

AGENTS_OWN = ("role", "content", "tool_calls", "tool_call_id")
REASONING = ("reasoning_content", "reasoning", "reasoning_details")


class Keepsakes:
    def __init__(self) -> None:
        self.replies: dict[object, Message] = {}

    def keep(self, reply: Message, after: Sequence[Message]) -> None:
        """Two replies may say the same, so each is also filed under what led to it."""
        has_more = reply.keys() & {*REASONING, "native"}
        if has_more or any("extra_content" in c for c in reply.get("tool_calls", [])):
            *_, before = fingerprints(after, None)
            self.replies[key_of(reply)] = self.replies[before, key_of(reply)] = reply

    def restored(self, messages: Sequence[Message]) -> list[Message]:
        found = []
        for message, before in zip(
            messages, fingerprints(messages, None), strict=False
        ):
            key = key_of(message)
            original = self.replies.get((before, key)) or self.replies.get(key)
            if original is None:
                found.append(only(message, *AGENTS_OWN, *REASONING))
                continue
            extras = only(original, *REASONING, "native", "bound_to")
            found.append(only(message, *AGENTS_OWN) | extras)
            if calls := message.get("tool_calls"):
                pairs = zip(original["tool_calls"], calls, strict=True)
                found[-1]["tool_calls"] = [first | now for first, now in pairs]
        return found


def key_of(message: Message) -> object:
    calls = tuple(call["id"] for call in message.get("tool_calls", []))
    return message["role"], message["content"].strip(), calls


def only(message: Message, *names: str) -> Message:
    return cast(Message, {k: v for k, v in message.items() if k in names})
