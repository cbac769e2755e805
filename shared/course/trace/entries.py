"""Reads a session of ours, of a learner's agent or of pi's into a list of entries."""

import json
from collections.abc import Iterable

from shared.course.trace import ours, pi
from shared.course.trace.context import Entry
from shared.errors import UsageError

NO_SESSION = "This is not a session: it needs a message on each line, as UTF-8 JSON."
# What reading a line raises if it is not JSON, or has a field of the wrong type.
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


def read(lines: Iterable[bytes]) -> tuple[list[Entry], list[int]]:
    """The entries, and the numbers of the lines that are damaged."""
    entries: list[Entry] = []
    damaged: list[int] = []
    tree = pi.Tree()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            entry = Entry(number, None)
            entry.follow(entries[-1] if entries else None)
            fill(entry, line, tree)
            entries.append(entry)
        except DAMAGE:
            damaged.append(number)
        if len(damaged) > 20 and not entries:
            break
    if not any(entry.role != "other" or entry.change for entry in entries):
        raise UsageError(NO_SESSION)
    return entries, damaged


def fill(entry: Entry, line: bytes, tree: pi.Tree) -> None:
    data = json.loads(line.decode("utf-8-sig"))
    if pi.is_pis(data):
        tree.fill(entry, data)
    else:
        ours.fill(entry, data)
    entry.measure()
