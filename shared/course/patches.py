"""`pinocchio diff --patch`: the change from A to B, in the form that git applies."""

from codecs import BOM_UTF8
from pathlib import Path

from shared.course.changes import sources, text_file
from shared.files.diffs import unified


def patch(a: Path | None, b: Path) -> bytes:
    """To be applied inside the folder A, or beside the file A."""
    if a and a.is_file():
        before = text_file(a)
        old, new = {a.name: before}, {a.name: saved_like(before, text_file(b))}
    else:
        old, new = sources(a), sources(b)
    text = ""
    for name in new | old:
        sides = (
            side.get(name, b"").decode(errors="surrogateescape") for side in (old, new)
        )
        if diff := unified(*sides):
            text += f"--- a/{name}\n" if name in old else "--- /dev/null\n"
            text += f"+++ b/{name}\n" if name in new else "+++ /dev/null\n"
            text += diff
    return text.encode(errors="surrogateescape")


def saved_like(example: bytes, data: bytes) -> bytes:
    """`data` with the example's BOM and line ends, so that those are no change."""
    data = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    if example.count(b"\r\n") > example.count(b"\n") / 2:
        data = data.replace(b"\n", b"\r\n")
    return BOM_UTF8 + data if example.startswith(BOM_UTF8) else data
