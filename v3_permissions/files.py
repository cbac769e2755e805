"""The four file tools, and below them the schemas that describe them to the model.
Edits work on bytes, so whatever was not asked for stays exactly as it was."""

import re
from pathlib import Path

from shared.diffs import preview
from shared.disk import check_writable, contents, read_lines, write_atomically

from .tools import MAX_RESULT, Action, Tool

TEXT = {"type": "string"}
OFFSET = {"type": "integer", "minimum": 1, "default": 1}
LIMIT = {"type": "integer", "minimum": 1, "default": 2000}
LINE_END = rb"(?:\r\n|\r(?!\n)|(?<!\r)\n)"  # CRLF, or else a CR or an LF by itself


def list_dir(path: Path, offset: int) -> Action:
    names = [item.name + ("/" if item.is_dir() else "") for item in path.iterdir()]
    text = page([name + "\n" for name in sorted(names)], offset, len(names))
    return Action(lambda: text)


def read_file(path: Path, offset: int, limit: int) -> Action:
    lines, warning = read_lines(path)
    text = page(lines, offset, limit) + warning
    return Action(lambda: text)


def write_file(path: Path, content: str) -> Action:
    before = contents(path) if path.exists() else None
    return change(path, before, content.encode(), f"Wrote {path.name}.")


def edit_file(path: Path, old: str, new: str) -> Action:
    before = contents(path)
    return change(path, before, replace_once(before, old, new), f"Edited {path.name}.")


def replace_once(data: bytes, old: str, new: str) -> bytes:
    if not old:
        raise ValueError("`old` is empty. To make a file, use write_file.")
    if not new.isascii() and data != data.decode(errors="ignore").encode():
        raise ValueError("this file is not UTF-8, so `new` must be plain ASCII")
    # The model writes LF whatever the file uses, so any line end matches any other.
    old_lines = re.split(LINE_END, old.encode())
    pattern = re.compile(LINE_END.join(re.escape(line) for line in old_lines))
    match = pattern.search(data)
    if not match:
        raise ValueError(
            "`old` is not in the file. Read it, and copy the text exactly."
        )
    if pattern.search(data, match.start() + 1):
        raise ValueError("`old` matches more than once. Include the lines around it.")
    nearby = re.search(LINE_END, data[match.start() :]) or re.search(LINE_END, data)
    line_end = nearby[0] if nearby else b"\n"
    replacement = line_end.join(re.split(LINE_END, new.encode()))
    return data[: match.start()] + replacement + data[match.end() :]


def change(path: Path, before: bytes | None, after: bytes, report: str) -> Action:
    check_writable(path)

    def run() -> str:
        if before != (contents(path) if path.exists() else None):
            raise ValueError("the file has changed since this was planned. Read it.")
        write_atomically(path, after)
        return report

    return Action(run, preview(before, after))


def page(lines: list[str], offset: int, limit: int) -> str:
    """As many whole lines as fit in one result, and how to get the rest."""
    if offset > max(len(lines), 1):
        raise ValueError(f"there are only {len(lines)} lines")
    room = MAX_RESULT - 500  # The notes need some.
    text, number = "", offset
    for line in lines[offset - 1 : offset - 1 + limit]:
        if text and len(text) + len(line) > room:
            break
        text += line if len(line) <= room else f"{line[:room]} [line cut here]\n"
        number += 1
    if number <= len(lines):
        text += f"[There are {len(lines)} lines. For more, use offset={number}.]"
    return text


FILE_TOOLS = [
    Tool(
        "list_dir",
        "List a folder. All paths are relative to the workspace.",
        {
            "type": "object",
            "properties": {"path": {**TEXT, "default": "."}, "offset": OFFSET},
        },
        list_dir,
    ),
    Tool(
        "read_file",
        "Read a text file: `limit` lines, starting at line `offset`.",
        {
            "type": "object",
            "properties": {"path": TEXT, "offset": OFFSET, "limit": LIMIT},
            "required": ["path"],
        },
        read_file,
    ),
    Tool(
        "write_file",
        "Create a file and its folders, or replace all of a file.",
        {
            "type": "object",
            "properties": {"path": TEXT, "content": TEXT},
            "required": ["path", "content"],
        },
        write_file,
    ),
    Tool(
        "edit_file",
        "Replace `old` with `new`. Read the file first: `old` must match exactly once.",
        {
            "type": "object",
            "properties": {"path": TEXT, "old": TEXT, "new": TEXT},
            "required": ["path", "old", "new"],
        },
        edit_file,
    ),
]
