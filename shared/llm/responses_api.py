"""OpenAI's Responses. A conversation is a flat list of items, and a call is one."""

import json
from collections.abc import Iterable, Sequence

from shared.llm import native
from shared.llm.messages import Message
from shared.llm.native import OnPiece, Part
from shared.llm.outgoing import Wire
from shared.llm.providers import Provider
from shared.llm.server_errors import refusal
from shared.schema import Json

DELTAS = {
    "response.output_text.delta": "text",
    "response.refusal.delta": "text",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.reasoning_text.delta": "reasoning",
    "response.function_call_arguments.delta": "arguments",
}
ENDINGS = ("response.completed", "response.incomplete", "response.failed", "whole")


def headers(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def request(
    model: str, provider: Provider, messages: Sequence[Message], tools: Sequence[Json]
) -> Json:
    """The server is told to store nothing, so the list is still the only memory."""
    prompt, sent = native.as_sent(messages, tools)
    body: Json = {"model": model, "stream": True, "store": False}
    if prompt:
        body["instructions"] = prompt
    body["input"] = [item for message in sent for item in items(message)]
    if tools:  # Left to itself, the server would make optional arguments required.
        usual = {"type": "function", "strict": False, "parameters": None}
        body["tools"] = [usual | tool["function"] for tool in tools]
    return body


def items(message: Wire) -> list[Json]:
    if message["role"] == "tool":
        result = {"call_id": message["tool_call_id"], "output": message["content"]}
        return [{"type": "function_call_output", **result}]
    if message["role"] == "user":
        return [message]
    parts = native.parts_of(message, "responses")
    has_reasoning = any(part.kind == "reasoning" for part in parts)
    return [item_of(part, has_reasoning) for part in parts]


def item_of(part: Part, has_reasoning: bool) -> Json:
    """An item's id ties it to the reasoning before it, so both go back or neither."""
    kept = {key: part.kept[key] for key in part.kept if has_reasoning or key != "id"}
    if part.kind == "call":
        call = {"call_id": part.call_id, "name": part.name, "arguments": part.text}
        return {"type": "function_call", **call, **kept}
    if part.kind == "reasoning":
        return kept
    if "id" not in kept:
        return {"role": "assistant", "content": part.text, **kept}
    text = {"type": "output_text", "text": part.text, "annotations": []}
    said = {"role": "assistant", "status": "completed", "content": [text]}
    return {"type": "message", **said, **kept}


def read_reply(chunks: Iterable[bytes], on_piece: OnPiece) -> Message:
    """The deltas are only for the screen. Each item comes again, whole, at its end."""
    done: list[Json] = []
    has_shown = False
    with native.well_formed():
        for event in native.news(chunks, whole="output"):
            if event["type"] in DELTAS and event["delta"]:
                on_piece(DELTAS[event["type"]], event["delta"])
                has_shown = has_shown or DELTAS[event["type"]] == "text"
            elif event["type"] == "response.output_item.done":
                done.append(event["item"])
            elif event["type"] in ENDINGS:
                break
        response = event.get("response", event)
        if event["type"] == "response.failed":
            raise refusal(200, json.dumps(response.get("error") or "it failed"), {})
        parts = [part_of(item) for item in done or response.get("output") or []]
        if not any(part.kind == "reasoning" and part.kept for part in parts):
            for part in parts:
                part.kept.pop("id", None)
        is_cut, usage = response.get("status") == "incomplete", response.get("usage")
        message = native.message_of(parts, "responses", dict(usage or {}), is_cut)
    if message["content"] and not has_shown:
        on_piece("text", message["content"])
    return message


def part_of(item: Json) -> Part:
    kept = {key: item[key] for key in ("id", "phase") if item.get(key)}
    if item["type"] == "function_call":
        call_id = item.get("call_id") or ""
        return Part("call", item.get("arguments") or "", kept, call_id, item["name"])
    pieces = item.get("content") or item.get("summary") or []
    text = "".join(piece.get("text") or piece.get("refusal") or "" for piece in pieces)
    if item["type"] == "message":
        return Part("text", text, kept)
    whole = {key: value for key, value in item.items() if value is not None}
    return Part("reasoning", text, whole if item.get("encrypted_content") else {})
