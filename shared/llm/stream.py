"""Joins the pieces of a streamed Chat Completions reply into one message."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from shared.errors import ModelError
from shared.llm.call_pieces import Call, add_piece, check_count, once_each
from shared.llm.messages import Message, ToolCall, new_call_id
from shared.llm.server_errors import CHECK_ADDRESS, Transient, cause_in, refusal
from shared.llm.sse import CUT_OFF, GARBLED, events
from shared.llm.thinking import Thinking
from shared.text import clean

Json = dict[str, Any]
FAILED = ("error", "aborted", "insufficient_system_resource")
CUT_SHORT = ("length", "content_filter", "model_length")


def read_reply(
    chunks: Iterable[bytes], on_piece: Callable[[str, str], None]
) -> Message:
    """The whole message. `on_piece` gets its text as it arrives."""
    reply = Reply(on_piece)
    for kind, data in events(chunks):
        if data.strip() == "[DONE]":
            break
        if kind == "error":
            raise refusal(200, data, {})
        try:
            chunk = json.loads(data)
            if isinstance(chunk, list) or chunk.get("error"):
                raise refusal(200, data, {})
            reply.add(chunk)
            if kind == "body" and not reply.begun:
                raise ValueError("no choices")
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            if kind == "body" and not reply.begun:
                cause = f"The server sent no chat reply, but {cause_in(data)}."
                raise ModelError(f"{cause} {CHECK_ADDRESS}") from error
            raise Transient(GARBLED) from error
    else:
        if not reply.finish:
            raise Transient(CUT_OFF)
    if reply.finish in FAILED:
        raise Transient(f"The server gave up on the reply ({reply.finish}).")
    reply.keep_content(*reply.thinking.rest())
    return reply.message()


@dataclass
class Reply:
    on_piece: Callable[[str, str], None]
    texts: dict[str, list[str]] = field(default_factory=dict)
    details: list[Json] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    thinking: Thinking = field(default_factory=Thinking)
    extra: Any = None
    usage: Json = field(default_factory=dict)
    finish: str = ""
    begun: bool = False

    def add(self, chunk: Json) -> None:
        self.usage = dict(chunk.get("usage") or self.usage)
        for choice in (chunk.get("choices") or [])[:1]:
            if choice.get("index"):
                continue  # Someone asked for several replies. We follow the first.
            self.begun = True
            if choice.get("message") and not choice.get("delta"):  # not streamed
                self.add_delta(choice["message"])
                self.finish = "stop"
            self.add_delta(choice.get("delta") or {})
            self.finish = choice.get("finish_reason") or self.finish

    def add_delta(self, delta: Json) -> None:
        # Some servers send the same thought under both names.
        name = "reasoning_content" if delta.get("reasoning_content") else "reasoning"
        self.add_text(name, delta.get(name))
        if delta.get("reasoning_content") == "":
            self.texts.setdefault("reasoning_content", [])
        self.add_text("content", delta.get("content") or delta.get("refusal"))
        for detail in delta.get("reasoning_details") or []:
            self.add_detail(detail)
        for piece in delta.get("tool_calls") or []:
            self.add_call(piece)
        self.extra = delta.get("extra_content") or self.extra

    def add_text(self, name: str, value: Any) -> None:
        if isinstance(value, list):
            for part in value:
                self.add_text(name, part.get("text"))
                self.add_text("reasoning", part.get("thinking"))
        elif value and name == "content":
            self.keep_content(*self.thinking.feed(string(value)))
        elif value:
            self.keep(name, string(value))

    def keep_content(self, thought: str, answer: str) -> None:
        self.keep("reasoning", thought)
        self.keep("content", answer)

    def keep(self, name: str, text: str) -> None:
        if text:
            self.texts.setdefault(name, []).append(text)
            self.on_piece("text" if name == "content" else "reasoning", text)

    def add_detail(self, piece: Json) -> None:
        """OpenRouter streams fragments, and wants them back joined."""
        last = self.details[-1] if self.details else {}
        same = all(last.get(key) == piece.get(key) for key in ("type", "index"))
        if not last or not same or "data" in piece:
            self.details.append(dict(piece))
            return
        for key, value in piece.items():
            if value and key in ("text", "summary"):
                last[key] = (last.get(key) or "") + value
            elif value:
                last[key] = value

    def add_call(self, piece: Json) -> None:
        function = piece.get("function") or {}
        index, call_id = piece.get("index"), str(piece.get("id") or "")
        name, arguments = string(function.get("name") or ""), function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)
        pieces, extra = [arguments] if arguments else [], piece.get("extra_content")
        add_piece(self.calls, Call(index, call_id, name, pieces, extra))
        check_count(self.calls)
        if arguments:
            self.on_piece("arguments", arguments)

    def message(self) -> Message:
        texts = {name: clean("".join(parts)) for name, parts in self.texts.items()}
        message: Message = {"role": "assistant", "content": texts.get("content", "")}
        if "reasoning" in texts:
            message["reasoning"] = texts["reasoning"]
        if "reasoning_content" in texts:
            message["reasoning_content"] = texts["reasoning_content"]
        if self.details:
            message["reasoning_details"] = self.details
        if self.finish in CUT_SHORT:
            message["cut_short"] = True
        if calls := self.tool_calls():
            message["tool_calls"] = calls
        if self.usage:
            message["usage"] = self.usage
        return message

    def tool_calls(self) -> list[ToolCall]:
        made: dict[str, ToolCall] = {}
        for call in once_each(self.calls):
            if not call.name and not call.pieces:
                self.extra = call.extra or self.extra  # a signature that came alone
                continue
            arguments = clean(call.arguments())
            cut = self.finish in CUT_SHORT and call is self.calls[-1]
            if arguments.strip() in ("", "null") and not cut:
                arguments = "{}"
            if not call.id or call.id in made:
                call.id = new_call_id()
            made[call.id] = {
                "id": call.id,
                "type": "function",
                "function": {"name": clean(call.name), "arguments": arguments},
            }
            if call.extra:
                made[call.id]["extra_content"] = call.extra
        calls = list(made.values())
        if calls and self.extra:
            calls[0].setdefault("extra_content", self.extra)
        return calls


def string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value
