"""Sessions. Each entry of the history is one line of JSON, added to the end of a
file. Nothing is ever rewritten, so a crash can hurt only the line being written."""

import json
from pathlib import Path

from shared.rules import Rule
from shared.sessions import HEADER, HeldFile, parse, warn_of_damage
from shared.ui import UI

from .permissions import Gate
from .view import Entry, split


class Session:
    """One file, which this process alone holds for as long as it runs."""

    def __init__(self, path: Path, ui: UI) -> None:
        self.file, self.ui = HeldFile(path, ui), ui
        self.path = self.file.path

    def append(self, entry: Entry) -> None:
        """If the line cannot be written, the Failure ends the turn."""
        line = json.dumps(entry).encode() + b"\n"
        self.file.append(lead_in(self.file.contents()) + line)

    def load(self) -> list[Entry]:
        """Take the file's lock, and return the history that it holds."""
        return read_history(self.file.take(), self.ui)

    def protect(self, gate: Gate) -> None:
        """No file tool may change the live session, and reading it needs approval."""
        for glob in (self.file.glob, self.file.glob + ".lock"):
            gate.rules.insert(0, Rule("deny", "write_file", glob))
            gate.rules.insert(0, Rule("deny", "edit_file", glob))
        gate.rules.append(Rule("ask", "read_file", self.file.glob))

    def close(self) -> None:
        """Let go of the lock. The end of the process does that too."""
        self.file.release()


def is_unfinished(history: list[Entry]) -> bool:
    """Whether the last turn has no answer. A crash leaves no note to say so."""
    _, _, recent = split(history)
    last = recent[-1] if recent else None
    return last is not None and (last["role"] != "assistant" or "tool_calls" in last)


def lead_in(data: bytearray) -> bytes:
    """What must be written after `data` before the next line can be."""
    if HEADER.startswith(data):  # The file is new, or even its header was torn.
        return HEADER[len(data) :]
    return b"" if data.endswith(b"\n") else b"\n"  # A torn line would eat the next.


def read_history(data: bytes, ui: UI) -> list[Entry]:
    """The `try` is inside the loop, so a damaged line costs only itself."""
    history, damage = [], []
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if entry := parse(line):
                history.append(entry)
        except ValueError as error:
            damage.append(f"On line {number}, {error}.")
    warn_of_damage(damage, history, ui)
    return history
