"""Which file a run saves to."""

import os
from datetime import datetime
from pathlib import Path

from shared.errors import UsageError
from shared.options import Options

FOLDER = ".pinocchio"


def choose_file(options: Options) -> Path:
    """The one that was named, the latest with -c, or else a new one."""
    if options.session:
        return options.session
    folder = options.workspace / FOLDER
    if not options.resume_latest:
        return folder / f"{datetime.now():%Y%m%d-%H%M%S-%f}.jsonl"
    files = [file for file in folder.glob("*.jsonl") if file.is_file()]
    if not files:
        raise UsageError(f"There is no session in {folder}. Leave out --continue.")
    return max(files, key=lambda file: (file.stat().st_mtime_ns, file))


def make_folder(folder: Path) -> None:
    """Our own folder is private, and git is told to leave it alone."""
    is_ours = folder.name == FOLDER
    folder.mkdir(0o700 if is_ours else 0o777, parents=True, exist_ok=True)
    if is_ours and not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_bytes(b"*\n")
