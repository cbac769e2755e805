"""Anthropic's Messages. A message is a list of blocks, and a result is the user's."""

import json
from collections.abc import Iterable, Sequence

from shared.errors import ModelError
from shared.llm import native
from shared.llm.messages import Message
from shared.llm.native import OnPiece, Part
from shared.llm.outgoing import NO_REQUEST, Wire
from shared.llm.providers import Provider
from shared.llm.server_errors import Transient
from shared.llm.sse import CUT_OFF
from shared.schema import Json

VERSION = "2023-06-01"  # The later one refuses `temperature`, and proxies may lack it.
MAX_TOKENS = 32_000  # A request must name a limit. It includes the thinking.
CUT_SHORT = ("max_tokens", "model_context_window_exceeded", "pause_turn")
# For each kind of delta: its field, and what the screen is told that it is.
DELTAS = {
    "text_delta": ("text", "text"),
    "thinking_delta": ("thinking", "reasoning"),
    "input_json_delta": ("partial_json", "arguments"),
    "signature_delta": ("signature", ""),
}


def headers(key: str) -> dict[str, str]:
    """Anthropic takes the key in either header, and other servers in only one."""
    keys = {"x-api-key": key, "Authorization": f"Bearer {key}"} if key else {}
    return {"anthropic-version": VERSION, **keys}


def request(
    model: str, provider: Provider, messages: Sequence[Message], tools: Sequence[Json]
) -> Json:
    prompt, sent = native.as_sent(messages, tools)
    body: Json = {"model": model, "stream": True, "max_tokens": MAX_TOKENS}
    if len(messages) > 1:  # A lone message, as for a summary, will not be sent again.
        body["cache_control"] = {"type": "ephemeral"}
    if prompt.strip():
        body["system"] = prompt
    if sent and sent[0]["role"] == "assistant":
        sent.insert(0, {"role": "user", "content": NO_REQUEST})
    turns = body["messages"] = []
    for message in sent:
        role = "assistant" if message["role"] == "assistant" else "user"
        if turns and turns[-1]["role"] == role:  # All the results go in one message.
            turns[-1]["content"] += blocks(message)
        elif content := blocks(message):
            turns.append({"role": role, "content": content})
    if tools:
        body["tools"] = [tool_of(tool["function"]) for tool in tools]
    return body


def tool_of(function: Json) -> Json:
    about = {key: function[key] for key in ("name", "description") if key in function}
    return about | {
        "input_schema": {"type": "object", **function.get("parameters", {})}
    }


def blocks(message: Wire) -> list[Json]:
    if message["role"] == "tool":
        result = {"tool_use_id": message["tool_call_id"], "content": message["content"]}
        return [{"type": "tool_result", **result}]
    return [block_of(part) for part in native.parts_of(message, "messages")]


def block_of(part: Part) -> Json:
    if part.kind == "call":
        call = {"id": part.call_id, "name": part.name, "input": json.loads(part.text)}
        return {"type": "tool_use", **call}
    return {"type": "text", "text": part.text} if part.kind == "text" else part.kept


def read_reply(chunks: Iterable[bytes], on_piece: OnPiece) -> Message:
    found: dict[int, Json] = {}  # the blocks, by their index
    usage: Json = {}
    reason = None
    with native.well_formed():
        for event in native.news(chunks, whole="content"):
            counts = event.get("message", event).get("usage") or {}
            usage |= {name: n for name, n in counts.items() if n is not None}
            match event["type"]:
                case "content_block_start":
                    begin(event["content_block"], on_piece)
                    found[event["index"]] = event["content_block"]
                case "content_block_delta":
                    extend(found[event["index"]], event["delta"], on_piece)
                case "message_delta":
                    reason = event["delta"].get("stop_reason") or reason
                case "message_stop":
                    break
                case "whole":
                    reason = event.get("stop_reason")
                    found = dict(enumerate(event["content"]))
                    for block in found.values():
                        begin(block, on_piece)
                    break
        check_ending(reason)
        parts = [part_of(block) for block in found.values()]
        return native.message_of(parts, "messages", usage, reason in CUT_SHORT)


def begin(block: Json, on_piece: OnPiece) -> None:
    for name, kind in [("thinking", "reasoning"), ("text", "text")]:
        if block.get(name):
            on_piece(kind, block[name])


def extend(block: Json, delta: Json, on_piece: OnPiece) -> None:
    if delta["type"] in DELTAS:
        name, kind = DELTAS[delta["type"]]
        block[name] = (block.get(name) or "") + delta[name]
        if kind and delta[name]:
            on_piece(kind, delta[name])


def check_ending(reason: str | None) -> None:
    if reason is None:
        raise Transient(CUT_OFF)
    if reason == "schema_enforcement_failed":
        raise Transient(f"The server gave up on the reply ({reason}).")
    if reason == "refusal":
        advice = "Reword the request, or start a new conversation."
        error = ModelError(f"The model declined, so nothing was kept. {advice}")
        error.http_status = 400  # The relay's agent should not try again.
        raise error


def part_of(block: Json) -> Part:
    if block["type"] == "text":
        return Part("text", block.get("text") or "")
    if block["type"] == "tool_use":
        whole = json.dumps(block["input"]) if block.get("input") else ""
        arguments = block.get("partial_json") or whole
        return Part("call", arguments, {}, block.get("id") or "", block["name"])
    is_signed = block.get("signature") or block["type"] == "redacted_thinking"
    return Part("reasoning", block.get("thinking") or "", block if is_signed else {})
