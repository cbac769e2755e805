"""The four file tools. Each function plans its work and returns it as an Action.
Below them are the descriptions and schemas that the model reads."""

import os
from pathlib import Path

from shared.files.diffs import Diff
from shared.files.disk import check_spelling, check_writable, read_lines
from shared.files.encoded import without_encoded
from shared.files.excerpts import page, why_no_match
from shared.files.textfile import TextFile, with_lf

from .results import MAX_RESULT
from .tools import Action, Tool

TEXT = {"type": "string"}
FOLDER = {"type": "string", "default": "."}
OFFSET = {"type": "integer", "minimum": 1, "default": 1}
LIMIT = {"type": "integer", "minimum": 1, "default": 2000}
OLD = {"type": "string", "description": "Text copied from the file"}
NEW = {"type": "string", "description": "What takes its place"}
UNCHANGED = "Nothing changed: it had that text already, and line ends are kept."


def list_dir(path: Path, offset: int) -> Action:
    """One name to a line, with a slash after each folder."""

    def run() -> str:
        check_spelling(path)  # A no-break space looks like a space.
        names = [p.name + ("/\n" if os.path.isdir(p) else "\n") for p in path.iterdir()]
        return page(sorted(names), offset, len(names), MAX_RESULT)

    return Action(run)


def read_file(path: Path, offset: int, limit: int) -> Action:
    """As many whole lines as fit in a result. Nothing is opened until it is run."""

    def run() -> str:
        lines, warning = read_lines(path)
        return page(without_encoded(lines), offset, limit, MAX_RESULT) + warning

    return Action(run)


def write_file(path: Path, content: str) -> Action:
    """Make a file, or replace all of one."""
    file = TextFile(path, may_be_new=True)
    return change(file, file.rewritten(content), f"Wrote {path.name}.")


def edit_file(path: Path, old: str, new: str) -> Action:
    """Models copy text well and count lines badly, so this takes no line numbers."""
    file, old = TextFile(path), with_lf(old)
    start, last = file.text.find(old), file.text.rfind(old)
    if not old or start < 0 or start != last:  # With two matches, we would be guessing.
        raise ValueError(why_no_match(file.text, old, new))
    after = file.replaced(start, start + len(old), new)
    return change(file, after, f"Edited {path.name}.")


def change(file: TextFile, after: bytes, report: str) -> Action:
    """What is written must be what the preview showed, however much later it runs."""
    check_writable(file.path)

    def run() -> str:
        if TextFile(file.path, may_be_new=True).data != file.data:
            raise ValueError("the file has changed since this was planned. Read it.")
        file.save(after)
        return report if after != file.data else f"{report} {UNCHANGED}"

    return Action(run, Diff(file.data, after))


# A description is an instruction to the model, and all that it knows of the tool.
FILE_TOOLS = [
    Tool(
        "list_dir",
        "List a folder.",
        {"type": "object", "properties": {"path": FOLDER, "offset": OFFSET}},
        list_dir,
    ),
    Tool(
        "read_file",
        "Read a text file. For part of a long one, give `offset` and `limit` in lines.",
        {
            "type": "object",
            "properties": {"path": TEXT, "offset": OFFSET, "limit": LIMIT},
            "required": ["path"],
        },
        read_file,
    ),
    Tool(
        "write_file",
        "Create a file, or replace all that one holds.",
        {
            "type": "object",
            "properties": {"path": TEXT, "content": TEXT},
            "required": ["path", "content"],
        },
        write_file,
    ),
    Tool(
        "edit_file",
        "Change part of a file: `old` must match exactly once, and becomes `new`.",
        {
            "type": "object",
            "properties": {"path": TEXT, "old": OLD, "new": NEW},
            "required": ["path", "old", "new"],
        },
        edit_file,
    ),
]
