"""Reads that are bounded, and writes that a crash cannot leave half done."""

import contextlib
import os
import re
import sys
from pathlib import Path
from typing import BinaryIO

from shared.errors import FileError, UsageError
from shared.files.diffs import lines_of
from shared.files.names import check_exists, check_spelling

MAX_FILE = 10_000_000  # bytes
HOME = re.compile(r"(\$HOME|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE)(?=[/\\]|$)")
UNEXPANDED = re.compile(r"(~[\w.-]*|\$[A-Z_]{2,}|\$\{\w+\}|%\w+%)[/\\]")
# On Windows `a.` and `a::$DATA` open `a`, past any rule about it. `nul` is a device.
NO_PLAIN_NAME = re.compile(
    r"(?is)(?!\.\.?\Z).*[. ]|.*:.*|(con(in\$|out\$)?|prn|aux|nul|(com|lpt)\d) *(\..*)?"
)


def with_home(name: str) -> str:
    """A path that begins as it would in a shell must not make a folder named `~`.

    Only the home folder is looked up. Any other variable could hold a secret.
    """
    if found := HOME.match(name):
        name = "~" + name[found.end() :]
    name = expand_home(name)
    if found := UNEXPANDED.match(name):
        raise ValueError(f"{found[1]} is not expanded here. Use a relative path.")
    if sys.platform == "win32":
        for part in re.split(r"[/\\]", os.path.splitdrive(name)[1]):
            if NO_PLAIN_NAME.fullmatch(part):
                raise ValueError(f"Windows cannot give a file the name '{part}'.")
    return name


def expand_home(name: str) -> str:
    """Windows would take any `~name` for a user, even Word's `~$draft.docx`."""
    if sys.platform == "win32" and name[1:2] not in ("", "/", "\\"):
        return name
    return os.path.expanduser(name)


def start_of(path: Path) -> bytes:
    """A text file's bytes, up to one more than the limit."""
    if not path.is_file():  # Opening a FIFO would wait for ever.
        check_exists(path)
        what = "is a folder" if path.is_dir() else "is not a regular file"
        raise FileError(path, f"{what}. Use list_dir to see what is there.")
    with path.open("rb") as file:
        data = file.read(min(path.stat().st_size, MAX_FILE) + 1)
    if b"\0" in data[:8000]:
        raise FileError(path, "is binary, or UTF-16. Text must be UTF-8.")
    return data


def contents(path: Path) -> bytes:
    data = start_of(path)
    if len(data) > MAX_FILE:
        raise FileError(path, "is over 10 MB, which is too large to change")
    return data


def read_lines(path: Path) -> tuple[list[str], str]:
    """The lines, ended by LF, and a warning if they are not the whole truth."""
    data = start_of(path)
    text = data.decode("utf-8-sig", "replace")
    warning = ""
    if len(data) > MAX_FILE:
        warning = "\n[The file is larger: only its first 10 MB can be read.]"
    elif text.count("\ufffd") > data.count("\ufffd".encode()):
        warning = "\n[\ufffd stands for bytes that are not UTF-8.]"
    return lines_of(text, newline=None), warning


def check_writable(path: Path) -> None:
    """Renaming over a read-only file would succeed, so this is asked beforehand."""
    check_spelling(path)
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise FileError(path, "is read-only. Only the user can change that")
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise FileError(folder, "is not a folder that can be written to")


def write_atomically(path: Path, data: bytes) -> None:
    """Write beside the file, then rename over it. Its mode and owner stay."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".pinocchio-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                old = path.stat()
                if sys.platform != "win32":
                    with contextlib.suppress(PermissionError):
                        os.chown(temporary, old.st_uid, old.st_gid)
                temporary.chmod(old.st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def create_private(path: Path) -> BinaryIO:
    """A new file to write, which only its owner can read."""
    try:
        return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))
    except FileExistsError:
        raise UsageError(
            f"{path} exists, and is never replaced. Name another."
        ) from None
    except OSError as error:
        raise UsageError(f"Cannot create {path}: {error.strerror}.") from None


def open_private(path: Path) -> BinaryIO:
    """Open to read and to append. If the file is new, only its owner can read it."""
    return open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600))
