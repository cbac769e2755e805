"""Finds a file by its path in the repository, in a clone or in an installed copy."""

from importlib import metadata
from pathlib import Path

from shared.cli import stages

IS_CLONE = stages.checkout_around(stages.ROOT) == stages.ROOT
AT_THE_TOP = ("README.md", "LICENSE")


def locate(name: str) -> Path:
    top, _, rest = name.partition("/")
    is_bundled = top in ("docs", "tests")
    return stages.bundled(top) / rest if is_bundled else stages.ROOT / name


def exists(name: str) -> bool:
    is_inside = not name.startswith((".", "/"))
    return name in AT_THE_TOP or (is_inside and locate(name).exists())


def text_of(name: str) -> str:
    if IS_CLONE or name not in AT_THE_TOP:
        return locate(name).read_text(encoding="utf-8-sig")
    package = metadata.distribution("pinocchio-tutorial")
    if name == "LICENSE":
        return package.read_text("licenses/LICENSE") or ""
    return (package.read_text("METADATA") or "").partition("\n\n")[2]


def matching(folder: str, pattern: str) -> list[str]:
    found = (path.relative_to(locate(folder)) for path in locate(folder).glob(pattern))
    return sorted(f"{folder}/{path.as_posix()}" for path in found)
