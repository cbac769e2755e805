"""Finds a project's instruction files, and reads the header of a SKILL.md."""

import re
import sys
from functools import cache
from pathlib import Path

from shared.text import clean, one_line

NO_YAML = (
    "! A skill's header has YAML that may be misread without PyYAML. "
    'In the clone, run: pip install -e ".[project]"'
)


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
    """A value from the YAML between two `---` lines."""
    found = re.match(r"(?s)\s*--- *\n(.*?)\n---", text)
    header = found[1] if found else ""
    try:
        value = from_yaml(header, name)
    except ValueError:  # Such as `description: Use when: ...`, which people do write.
        value = as_written(header, name)
    except ImportError:
        value = as_written(header, name)
        if "\\" in value or "''" in value:
            advise_once()
    return one_line(clean(value), 1024)


def from_yaml(header: str, name: str) -> str:
    import yaml  # optional, and slow to import

    try:  # This loader builds no objects, and leaves `no` and `1.10` as text.
        fields = yaml.load(header, yaml.BaseLoader)
        value = {key.lower(): fields[key] for key in fields}.get(name, "")
    except (yaml.YAMLError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not YAML with named fields") from error
    if not isinstance(value, str):
        raise ValueError("it is not text")
    return value


def as_written(header: str, name: str) -> str:
    """The text after `name:`, which may go on, indented. Escapes stay as they are."""
    found = re.search(rf"(?im)^{name} *:(.*(?:\n+[ \t].*)*)", header)
    value = found[1].strip() if found else ""
    if quoted := re.fullmatch(r"""(?s)(["'])(.*)\1(?: +#.*)?""", value):
        return quoted[2]
    if value.startswith((">", "|")):
        return value.partition("\n")[2]
    return re.sub(r"\s#.*", "", value)


@cache
def advise_once() -> None:
    print(NO_YAML, file=sys.stderr)
