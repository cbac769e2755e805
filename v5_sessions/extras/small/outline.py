"""A short list of the project's files, since a small model guesses at their names."""

import json
import os
from fnmatch import fnmatchcase
from pathlib import Path

from shared.options import Options
from shared.rules import parse_rules

MAX_LENGTH = 600  # characters
NOT_OPENED = {"node_modules", "venv", "build", "dist", "target", "vendor"}


def outline(options: Options) -> str:
    """Names near the top come first. A user who denies list_dir gets none sent."""
    for rule in parse_rules(options.deny, []):
        if fnmatchcase("list_dir", rule.tool):
            return ""
    root = options.workspace
    names = names_in(root, "")
    if not names:
        return "The project had no files when we began."
    while folders := [n for n in names if n.endswith("/") and can_open(root, n)]:
        folder = min(folders, key=lambda name: name.count("/"))
        inner = names_in(root, folder)
        wider = sorted([name for name in names if name != folder] + inner)
        if len(listed(wider)) > MAX_LENGTH:
            break
        names = wider
    shown = names[:100]
    while len(listed(shown)) > MAX_LENGTH:
        shown.pop()
    more = f" and {len(names) - len(shown):,} more" if shown != names else ""
    return f"When we began, the project's files were {listed(shown)}{more}."


def names_in(root: Path, folder: str) -> list[str]:
    try:
        with os.scandir(root / folder) as entries:
            names = [e.name + "/" * e.is_dir(follow_symlinks=False) for e in entries]
    except OSError:
        return []
    return sorted(folder + n for n in names if n[0] != "." and n != "__pycache__/")


def can_open(root: Path, folder: str) -> bool:
    return Path(folder).name not in NOT_OPENED and bool(names_in(root, folder))


def listed(names: list[str]) -> str:
    """As JSON, so that a name with a line break in it cannot pass for an order."""
    return json.dumps(names, ensure_ascii=False)
