"""Which file a run saves to, and whether it can."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from shared.errors import Failure, UsageError
from shared.options import Options
from shared.sessions.authorship import foreign_line
from shared.sessions.records import MAX_SIZE, TOO_LARGE, is_session

FOLDER = ".pinocchio"


def choose_file(options: Options) -> Path:
    """The one that was named, the latest with -c, or else a new one."""
    if options.session:
        return Path(os.path.realpath(options.session))  # One file has one lock.
    folder = Path(os.path.realpath(options.workspace / FOLDER))
    if not options.resume_latest:
        return folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"
    files = [file for file in folder.glob("*.jsonl") if file.is_file()]
    if not files:
        raise UsageError(f"There is no session in {folder}. Leave out --continue.")
    return max(files, key=lambda file: (file.stat().st_mtime_ns, file)).resolve()


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Refuse a file that cannot be a session. If the block succeeds, it is private."""
    try:
        if path.exists() and not is_session(path):
            raise Failure(f"{path} is not a session (UTF-8 JSONL). Name another.")
        if path.exists() and path.stat().st_size > MAX_SIZE:
            raise Failure(f"{path} {TOO_LARGE}")
        if path.exists() and (line := foreign_line(path)):
            raise Failure(
                f"Another program wrote {path}: line {line} is a summary in a form of "
                "its own. The file was left as it is. Resume it with that program, "
                "read it with `pinocchio trace`, or name another."
            )
        yield
        if path.exists():
            path.chmod(path.stat().st_mode & 0o700)
    except OSError as error:
        raise Failure(
            f"Cannot keep a session in {path.parent}: {error.strerror}. "
            "Name a file where you can write, as in: pinocchio v5 ~/chat.jsonl"
        ) from error


def make_folder(folder: Path) -> None:
    """Our own folder is private, and git is told to leave it alone."""
    is_ours = folder.name == FOLDER
    folder.mkdir(0o700 if is_ours else 0o777, parents=True, exist_ok=True)
    if is_ours and not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_bytes(b"*\n")
