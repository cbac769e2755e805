"""A mount protects one path, and links can give the same file several more."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from shared.commands.sandbox import outermost
from shared.files.globs import hops


@dataclass
class Aliases:
    root: Path
    files: list[str] = field(default_factory=list)  # all those in the workspace
    links: dict[Path, str] = field(default_factory=dict)  # each that we have followed

    def added_to(self, paths: set[Path]) -> set[Path]:
        """The paths, what their symbolic links lead to, and their hard links."""
        found, inodes, waiting = set(), set(), list(paths)
        while waiting:
            if (path := waiting.pop()) in found:
                continue
            found.add(path)
            for name in all_in(path) if self.holds(path) else [str(path)]:
                if os.path.islink(name):
                    target = Path(os.path.realpath(name))
                    # A venv's link to /usr/bin/python3 must not take that with it.
                    if name == str(path) or self.holds(target):
                        self.note_links(Path(name))
                        waiting.append(target)
                elif inode := shared_inode(name):
                    inodes.add(inode)
        if inodes:
            found |= {Path(file) for file in self.files if shared_inode(file) in inodes}
        inside = set(filter(self.holds, found))
        return set(outermost(inside)) | (found - inside)

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.root)

    def note_links(self, path: Path) -> None:
        """Each link on the way from `path`. With one gone, we would lose the trail."""
        for hop in hops(path):
            for step in filter(os.path.islink, [hop, *hop.parents]):
                link = Path(os.path.realpath(step.parent), step.name)
                if self.holds(link):
                    self.links[link] = os.readlink(link)


def all_in(path: Path) -> Iterator[str]:
    yield str(path)
    if not os.path.islink(path):
        for folder, folders, files in os.walk(path):
            yield from (os.path.join(folder, name) for name in folders + files)


def shared_inode(path: str) -> tuple[int, int] | None:
    """What identifies a file that has more than one name."""
    try:
        found = os.lstat(path)
    except OSError:
        return None
    is_shared = found.st_nlink > 1 and not os.path.isdir(path)
    return (found.st_dev, found.st_ino) if is_shared else None
