"""The four file tools. Each function plans its work and returns it as an Action.
Below them are a guard on write_file, and the descriptions that the model reads."""

import os
from pathlib import Path

from shared.files.diffs import Diff
from shared.files.disk import check_writable, read_lines
from shared.files.encoded import without_encoded
from shared.files.excerpts import page, why_no_match, with_page
from shared.files.names import check_exists
from shared.files.textfile import TextFile, with_lf
from shared.llm import Message

from .results import MAX_RESULT, successes
from .tools import Action, Request, Tool, Toolbox

TEXT = {"type": "string"}
FOLDER = {"type": "string", "default": "."}
OFFSET = {"type": "integer", "minimum": 1, "default": 1}
LIMIT = {"type": "integer", "minimum": 1, "default": 2000}
OLD = {"type": "string", "description": "Text copied from the file"}
NEW = {"type": "string", "description": "What takes its place"}
UNCHANGED = "Nothing changed: it had that text already, and line ends are kept."
UNSEEN = (
    "the file has changed, or has text that you have not read, and this would wipe "
    "that out. Read all of it again before you write it, or use edit_file."
)


def list_dir(path: Path, offset: int) -> Action:
    """One name to a line, with a slash after each folder."""

    def run() -> str:
        check_exists(path)  # Its error offers the nearest name.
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


def check_seen(
    request: Request, history: list[Message], tools: Toolbox, began: float
) -> None:
    """A write made from an old read would wipe out what the user has typed since.
    An edit needs no such check, because it keeps all that it does not quote."""
    if request.tool.plan is not write_file:
        return
    path = request.arguments["path"]
    text = TextFile(path, may_be_new=True).text
    if not text:  # There is nothing to lose.
        return
    copy = models_copy(path, history, tools)
    if copy is None:  # It may have seen the file in another way, such as with `cat`.
        if max(path.stat().st_mtime, path.stat().st_ctime) > began:
            raise ValueError(UNSEEN)
    elif copy != text:
        raise ValueError(UNSEEN)


def models_copy(path: Path, history: list[Message], tools: Toolbox) -> str | None:
    """What the model believes that a file holds, worked out from its own calls."""
    replies = [message for message in history if message["role"] == "assistant"]
    # The model wrote its latest reply before it had seen what that reply reads.
    latest = replies[-1].get("tool_calls", []) if replies else []
    copy = None
    for call, result in successes(history):
        name, given = call["function"]["name"], tools.arguments_of(call)
        if given.get("path") != path:
            continue
        if name == "read_file" and call not in latest:
            copy = with_page(copy or "", given.get("offset", 1), result)
        elif name == "write_file":
            copy = with_lf(given["content"]).removeprefix("\ufeff")
        elif name == "edit_file" and copy is not None:
            copy = copy.replace(with_lf(given["old"]), with_lf(given["new"]), 1)
    return copy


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
