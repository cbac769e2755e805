"""Tells the file of a learner's own agent from a session of ours. The messages are
alike, but its summaries mean what only that program knows."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

OUR_FIELDS = {"note", "cut_short", "from_text", "copy"}  # of a message


def is_foreign_summary(data: dict[str, Any]) -> bool:
    """Such as {"summary": "...", "replaces": 6}, or a message with a `cut`."""
    if is_ours(data):
        return False
    if data.keys() & {"cut", "replaces"}:
        return True
    if data.get("role") in ("system", "user", "assistant", "tool"):
        return False
    kinds = [data.get("type"), data.get("role")]
    return "summary" in data or "summary" in kinds or "compaction" in kinds


def is_ours(data: dict[str, Any]) -> bool:
    """Whether the line is of a kind that stage 5 alone writes."""
    if data.get("type") == "compaction":
        return "request" in data
    return data.get("type") == "session" or bool(data.keys() & OUR_FIELDS)


def foreign_line(path: Path) -> int:
    """The number of the first line that is another program's summary. It is 0 if there
    is none, or if stage 5 has used the file: then it holds a conversation of ours."""
    if Path(f"{path}.lock").exists():
        return 0
    first = 0
    saves_usage = None  # whether the program that began the file does, as we do
    for number, data in objects_in(path):
        if is_ours(data) or ("usage" in data and saves_usage is False):
            return 0
        if is_foreign_summary(data):
            first = first or number
        if saves_usage is None and (first or data.get("role") == "assistant"):
            saves_usage = "usage" in data
    return first


def objects_in(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                data = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(data, dict):
                yield number, data
