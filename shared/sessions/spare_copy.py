"""A command such as `git clean` can delete the live session, or its lock. So we keep
its bytes in memory too, and write them again if the file is not as we left it."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from shared.errors import Failure
from shared.files.disk import open_private
from shared.sessions.records import MAX_SIZE, TOO_LARGE
from shared.ui import UI

Stamp = tuple[int, int, int] | None


class SpareCopy:
    def __init__(self, path: Path, ui: UI) -> None:
        self.path, self.ui = path, ui
        self.data = bytearray()  # all that the file should hold
        self.stamp: Stamp = None  # of the file and of its lock, as we left them
        self.lock_stamp: Stamp = None

    def start_from(self, data: bytes) -> None:
        self.data = bytearray()
        self.add(data)

    def add(self, data: bytes) -> None:
        """Call this once `data` is in the file."""
        self.data += data
        self.stamp, self.lock_stamp = stamp_of(self.path), stamp_of(f"{self.path}.lock")

    @contextmanager
    def saving(self, size: int, take_lock: Callable[[], None]) -> Iterator[None]:
        """Ready the file for `size` more bytes. An OSError becomes a Failure."""
        if len(self.data) + size + 1 > MAX_SIZE:  # It could not be opened again.
            raise Failure(f"{self.path} {TOO_LARGE}")
        try:
            if stamp_of(f"{self.path}.lock") != self.lock_stamp:
                take_lock()
            if stamp_of(self.path) != self.stamp:
                self.restore()
            yield
        except OSError as error:
            advice = "Nothing more is run until it can be saved."
            raise Failure(f"Cannot save the session: {error}. {advice}") from error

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
