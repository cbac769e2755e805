"""What Messages and Responses have in common: a reply is a list of parts.

Our message holds a reply's text and calls, as for any other API. If the server wants
more than that back, such as signed reasoning, the message's `native` holds it too.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from shared.errors import ModelError
from shared.llm.call_pieces import check_count
from shared.llm.messages import Message, names_of, new_call_id
from shared.llm.outgoing import Wire, outgoing
from shared.llm.providers import Provider
from shared.llm.server_errors import CHECK_ADDRESS, Transient, cause_in, refusal
from shared.llm.sse import CUT_OFF, GARBLED, events
from shared.schema import Json
from shared.text import clean

OnPiece = Callable[[str, str], None]
DIALECT = Provider(echoes=("native", "bound_to"), call_id=r"[\w-]{1,64}")


@dataclass
class Part:
    kind: str  # text, call or reasoning
    text: str = ""  # For a call, this is its arguments.
    kept: Json = field(default_factory=dict)  # what goes back just as it came
    call_id: str = ""
    name: str = ""


def as_sent(
    messages: Sequence[Message], tools: Sequence[Json]
) -> tuple[str, list[Wire]]:
    """The system prompt, and the other messages with their calls made acceptable."""
    sent = outgoing(messages, DIALECT, names_of(tools))
    has_prompt = bool(sent) and sent[0]["role"] == "system"
    return sent.pop(0)["content"] if has_prompt else "", sent


def message_of(parts: list[Part], api: str, usage: Json, is_cut: bool) -> Message:
    def joined(chosen: Iterable[Part]) -> str:
        return "".join(part.text for part in chosen)

    for part in parts:
        part.text = clean(part.text)
    while parts and parts[-1].kind == "reasoning" and parts[-1].kept:
        parts = parts[:-1]  # With nothing after it, it would be refused.
    text = joined(part for part in parts if part.kind == "text")
    message: Message = {"role": "assistant", "content": text}
    if thought := joined(p for p in parts if p.kind == "reasoning" and not p.kept):
        message["reasoning"] = thought
    check_count(calls := [part for part in parts if part.kind == "call"])
    for call in calls:
        was_cut = is_cut and call is parts[-1]
        taken = [made["id"] for made in message.setdefault("tool_calls", [])]
        is_usable = call.call_id and call.call_id not in taken
        arguments = call.text if call.text.strip() or was_cut else "{}"
        message["tool_calls"].append(
            {
                "id": call.call_id if is_usable else new_call_id(),
                "type": "function",
                "function": {"name": clean(call.name), "arguments": arguments},
            }
        )
    if any(part.kept for part in parts):
        stored = [stored_form(p) for p in parts if p.kept or p.kind != "reasoning"]
        message["native"] = {"api": api, "parts": stored}
    if is_cut:
        message["cut_short"] = True
    if usage:
        message["usage"] = usage
    return message


def stored_form(part: Part) -> Json:
    """Without its text, which the message has: only how much of that is this part's."""
    size = {"size": len(part.text)} if part.kind == "text" else {}
    return {"kind": part.kind, **size, "kept": part.kept}


def parts_of(reply: Wire, api: str) -> list[Part]:
    """A reply in its first order. Reasoning goes back only while it is still valid."""
    native = reply.get("native", {})
    stored = native.get("parts") if native.get("api") == api else None
    text, parts = reply["content"], []
    calls = [
        Part("call", c["function"]["arguments"], {}, c["id"], c["function"]["name"])
        for c in reply.get("tool_calls", [])
    ]
    for each in stored if isinstance(stored, list) else []:
        match each:
            case {"kind": "reasoning", "kept": dict(kept)} if "bound_to" in reply:
                parts.append(Part("reasoning", kept=kept))
            case {"kind": "text", "size": int(size), "kept": dict(kept)}:
                parts.append(Part("text", text[:size], kept))
                text = text[size:]
            case {"kind": "call", "kept": dict(kept)} if calls:
                parts.append(replace(calls.pop(0), kept=kept))
    parts += [Part("text", text), *calls]
    return [part for part in parts if part.kind != "text" or part.text.strip()]


def news(chunks: Iterable[bytes], whole: str) -> Iterator[Json]:
    """Each event, until the reader has met its last. A reply that was not streamed is
    known by its field `whole`, and is one event of the type "whole"."""
    for kind, data in events(chunks, named=True):
        try:
            event = dict(json.loads(data))
        except (ValueError, TypeError, RecursionError):
            event = {}
        if kind == "error" or event.get("type") == "error" or event.get("error"):
            raise refusal(200, data, {})
        if "choices" in event or (kind == "body" and whole not in event):
            cause = f"The server sent no reply of this API, but {cause_in(data)}."
            raise ModelError(f"{cause} {CHECK_ADDRESS} Check --api too.")
        if not event:
            raise Transient(GARBLED)
        yield event | {"type": "whole"} if kind == "body" else event
    raise Transient(CUT_OFF)


@contextmanager
def well_formed() -> Iterator[None]:
    """Around the reading of a stream, whose events may lack what they should have."""
    try:
        yield
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise Transient(GARBLED) from error
