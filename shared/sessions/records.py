"""The lines of a session file, format 1, and how to tell that one is damaged."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shared.errors import Failure
from shared.llm.messages import as_message
from shared.sessions.authorship import is_foreign_summary
from shared.ui import UI

HEADER = b'{"type": "session", "version": 1}\n'
MAX_SIZE = 200_000_000  # bytes. All of a session is held in memory.
TOO_LARGE = "is full: a session holds 200 MB at most. Start a new one."
FOREIGN = "there is a summary that another program wrote"


def parse(line: bytes) -> Any:
    """An entry, or None for a blank line or the header. A ValueError for damage."""
    text = line.decode("utf-8-sig").strip()
    if not text:
        return None
    try:
        data = json.loads(text)
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("it is not whole JSON") from None
    match data:
        case {"type": "session", "version": 1}:
            return None
        case {"type": "session", "version": version}:
            raise Failure(f"Session version {version!r} is not 1. Upgrade Pinocchio.")
        case {"type": "compaction"}:
            return checked_compaction(data)
        case dict() if "role" not in data and is_foreign_summary(data):
            raise ValueError(FOREIGN)
    return as_message(data)


def checked_compaction(data: dict[str, Any]) -> dict[str, Any]:
    for name in ("summary", "request"):
        if not isinstance(data.get(name), str):
            raise ValueError(f"its {name} is not text")
    numbers = [data.get("keep"), data.get("summarised", 0), data.get("branch", 0)]
    if not all(type(number) is int and number >= 0 for number in numbers):
        raise ValueError("its keep, summarised or branch is not a whole number")
    if data.keys() & {"role", "content", "tool_calls"}:
        raise ValueError("it is part compaction and part message")
    if not data["summary"].strip() and "branch" not in data:
        raise ValueError("its summary is empty")
    return data


def is_session(path: Path) -> bool:
    """Yes if the first line is ours or, as that may be the damaged one, most are."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(20_000_000)
    lines = [line for line in start.splitlines() if line.strip()][:9]
    if HEADER.startswith(start) or not lines or is_sound(lines[0]):
        return True
    return sum(map(is_sound, lines)) > len(lines) / 2


def is_sound(line: bytes) -> bool:
    try:
        parse(line)
    except ValueError:
        return False
    return True


def warn_of_damage(damage: list[str], history: Sequence[Any], ui: UI) -> None:
    """`damage` has a sentence for each line that was skipped."""
    if foreign := [sentence for sentence in damage if FOREIGN in sentence]:
        ui.notice(
            f"Summaries skipped: {len(foreign)}. {foreign[0]} The messages that a "
            "skipped summary stood for are still here."
        )
    if damage := [sentence for sentence in damage if FOREIGN not in sentence]:
        ui.notice(f"Damaged lines skipped: {len(damage)}. {' '.join(damage[:5])}")
    if turn := damaged_branch(history):
        ui.notice(
            f"The branch from turn {turn} is damaged: some of its messages were never "
            f"copied. For all of them, start with --with tree and type /branch {turn}."
        )


def damaged_branch(history: Sequence[Any]) -> int:
    """The turn that the latest branch goes on from, if it lacks copies. Or else 0."""
    sizes = [0]  # how many messages were in view at the end of each turn
    size, turn, missing, in_turn = 0, 0, 0, False
    for entry in history:
        if "role" not in entry:
            size = min(size, entry["keep"])
            if "branch" in entry:
                turn, in_turn = entry["branch"], False
                missing = sizes[turn] if turn < len(sizes) else 0
        elif entry["role"] != "system":
            size += 1
            if entry.get("copy"):
                missing -= 1
            elif entry["role"] == "user" and not entry.get("note"):
                sizes.append(size)
                in_turn = True
        if in_turn:
            sizes[-1] = size
    return turn if missing > 0 else 0
