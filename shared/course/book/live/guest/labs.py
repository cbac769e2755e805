"""A lab's folder: its starter, our solution beside it, and a zip to take away."""

import base64
from pathlib import Path
from typing import Any

from shared.course.book.live.guest.folders import Texts, fill, texts_in, zipped
from shared.course.lab.catalogue import all_labs
from shared.course.lab.folder import Folder
from shared.files.diffs import unified
from shared.ui.drawing import Row
from shared.ui.tool_calls import quoted


def folder_with(name: str, files: Texts) -> Folder:
    return Folder(all_labs()[name], fill(Path.home() / "work" / name, files))


def start(name: str, solved: bool) -> dict[str, Any]:
    """`applied` tells our solution from a learner's own, as in the terminal."""
    folder = folder_with(name, {})
    folder.begin(folder.lab.solution() if solved else folder.lab.starter())
    applied = folder.code_print().hex() if solved else ""
    return {"files": texts_in(folder.path), "applied": applied}


def compare(name: str, files: Texts) -> list[Row]:
    changes = folder_with(name, files).differences()
    return difference(
        {change.file: (change.before, change.after) for change in changes}
    )


def difference(versions: dict[str, tuple[str, str]]) -> list[Row]:
    """Each file has the learner's text, and then ours."""
    rows: list[Row] = []
    for file, (theirs, ours) in versions.items():
        if theirs != ours:
            lines = quoted(unified(theirs, ours))
            rows += [[(file, "bold")], *(row[1:] for row in lines), []]
    return rows or [[("Your code is the same as ours.", "")]]


def download(name: str, files: Texts, applied: str) -> str:
    inside = {f"{name}/{file}": text.encode() for file, text in files.items()}
    if applied:
        inside[f"{name}/.applied"] = bytes.fromhex(applied)
    return base64.b64encode(zipped(inside)).decode()
