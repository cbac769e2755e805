"""A file that one process appends to. If a command deletes it, it is written again."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from shared.errors import Failure
from shared.files.disk import open_private
from shared.files.globs import literal
from shared.sessions.choosing import make_folder
from shared.sessions.records import is_session
from shared.ui import UI

Stamp = tuple[int, int, int] | None


class HeldFile:
    def __init__(self, path: Path, ui: UI) -> None:
        self.path, self.ui = Path(os.path.realpath(path)), ui  # One name, one lock.
        self.glob = literal(self.path)  # for a rule
        # The system frees this lock when its holder dies, however that happens.
        self.lock = FileLock(f"{self.path}.lock", timeout=0)
        self.data = bytearray()  # all that the file should hold
        self.stamp: Stamp = None  # of the file and of its lock, as we left them
        self.lock_stamp: Stamp = None

    def take(self) -> bytes:
        """Lock the file, make it private, and return what it holds."""
        if self.path.exists() and not is_session(self.path):
            raise Failure(f"{self.path} is not a session (UTF-8 JSONL). Name another.")
        try:
            self.acquire()
            self.data = bytearray()
            if self.path.exists():
                self.data += self.path.read_bytes()
                self.path.chmod(self.path.stat().st_mode & 0o700)
        except OSError as error:
            raise Failure(
                f"Cannot keep a session in {self.path.parent}: {error.strerror}. "
                "Name a file where you can write, as in: pinocchio v5 ~/chat.jsonl"
            ) from error
        self.stamp = stamp_of(self.path)
        return bytes(self.data)

    def contents(self) -> bytearray:
        """What the file holds, once anything that happened to it has been undone."""
        with saving():
            if stamp_of(self.lock.lock_file) != self.lock_stamp:
                self.acquire()
            if stamp_of(self.path) != self.stamp:
                self.restore()
        return self.data

    def append(self, data: bytes) -> None:
        with saving(), open_private(self.path) as file:  # Closing it flushes it.
            file.write(data)
        self.data += data
        self.stamp = stamp_of(self.path)

    def release(self) -> None:
        self.lock.release(force=True)

    def acquire(self) -> None:
        self.release()
        make_folder(self.path.parent)
        try:
            self.lock.acquire()
        except Timeout:
            raise Failure(f"{self.path} is in use. Close the other process.") from None
        self.lock_stamp = stamp_of(self.lock.lock_file)

    def restore(self) -> None:
        found = self.path.read_bytes() if self.path.exists() else b""
        if found.startswith(self.data):  # It only grew, as when a write fails half way.
            self.data = bytearray(found)
            return
        aside = ""
        if not self.data.startswith(found):  # What replaced it may matter to someone.
            names = (f"{self.path}.replaced-{n}" for n in itertools.count(1))
            name = next(name for name in names if not os.path.lexists(name))
            self.path.rename(name)
            found, aside = b"", f" What was there is now {os.path.basename(name)}."
        with open_private(self.path) as file:
            file.write(self.data[len(found) :])
        self.ui.notice(
            f"The session {self.path.name} was deleted or changed, so it has been "
            f"written again from memory.{aside}"
        )


def stamp_of(path: Path | str) -> Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


@contextmanager
def saving() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Nothing more is run until it can be saved."
        raise Failure(f"Cannot save the session: {error}. {advice}") from error
