"""What in the workspace a command may not read or change. The gate's rules are about
names, and a mount needs a path that exists, so we put every name to the rules."""

import os
import re
import sys
from collections.abc import Callable
from fnmatch import translate
from pathlib import Path

from shared.cli.stages import ROOT, STAGES
from shared.commands import sandbox
from shared.errors import UsageError
from shared.files.globs import Place, folded, stopping_patterns
from shared.files.secrets import NAMES, starts_like_a_secret
from shared.rules import FILE_TOOLS
from shared.sessions.choosing import FOLDER

from ...agent import Agent
from ...permissions import Gate
from .aliases import Aliases

MAX_NAMES = 100_000
MAX_MOUNTS = 500  # bubblewrap reads the whole table of mounts again for each.
ANY_NAME = "\x01"  # If a rule stops this name in a folder, it stops them all.
GIT_FOLDERS = [{"HEAD", "objects", "refs"}, {"HEAD", "commondir"}]  # by any name
NARROW = "Name a smaller folder with --cwd"


class Survey:
    """`hidden` cannot be opened, and `frozen` cannot be changed. sweep.py needs the
    rest, and looks with `limited` off: a command must not escape it by sheer size."""

    def __init__(self, agent: Agent, limited: bool = True) -> None:
        self.gate, self.root, self.limited = agent.gate, agent.gate.root, limited
        self.may_be_stopped, self.aliases = quick_test(self.gate), Aliases(self.root)
        session = agent.session.path
        self.store = Path(os.path.realpath(self.root / FOLDER))
        self.hidden = {self.root / FOLDER, session, Path(f"{session}.lock")}
        self.frozen = {path for path in our_own_code() if self.root in path.parents}
        self.reserved: set[Path] = set()  # names that a command may not even create
        self.walk()
        self.hidden = self.aliases.added_to(self.hidden)
        frozen = self.aliases.added_to(self.frozen)
        self.frozen = set(filter(self.aliases.holds, frozen))
        self.absent = {path for path in self.frozen if not os.path.lexists(path)}
        self.frozen |= self.aliases.links.keys()
        guarded = self.hidden | self.frozen
        mounts = len(guarded | sandbox.folders_above(guarded, self.root))
        if limited and mounts > MAX_MOUNTS:
            raise UsageError(
                f"The sandbox would have to protect {mounts:,} paths, and its limit is "
                f"{MAX_MOUNTS}. {NARROW}, or deny whole folders and not their files."
            )

    def walk(self) -> None:
        """What is inside a hidden or a frozen folder is so already."""
        waiting, seen = [(str(self.root), False, False)], 0
        while waiting:
            folder, hidden, frozen = waiting.pop()
            hidden, frozen = self.mark(folder, True, hidden, frozen)
            entries = entries_in(folder)
            if entries is None:  # A command could unlock it, and we cannot see in.
                self.hidden.add(Path(folder))
                self.reserved.add(Path(folder))
                continue
            names = {entry.name for entry in entries}
            if not frozen and any(names >= signs for signs in GIT_FOLDERS):
                frozen = True
                self.frozen.add(Path(folder))
                self.reserved.add(Path(folder, "HEAD"))
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting.append((entry.path, hidden, frozen))
                    continue
                is_folder = entry.is_symlink() and os.path.isdir(entry)
                self.mark(entry.path, is_folder, hidden, frozen)
                if entry.is_file(follow_symlinks=False):
                    self.aliases.files.append(entry.path)
                elif not entry.is_symlink() and Path(entry).is_socket():
                    self.hidden.add(Path(entry))  # It leads to a program outside.
            if (seen := seen + len(entries)) > MAX_NAMES and self.limited:
                raise UsageError(
                    f"The sandbox looks for secrets among {MAX_NAMES:,} files and "
                    f"folders at most, and this workspace has more. {NARROW}."
                )

    def mark(
        self, path: str, is_folder: bool, hidden: bool, frozen: bool
    ) -> tuple[bool, bool]:
        """Whether it is hidden and frozen, given whether the folder above it is."""
        name = os.path.join(path, ANY_NAME) if is_folder else path
        hide, freeze = False, os.path.basename(path).lower() == ".git"
        if not (hidden and frozen) and self.may_be_stopped(name):
            place = Place(self.root, name)
            verdicts = {tool: self.gate.look_up(tool, place) for tool in FILE_TOOLS}
            hide = verdicts["read_file"] != "allow"
            hide |= is_folder and verdicts["list_dir"] == "deny"
            freeze |= "deny" in (verdicts["write_file"], verdicts["edit_file"])
        if hide and not hidden:
            self.hidden.add(Path(path))
        if freeze and not frozen:
            self.frozen.add(Path(path))
            self.reserved.add(Path(path))
        return hide or hidden, freeze or frozen


def our_own_code() -> list[Path]:
    """It runs outside the sandbox, and some of it has not been imported yet."""
    paths = [Path(sys.prefix), *sandbox.python_paths(), ROOT / "shared", STAGES[-1]]
    return [Path(os.path.realpath(path)) for path in paths]


def quick_test(gate: Gate) -> Callable[[str], bool]:
    """Whether the gate could stop a path. It is too slow to ask about each."""
    rules = [rule for rule in gate.rules if rule.verdict != "allow"]
    globs = [rule.glob for rule in rules if rule.covers(FILE_TOOLS)]
    patterns = [p for glob in globs for p in stopping_patterns(glob, gate.root)]
    inside = re.compile("|".join(map(translate, patterns)))
    whole = re.compile("|".join(translate(glob.lower()) for glob in globs))
    top = len(str(gate.root))
    return lambda path: bool(
        inside.match(f"{folded(path[top:])}/")
        or whole.match(path.lower())
        or NAMES.search(path[top + 1 :])
        or starts_like_a_secret(path)
    )


def entries_in(folder: str) -> list[os.DirEntry[str]] | None:
    try:
        os.stat(f"{folder}/.")  # To list a folder is not to be let into it.
        return list(os.scandir(folder))
    except FileNotFoundError:
        return []
    except OSError:
        return None
