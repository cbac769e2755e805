"""Sessions. Each entry of the history is one line of JSON, added to the end of a
file. Nothing is ever rewritten, so a crash can hurt only the line being written."""

import json
import os
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, cast

from filelock import FileLock, Timeout

from shared.disk import open_private
from shared.errors import Failure, UsageError
from shared.llm.messages import as_message
from shared.options import Options
from shared.ui import UI

from .compaction import Compaction, Entry

HEADER = b'{"type": "session", "version": 1}\n'


class Session:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))  # One file, one name, one lock.
        # The system frees this lock when its holder dies, however that happens.
        self.lock = FileLock(f"{self.path}.lock", timeout=0)

    def append(self, entry: Entry) -> None:
        line = json.dumps(entry).encode() + b"\n"
        try:
            with open_private(self.path) as file:  # Closing it flushes it.
                file.write(lead_in(file) + line)
        except OSError as error:
            cure = "Nothing more is run until it can be saved."
            raise Failure(f"Cannot save the session: {error}. {cure}") from error

    def load(self, ui: UI) -> list[Entry]:
        """Take the file for this process, and return its history."""
        if self.path.exists() and not is_session(self.path):
            raise Failure(f"{self.path} is not a session (UTF-8 JSONL). Name another.")
        try:
            self.lock.acquire()
        except Timeout:
            raise Failure(f"{self.path} is in use. Close the other process.") from None
        if not self.path.exists():
            return []
        history = read_history(self.path.read_bytes(), ui)
        self.path.chmod(self.path.stat().st_mode & 0o700)
        return history

    def close(self) -> None:
        self.lock.release()


def lead_in(file: BinaryIO) -> bytes:
    """What must be written before the next line can be."""
    file.seek(0)
    start = file.read(len(HEADER))
    if len(start) < len(HEADER) and HEADER.startswith(start):
        return HEADER[len(start) :]  # The file is new, or even its header was torn.
    file.seek(-1, os.SEEK_END)
    return b"" if file.read(1) == b"\n" else b"\n"  # A torn line would eat the next.


def read_history(data: bytes, ui: UI) -> list[Entry]:
    history, damage = [], []
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if entry := parse(line):
                history.append(entry)
        except (ValueError, RecursionError) as error:
            damage.append(f"On line {number}, {error}.")
    if damage:
        ui.notice(f"Damaged lines skipped: {len(damage)}. {' '.join(damage[:5])}")
    return history


def parse(line: bytes) -> Entry | None:
    """None for a blank line or the header. A ValueError for a damaged line."""
    text = line.decode("utf-8-sig").strip()
    if not text:
        return None
    try:
        data = json.loads(text)
    except json.JSONDecodeError:
        raise ValueError("it is not whole JSON") from None
    match data:
        case {"type": "session", "version": 1}:
            return None
        case {"type": "session", "version": version}:
            raise Failure(f"Session version {version!r} is not 1. Upgrade Pinocchio.")
        case {"type": "compaction", "summary": str(), "request": str(), "keep": int()}:
            return cast(Compaction, data)
        case {"type": "compaction"}:
            raise ValueError("it lacks its summary, request or whole-number keep")
    return as_message(data)


def is_session(path: Path) -> bool:
    """Yes if the first line is ours or, as that may be the damaged one, most are."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(20_000_000)
    good = []
    for line in [line for line in start.splitlines() if line.strip()][:9]:
        try:
            parse(line)
            good.append(True)
        except (ValueError, RecursionError):
            good.append(False)
    return HEADER.startswith(start) or not good or good[0] or sum(good) > len(good) / 2


def choose_file(options: Options) -> Path:
    if options.session:
        return options.session
    folder = options.workspace / ".pinocchio"
    if options.resume_latest:
        files = sorted(folder.glob("*.jsonl"), key=lambda f: (f.stat().st_mtime_ns, f))
        if not files:
            raise UsageError(f"There is no session in {folder}. Leave out --continue.")
        return files[-1]
    folder.mkdir(mode=0o700, exist_ok=True)
    if not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_bytes(b"*\n")
    return folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"
