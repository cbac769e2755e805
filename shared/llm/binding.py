"""Signed reasoning is valid only after the very request that it came from.

So a reply that has some is given that request's fingerprint, as `bound_to`. After a
compaction, or with another prompt, model, API or set of tools, that no longer matches.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence

from shared.llm.messages import Message


def has_signed_reasoning(reply: Message) -> bool:
    parts = reply.get("native", {}).get("parts", [])
    is_native = any(part["kind"] == "reasoning" for part in parts)
    return is_native or has_signed_details(reply)


def has_signed_details(reply: Message) -> bool:
    """OpenRouter's form. Gemini's is not bound, and is required even so."""
    return any(
        isinstance(detail, dict)
        and (detail.get("signature") or detail.get("data"))
        and not str(detail.get("format")).startswith("google")
        for detail in reply.get("reasoning_details", [])
    )


def fingerprints(messages: Sequence[Message], setup: object) -> Iterator[str]:
    """Of all that stands before each message, and lastly of all of them."""
    so_far = hashlib.sha256(json.dumps(setup).encode())
    for message in messages:
        yield so_far.hexdigest()[:16]
        calls = [[c["id"], c["function"]] for c in message.get("tool_calls", [])]
        gist = [message["role"], message["content"], message.get("tool_call_id"), calls]
        so_far.update(json.dumps(gist, sort_keys=True).encode())
    yield so_far.hexdigest()[:16]


def bind(reply: Message, messages: Sequence[Message], setup: object) -> None:
    if has_signed_reasoning(reply):
        *_, reply["bound_to"] = fingerprints(messages, setup)


def still_valid(messages: Sequence[Message], setup: object) -> Sequence[Message]:
    """The messages, of which only those that still match have their `bound_to`."""
    if not any("bound_to" in m or "reasoning_details" in m for m in messages):
        return messages
    checked = []
    for message, before in zip(messages, fingerprints(messages, setup), strict=False):
        checked.append(message.copy())
        if message.get("bound_to") != before:
            checked[-1].pop("bound_to", None)
            if has_signed_details(message):
                del checked[-1]["reasoning_details"]
    return checked
