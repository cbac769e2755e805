"""Joins the pieces of streamed tool calls, however a server numbers or repeats them."""

import json
from dataclasses import dataclass, field
from typing import Any

from shared.errors import ModelError
from shared.llm.outgoing import STRICT_JSON, is_object

MAX_CALLS = 1000  # in one reply


@dataclass
class Call:
    index: int | None
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    extra: Any = None

    def is_whole(self) -> bool:
        ends = bool(self.pieces) and self.pieces[-1].rstrip().endswith("}")
        return ends and is_object(self.arguments())

    def arguments(self) -> str:
        """Pieces should follow one another, but some servers say it all again."""
        text = "".join(self.pieces)
        if not text or is_object(text):
            return text
        *earlier, last = self.pieces
        if is_object(last) and all(map(last.startswith, earlier)):
            return last
        return last_version(text) or text


def last_version(text: str) -> str:
    """The last of several objects in a row, if it holds all that the others do."""
    known: dict[str, Any] = {}
    version = ""
    while text := text.lstrip():
        try:
            value, end = STRICT_JSON.raw_decode(text)
        except (ValueError, RecursionError):
            return ""
        if not isinstance(value, dict) or (
            value and not known.items() <= value.items()
        ):
            return ""
        if value or not version:
            known, version = value, text[:end]
        text = text[end:]
    return version


def check_count(calls: list[Any]) -> None:
    if len(calls) > MAX_CALLS:
        raise ModelError(
            f"The reply has over {MAX_CALLS:,} tool calls, so none was run. "
            "Ask for less at a time."
        )


def add_piece(calls: list[Call], piece: Call) -> None:
    call = owner(calls, piece)
    if call is None:
        calls.append(piece)
        return
    if piece.name.startswith(call.name):
        call.name = piece.name
    elif not call.pieces:  # The name itself comes in pieces.
        call.name += piece.name
    call.id, call.extra = call.id or piece.id, piece.extra or call.extra
    call.pieces += piece.pieces


def owner(calls: list[Call], piece: Call) -> Call | None:
    """The call that this piece continues, if any."""
    here = [call for call in calls if piece.index in (None, call.index)]
    for call in reversed(here):
        if not piece.id or call.id in ("", piece.id):
            return None if opens_another(piece, call) else call
    text = "".join(piece.pieces).lstrip()
    is_middle = text[:1] not in "{" and piece.name in [call.name for call in here[-1:]]
    if piece.name and not is_middle:
        return None
    # It opens nothing, even though its index or its id is new.
    same_id = [call for call in calls if piece.id and call.id == piece.id]
    unfinished = [call for call in here[-1:] if not call.is_whole()]
    return next(reversed(same_id or unfinished), None)


def opens_another(piece: Call, call: Call) -> bool:
    if not piece.name or not call.name:
        return False
    if piece.name == call.name:
        return not piece.id and bool(piece.pieces) and call.is_whole()
    return bool(call.pieces or piece.pieces or not call.id)


def once_each(calls: list[Call]) -> list[Call]:
    """A call that is sent again under its own id is still one call."""
    kept: list[Call] = []
    latest: dict[str, Call] = {}
    for call in calls:
        first = latest.get(call.id)
        if first and first.name == call.name:
            old, new = first.arguments(), call.arguments()
            if same_json(old, new) or (call.id and old.startswith(new)):
                continue
            if call.id and new.startswith(old):
                first.pieces = call.pieces
                continue
        kept.append(call)
        latest[call.id] = call
    return kept


def same_json(one: str, other: str) -> bool:
    return is_object(one) and is_object(other) and json.loads(one) == json.loads(other)
