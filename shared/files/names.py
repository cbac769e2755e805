"""Names that are nearly right. A model that is told only "does not exist" will often
write the same wrong name again, so we tell it which name is there."""

import heapq
import json
import os
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

from shared.errors import FileError

MAX_NAMES = 5000  # that one search looks at
NOT_OPENED = {"__pycache__", "node_modules", "venv"}
LOOKALIKES = str.maketrans(
    "\u2018\u2019\u02bc\u201c\u201d\u2010\u2013\u2014\u2212",
    "'''\"\"----",
    "\u00ad\u200b\u200e\u200f\u2060\ufe0f\ufeff",  # These cannot be seen at all.
)
# Chinese and Japanese have no spaces, and a model adds one beside a Latin word.
CJK = "[\u3040-\u30ff\u3400-\u9fff]"
ADDED_SPACE = f"(?<={CJK}) +| +(?={CJK})"  # Compiled here, it would slow each start.


class Missing(FileError):
    """Nothing has this name."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "does not exist.")

    def advice(self, workspace: Path, may_list: Callable[[str], bool]) -> str:
        for name in nearest(self.path, workspace):
            if may_list(name):
                return f" The nearest name is {json.dumps(name, ensure_ascii=False)}."
        return " Use list_dir to see what is there."


def check_exists(path: Path) -> None:
    check_spelling(path)
    if not path.exists():
        raise Missing(path)


def check_spelling(path: Path) -> None:
    """Refuse a missing name that only looks like one that is there, and offer that."""
    if os.path.lexists(path):
        return
    found = next(parent for parent in path.parents if os.path.lexists(parent))
    for part in path.relative_to(found).parts:
        twins = [p for p in found.glob("*") if as_seen(p.name) == as_seen(part)]
        found = min(twins, key=lambda twin: twin.name != part, default=found / part)
    if found != path:
        odd = [
            new for new, old in zip(found.parts, path.parts, strict=True) if new != old
        ]
        spelling = ", ".join(map(json.dumps, odd))
        raise FileError(
            path, f"does not exist, but looks like {found}. Write {spelling}."
        )


def as_seen(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).translate(LOOKALIKES)
    return re.sub(ADDED_SPACE, "", plain)


def nearest(path: Path, workspace: Path) -> list[str]:
    """The names most like this one, best first, from the top of the workspace."""
    if not path.is_relative_to(workspace):
        return []
    wanted = path.relative_to(workspace).as_posix()
    folder = next(parent for parent in path.parents if parent.is_dir())
    names: set[str] = set()
    for top in {folder, workspace}:  # Its own folder may lie past the limit.
        for found in islice(below(top), MAX_NAMES):
            if found.name[0] != "." or "/." in f"/{wanted}":
                names.add(found.relative_to(workspace).as_posix())

    def likeness(name: str, ratio: Callable[[SequenceMatcher[str]], float]) -> float:
        """The last part counts most, since a file is often in another folder."""
        ours, theirs = as_seen(wanted).casefold(), as_seen(name).casefold()
        last = SequenceMatcher(None, ours.split("/")[-1], theirs.split("/")[-1])
        return 2 * ratio(last) + ratio(SequenceMatcher(None, ours, theirs))

    likely = heapq.nlargest(
        50, sorted(names), lambda name: likeness(name, SequenceMatcher.quick_ratio)
    )
    return sorted(likely, key=lambda name: -likeness(name, SequenceMatcher.ratio))


def below(top: Path) -> Iterator[Path]:
    """What is in a folder, the shallowest first. No link is followed."""
    folders = deque([top])
    while folders:
        try:
            paths = sorted(folders.popleft().iterdir())
        except OSError:
            continue
        for path in paths:
            yield path
            is_skipped = path.name[0] == "." or path.name in NOT_OPENED
            if not is_skipped and os.path.isdir(path) and not os.path.islink(path):
                folders.append(path)
