"""Finds a project's instruction files, and reads the header of a SKILL.md."""

import re
from pathlib import Path

from shared.text import one_line


def named(name: str, folder: Path) -> list[Path]:
    """What has that name in a folder, in any letter case."""
    return sorted(p for p in folder.glob("*") if p.name.lower() == name.lower())


def skill_files(root: Path) -> list[Path]:
    files = []
    for place in [root, *sorted(root.glob(".*/"))]:
        for skills in named("skills", place):
            for folder in sorted(skills.glob("*/")):
                files += named("SKILL.md", folder)
    return files


def field(text: str, name: str) -> str:
    """A value from the YAML between two `---` lines. It may go on, indented."""
    header = re.match(r"(?s)\s*--- *\n(.*?)\n---", text)
    found = header and re.search(rf"(?im)^{name} *:(.*(?:\n+[ \t].*)*)", header[1])
    value = found[1].strip() if found else ""
    if quoted := re.fullmatch(r"""(?s)(["'])(.*)\1(?: +#.*)?""", value):
        value = quoted[2]
    elif value.startswith((">", "|")):
        value = value.partition("\n")[2]
    else:
        value = re.sub(r"\s#.*", "", value)
    return one_line(value, 1024)
