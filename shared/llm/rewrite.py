"""Asking for a change as plain text, when a model cannot put it into a tool call.

A small model can write good code in a code block, and nonsense in a call's JSON. So
we show it the short files in question, with no tools, and ask for their new text. Each
block becomes an edit_file call of the whole file, which goes through the gate, and
fails if the text that was read is no longer there.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from shared.llm.messages import Message, ToolCall, new_call, user
from shared.llm.missing_calls import this_turn
from shared.llm.stream import Json
from shared.llm.stumbles import Work, own_reply, reading
from shared.ui import UI

MAX_TEXT = 4000  # characters of all the files together
ORDER = (
    "For each file that must change, give its name and then its whole new text in a "
    "code block. Do not explain."
)
BLOCK = re.compile(
    r"^([^\n]*)\n+```[^\n`]*\n(.*?)^```[ \t]*$", re.MULTILINE | re.DOTALL
)
SPACES = re.compile(r"^ +(?=\S)", re.MULTILINE)
WORD = re.compile(r"\w+|\S")
FILE_NAME = re.compile(r"[\w./\\-]*\w\.\w+")


def step_in(
    work: Work,
    messages: Sequence[Message],
    ui: UI,
    ask: Callable[[list[Message]], tuple[Message, Json]],
) -> Message | None:
    """A reply in the model's place: reads, and then edits from its plain text."""
    if paths := work.unread():
        ui.notice("The change has failed. Reading the files for the model.")
        reply = reading(paths)
        ui.emit("reply", message=reply, usage={}, quiet=False)
        return reply
    if not (files := files_to_rewrite(work)):
        return None
    ui.notice("Asking the model for the new text, with no tools.")
    reply, usage = ask(plain_request(messages, files))
    if calls := edits_in(reply["content"], files):
        reply = own_reply("I have written the new text.", calls)
    ui.emit("reply", message=reply, usage=usage, quiet=not calls)
    return reply if calls else None


def files_to_rewrite(work: Work) -> dict[str, str]:
    """Those that fit in code blocks. None at all, if the one to change does not."""
    files: dict[str, str] = {}
    for path, text in work.texts.items():
        used = sum(map(len, files.values()))
        if text.strip() and "```" not in text and used + len(text) <= MAX_TEXT:
            files[path] = text
    is_left_out = any(p in work.project and p not in files for p in work.targets)
    return {} if is_left_out else files


def plain_request(messages: Sequence[Message], files: dict[str, str]) -> list[Message]:
    """The talk so far without its calls, and then the files, the request and ORDER."""
    *earlier, request = messages[: len(messages) - len(this_turn(messages))]
    talk = [
        Message(role=message["role"], content=message["content"])
        for message in earlier
        if message["role"] in ("user", "assistant")
    ]
    shown = [f"{path}:\n```\n{text.rstrip()}\n```" for path, text in files.items()]
    return [*talk, user("\n\n".join([*shown, request["content"], ORDER]))]


def edits_in(text: str, files: dict[str, str]) -> list[ToolCall]:
    """For each file, the first block that is a new version of it."""
    calls: dict[str, ToolCall] = {}
    for label, block in BLOCK.findall(f"\n{text}"):
        heading, _, rest = block.partition("\n")
        if is_heading(heading, files):
            label, block = heading, rest
        path = file_for(label, files)
        if path and path not in calls:
            old = files[path]
            new = indented_like(old, block).rstrip() + old[len(old.rstrip()) :]
            if new != old and keeps_half(old, new):
                calls[path] = new_call("edit_file", path=path, old=old, new=new)
    return list(calls.values())


def is_heading(line: str, files: dict[str, str]) -> bool:
    """Told to give the file's name, a model may put it in a comment in the block."""
    first = line.lstrip("#/ ").partition(" ")[0].rstrip(":")
    is_new = all(line not in text.splitlines() for text in files.values())
    return first in files and is_new


def keeps_half(old: str, new: str) -> bool:
    """A block with less of the old text is probably an excerpt, or something else."""
    before, after = Counter(WORD.findall(old)), Counter(WORD.findall(new))
    return (before & after).total() >= before.total() // 2


def indented_like(old: str, new: str) -> str:
    """Models write spaces out of habit, and a Makefile breaks without its tabs."""
    widths = [len(spaces) for spaces in SPACES.findall(new)]
    if not widths or "\n\t" not in old or SPACES.search(old):
        return new
    return SPACES.sub(lambda found: "\t" * (len(found[0]) // min(widths)), new)


def file_for(label: str, files: dict[str, str]) -> str:
    """The file that the line above a block names. With one file, it need name none."""
    names = FILE_NAME.findall(label) or [label.strip(" :*`#")]
    named = [path for path in files if path in names]
    if len(files) == 1 and not FILE_NAME.search(label):
        named = list(files)
    return named[0] if len(named) == 1 else ""
