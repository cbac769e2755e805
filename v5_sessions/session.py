"""Sessions. Each entry of the history is one line of JSON, added to the end of a
file. Nothing is ever rewritten, so a crash can hurt only the line being written."""

import json
from pathlib import Path

from filelock import FileLock, Timeout

from shared.errors import Failure
from shared.files.disk import open_private
from shared.files.globs import literal
from shared.rules import Rule
from shared.sessions.choosing import make_folder, opening
from shared.sessions.records import HEADER, parse, warn_of_damage
from shared.sessions.spare_copy import SpareCopy
from shared.ui import UI

from .permissions import Gate
from .view import Entry


class Session:
    """One file, which this process alone holds for as long as it runs."""

    def __init__(self, path: Path, ui: UI) -> None:
        self.path, self.ui = path, ui
        self.lock = FileLock(f"{self.path}.lock", timeout=0, thread_local=False)
        self.spare = SpareCopy(self.path, ui)  # in case a command deletes the file

    def append(self, entry: Entry) -> None:
        """If the line cannot be written, the Failure ends the turn."""
        line = json.dumps(entry).encode() + b"\n"
        with self.spare.saving(len(line), self.take_lock):
            line = lead_in(self.spare.data) + line
            with open_private(self.path) as file:  # It appends, and closing flushes.
                file.write(line)
        self.spare.add(line)

    def load(self) -> list[Entry]:
        """Lock the file, and return the history that it holds."""
        with opening(self.path):  # This refuses a file that is no session.
            self.take_lock()
            data = self.path.read_bytes() if self.path.exists() else b""
        self.spare.start_from(data)
        return read_history(data, self.ui)

    def take_lock(self) -> None:
        """The system frees a lock when its holder dies, however that happens."""
        self.close()
        make_folder(self.path.parent)
        try:
            self.lock.acquire()
        except Timeout:
            raise Failure(f"{self.path} is in use. Close the other process.") from None

    def close(self) -> None:
        """Let go of the lock, so that another agent can open the session."""
        self.lock.release(force=True)

    def protect(self, gate: Gate) -> None:
        """No file tool may change the live session, and reading it needs approval."""
        session = literal(self.path)
        for glob in (session, session + ".lock"):
            gate.rules.insert(0, Rule("deny", "write_file", glob))
            gate.rules.insert(0, Rule("deny", "edit_file", glob))
        gate.rules.append(Rule("ask", "read_file", session))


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
