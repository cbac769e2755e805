"""Lists what a folder or a zip holds. Nothing is unpacked, and no link is followed."""

import contextlib
import io
import os
import re
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from shared.errors import Failure
from shared.text import one_line

MAX_BYTES = 200_000_000  # in one submission, unpacked
MAX_WORK = 50_000_000  # bytes, in the folder that is run
MAX_FILES = 20_000
MAX_ZIPS = 100
MAX_DEPTH = 3  # zips inside zips
TOO_MANY = f"It holds more than {MAX_FILES:,} files."
OUTSIDE = ".."
CLUTTER = {"__macosx", "__pycache__", "venv", "site-packages", "node_modules"}
CLUTTER |= {"thumbs.db", "desktop.ini"}
ENTRY_MARK = b"PK\1\2"  # begins each name in a zip's directory
UTF8_FLAG, ENCRYPTED_FLAG = 0x800, 0x1
NOT_ON_WINDOWS = re.compile(  # Such a name is a device, another file, or an error.
    r'(?i)[<>:"|?*\0-\x1f]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d) *([./]|$)'
)

Place = tuple[str, ...]


class Refused(Failure):
    """Why one submission cannot be graded."""


@dataclass
class Entry:
    place: Place
    size: int = 0
    modified: float = 0
    opener: Callable[[], IO[bytes]] | None = None  # None: a folder or a link
    is_link: bool = False

    @property
    def name(self) -> str:
        return self.place[-1]

    def has_suffix(self, *suffixes: str) -> bool:
        return bool(self.opener) and self.name.lower().endswith(suffixes)

    def read(self) -> bytes:
        """Never more than the size that it claims, whatever a zip really holds."""
        assert self.opener
        with reading(self.name), self.opener() as file:
            return file.read(self.size)


@contextlib.contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A damaged zip can raise nearly anything.
        raise Refused(f"{name} cannot be read: {error}.") from None


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER


def listing(path: Path) -> list[Entry]:
    """What a folder or a zip holds. Any other file holds nothing."""
    if path.suffix.lower() == ".zip" and path.is_file():
        with reading(path.name):
            return in_zip(ZipFile(path))
    return list(in_folder(path, ()))


def with_contents(path: Path) -> list[Entry]:
    """The file or folder itself, and then all that is below it."""
    top = (tidy(os.path.basename(os.path.abspath(path))),)
    return [on_disk(path.resolve(), top), *in_folder(path, top)]


def in_folder(folder: Path, place: Place) -> Iterator[Entry]:
    with contextlib.suppress(OSError, RecursionError):  # It then looks empty.
        for name in sorted(os.listdir(folder)):
            if not is_clutter(name):
                path, below = folder / name, (*place, tidy(name))
                yield on_disk(path, below)
                if path.is_dir() and not path.is_symlink():
                    yield from in_folder(path, below)


def on_disk(path: Path, place: Place) -> Entry:
    about = path.lstat()
    if not stat.S_ISREG(about.st_mode):
        return Entry(place, is_link=stat.S_ISLNK(about.st_mode))
    return Entry(place, about.st_size, about.st_mtime, lambda: path.open("rb"))


def in_zip(archive: ZipFile) -> list[Entry]:
    entries = []
    for info in archive.infolist():
        name = name_of(info).replace("\\", "/")  # as Windows PowerShell writes them
        place = tuple(part for part in name.split("/") if part not in ("", "."))
        if re.match(r"/|[A-Za-z]:", name):
            place = (OUTSIDE, *place)
        entry = Entry(place, is_link=stat.S_ISLNK(info.external_attr >> 16))
        if OUTSIDE not in place and name[-1:] != "/" and not entry.is_link:
            entry.size, entry.opener = info.file_size, partial(unzip, archive, info)
            entry.modified = time.mktime((*info.date_time, 0, 0, -1))
        if OUTSIDE in place or (place and not any(map(is_clutter, place))):
            entries.append(entry)
    return entries


def unzip(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    if info.flag_bits & ENCRYPTED_FLAG:
        raise ValueError("the zip has a password")
    # Python would unpack any amount of the other kinds in one go.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("the zip is not compressed in the usual way, with Deflate")
    return archive.open(info)


def name_of(info: ZipInfo) -> str:
    """macOS writes UTF-8 and does not say so. Python then reads it as cp437."""
    if not info.flag_bits & UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            return tidy(info.filename.encode("cp437").decode("utf-8"))
    return tidy(info.filename)


def tidy(name: str) -> str:
    """macOS stores a letter and its accent apart."""
    return unicodedata.normalize("NFC", name)


def with_zips_opened(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """One submission's entries, with each zip as a folder; and why any zip is not."""
    check_limits(entries)
    entries, waiting, problems = list(entries), entries, []
    for depth in range(MAX_DEPTH + 1):
        zips, waiting = [entry for entry in waiting if entry.has_suffix(".zip")], []
        for entry in zips:
            if depth == MAX_DEPTH:
                raise Refused(f"It has zips inside zips, more than {MAX_DEPTH} deep.")
            try:
                data = entry.read()
                if data.count(ENTRY_MARK) > 10 * MAX_FILES:  # Listing them is slow.
                    raise Refused(TOO_MANY)
                with reading(entry.name):
                    inside = in_zip(ZipFile(io.BytesIO(data)))
            except Refused as why:
                problems.append(str(why))
                continue
            inside = [replace(e, place=entry.place + e.place) for e in inside]
            entries, waiting = entries + inside, waiting + inside
            check_limits(entries)
    return entries, problems


def check_limits(entries: list[Entry]) -> None:
    if len(entries) > MAX_FILES:
        raise Refused(TOO_MANY)
    if sum(entry.has_suffix(".zip") for entry in entries) > MAX_ZIPS:
        raise Refused(f"It holds more than {MAX_ZIPS} zips.")
    if sum(entry.size for entry in entries) > MAX_BYTES:
        raise Refused(f"It holds more than {MAX_BYTES // 10**6} MB, unpacked.")
    for entry in entries:
        if OUTSIDE in entry.place:
            raise Refused(f"The path of {entry.name} leads out of its zip.")


def files_in(folder: Place, entries: list[Entry]) -> tuple[dict[str, bytes], list[str]]:
    """The files of the folder that is to be run, and a note of any that is left out."""
    inside = {}
    for entry in sorted(entries, key=lambda entry: entry.modified):
        if entry.place[: len(folder)] == folder and (entry.opener or entry.is_link):
            inside["/".join(entry.place[len(folder) :])] = entry
    inside.pop("", None)  # The folder may itself be a zip.
    kept, left_out = {}, []
    for name, entry in inside.items():
        if any(str(parent) in inside for parent in PurePosixPath(name).parents):
            continue  # It is in a zip, which is kept whole.
        if entry.is_link or (sys.platform == "win32" and NOT_ON_WINDOWS.search(name)):
            left_out.append(name)
        else:
            kept[name] = entry
    if sum(entry.size for entry in kept.values()) > MAX_WORK:
        raise Refused(f"Its files are over {MAX_WORK // 10**6} MB.")
    notes = [f"left out {one_line(', '.join(left_out), 200)}"] if left_out else []
    return {name: entry.read() for name, entry in kept.items()}, notes


def with_usual_name(
    entries: list[Entry], name: str, known: Container[str]
) -> list[Entry]:
    """A lone file, such as ada.py, is taken for the one that was asked for."""
    code = [entry for entry in entries if entry.has_suffix(Path(name).suffix)]
    if len(code) != 1 or code[0].name in known:
        return entries
    renamed = replace(code[0], place=(*code[0].place[:-1], name))
    return [renamed if entry is code[0] else entry for entry in entries]
