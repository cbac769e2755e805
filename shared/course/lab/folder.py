"""A learner's folder for one lab: which one is meant, how far it has got, and how to
change it without losing anything."""

import ast
import hashlib
import io
import itertools
import os
import re
import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from shared import __version__
from shared.course.changes import Change, changes, sources
from shared.course.grading.uploads import is_clutter
from shared.course.lab.catalogue import (
    RELEASE,
    Files,
    Lab,
    all_labs,
    work_folder,
    write_files,
)
from shared.course.lab.own import KEPT, OwnLab, is_own_lab, load
from shared.errors import UsageError
from shared.files.disk import expand_home, write_atomically

DONE = ("solved", "applied")
LISTED = "`pinocchio lab` lists them."


@dataclass
class Folder:
    lab: Lab
    path: Path

    def __post_init__(self) -> None:
        self.as_set = self.lab  # on its own stage, whatever the folder now holds
        if os.path.isfile(self.path / "agent.py"):
            self.lab = self.lab.as_worked_on((self.path / "agent.py").read_bytes())

    def __str__(self) -> str:
        try:
            return os.path.relpath(self.path)
        except ValueError:  # on another drive
            return str(self.path)

    def command(self, action: str) -> str:
        """What to type, from here, to do that to this very folder."""
        usual = self.path == work_folder() / self.lab.name
        if usual and not is_ambiguous(self.lab.name):
            return f"pinocchio lab {action} {self.lab.name}"
        path = Path(str(self)).as_posix()
        path = path if "/" in path or path[0] == "." else f"./{path}"
        return f"pinocchio lab {action} {shlex.quote(path)}"

    def started(self) -> Path:
        if not self.path.is_dir():
            raise UsageError(f"Start it first: pinocchio lab start {self.lab.address}")
        return self.path.resolve()

    def mark(self, name: str) -> bytes:
        """What one of our own small files holds, such as .solved."""
        path = self.path / name
        return path.read_bytes() if path.is_file() else b""

    def set_mark(self, name: str, data: bytes) -> None:
        (self.path / name).unlink(missing_ok=True)  # It may be a link.
        if data:
            (self.path / name).write_bytes(data)

    def fingerprint(self) -> bytes:
        return hashlib.sha256(repr(sources(self.path)).encode()).digest()

    def code_print(self) -> bytes:
        """A fingerprint that comments and layout do not change."""
        files = sources(self.path).values()
        try:
            code = [ast.unparse(ast.parse(data)) for data in files]
        except (SyntaxError, ValueError):
            return b"unreadable"
        return hashlib.sha256(repr(code).encode()).digest()

    def state(self) -> str:
        if not self.path.is_dir():
            return "-"
        if (applied := self.mark(".applied")) and applied == self.code_print():
            return "applied"
        return "solved" if self.mark(".solved") == self.fingerprint() else "started"

    def differences(self) -> list[Change]:
        """From the learner's code to our solution."""
        with tempfile.TemporaryDirectory() as ours:
            write_files(Path(ours), self.lab.solution())
            return changes(self.started(), Path(ours))

    def begin(self, files: Files) -> None:
        brief = f"# {self.lab.name}: {self.lab.title}\n\n{self.lab.brief}"
        brief += f"\n{RELEASE} {__version__}.\n"
        write_files(self.path, files | {"LAB.md": brief})
        # Python could take a file that was replaced within the second for the old one.
        shutil.rmtree(self.path / "__pycache__", ignore_errors=True)
        self.keep_handout()

    def keep_handout(self) -> None:
        """With a copy of a lecturer's lab in it, the folder needs nothing else."""
        if isinstance(self.lab, OwnLab):
            self.lab.copy(self.path / KEPT)

    def pack(self) -> Path:
        """A zip beside the folder, without what Python or an editor left in it."""
        folder, target = self.started(), Path(f"{self.path}.zip")
        data = io.BytesIO()
        with ZipFile(data, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in sorted(filter(Path.is_file, folder.rglob("*"))):
                name = path.relative_to(folder)
                if not any(map(is_clutter, name.parts)):
                    archive.write(path, self.lab.name / name)
        write_atomically(target, data.getvalue())
        return target

    def keep_copy(self) -> "Folder":
        """A link stays a link in the copy, and what it leads to is never changed."""
        names = (f"{self.path}.attempt-{number}" for number in itertools.count(1))
        copy = Path(next(name for name in names if not os.path.lexists(name)))
        if self.path.is_symlink():
            self.path.rename(copy)
            shutil.copytree(copy, self.path, symlinks=True)
        else:
            shutil.copytree(self.path, copy, symlinks=True)
        return Folder(self.lab, copy)


def usual_folders() -> list[Folder]:
    work = work_folder()
    ours = [Folder(lab, work / name) for name, lab in all_labs().items()]
    own = [at(kept.parent) for kept in sorted(work.glob(f"*/{KEPT}"))]
    return ours + [f for f in own if f and f.path.name == f.lab.name]


def find(word: str | None) -> Folder:
    """The folder that a lab's name or a path means. With neither, the one we are in."""
    here = Path.cwd()
    around = next(filter(None, map(at, [here, *here.parents])), None)
    if word is None:
        if around is None:
            raise UsageError(f"Name a lab, or go into its folder. {LISTED}")
        return around
    if lab := all_labs().get(word.lower().rstrip("/\\")):
        usual = Folder(lab, work_folder() / lab.name)
        if is_ambiguous(lab.name):
            raise UsageError(f"That could mean ./{lab.name} or {usual}. Type its path.")
        nearby = at(here / lab.name) or around
        if nearby and nearby.lab.name == lab.name and not usual.path.exists():
            return nearby
        return usual
    path = here / expand_home(word)
    # If the folder is itself a link, we need to know that before we write in it.
    path = path.resolve() if path.name == ".." else path.parent.resolve() / path.name
    is_bare = Path(word).name == word
    if is_own_lab(path):
        lab = load(path)
        return Folder(lab, work_folder() / lab.name)
    if found := at(path) or (at(work_folder() / word) if is_bare else None):
        return found
    if path.exists():
        raise UsageError(f"{word} is not a lab's folder: no LAB.md in it names a lab.")
    if is_bare:
        raise UsageError(f"There is no lab '{word}'. {LISTED}")
    raise UsageError(f"There is no folder {word}.")


def at(path: Path) -> Folder | None:
    """A folder's brief says which lab it is, whatever the folder is called."""
    if is_own_lab(path / KEPT):
        return Folder(load(path / KEPT), path)
    name = path.name if os.path.isfile(path / "agent.py") else ""
    if os.path.isfile(path / "LAB.md"):
        named = named_in((path / "LAB.md").read_bytes())
        name = named if named in all_labs() else name
    return Folder(all_labs()[name], path) if name in all_labs() else None


def named_in(brief: bytes) -> str:
    found = re.search(rb"(?m)^\W*([a-z][\w-]+):", brief)
    return found[1].decode() if found else ""


def is_ambiguous(name: str) -> bool:
    near, usual = Path.cwd() / name, work_folder() / name
    return bool(at(near)) and usual.exists() and not usual.samefile(near)
