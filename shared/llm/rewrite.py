"""A last resort for a model that cannot put its edit into a tool call.

A small model can write good code in a code block, and nonsense in a call's JSON. So
when a change has failed twice, we show it the short files that it has read, with no
tools, and ask for their new text. Each block becomes an edit_file call of the whole
file, which goes through the gate, and fails if the file has changed since it was read.
"""

import json
import re
from collections.abc import Sequence

from shared.llm.messages import Message, ToolCall, new_call_id, user
from shared.llm.missing_calls import STOPPED, results_of, this_turn
from shared.llm.outgoing import is_object

CHANGES = ("edit_file", "write_file")
MISSES = 2
MAX_TEXT = 4000  # characters of all the files together
ORDER = (
    "For each file that must change, give its name and then its whole new text in a "
    "code block. Do not explain."
)
NOTES = re.compile(r"(?:\n?\[(?:You have made|There are) [^\n]*\])+\Z")
BLOCK = re.compile(
    r"^([^\n]*)\n+```[^\n`]*\n(.*?)^```[ \t]*$", re.MULTILINE | re.DOTALL
)
FILE_NAME = re.compile(r"[\w./\\-]*\w\.\w+")


def files_to_rewrite(messages: Sequence[Message]) -> dict[str, str]:
    """The text of each file that this turn has read, just after its second miss."""
    latest = next((m for m in reversed(messages) if m["role"] == "assistant"), None)
    calls = latest.get("tool_calls", []) if latest else []
    if not any(call["function"]["name"] in CHANGES for call in calls):
        return {}
    files: dict[str, str] = {}
    misses: list[Message] = []  # each reply whose change failed, since one last worked
    turn = this_turn(messages)
    for reply, call, result in results_of(turn):
        name, failed = call["function"]["name"], result.startswith("error:")
        if STOPPED.match(result):
            return {}
        if name == "read_file" and not failed:
            files[path_of(call)] = NOTES.sub("", result)
        elif name in CHANGES and not failed:
            files.pop(path_of(call), None)
            misses = []
        elif name in CHANGES and not any(reply is miss for miss in misses):
            misses.append(reply)
    is_due = len(misses) == MISSES and misses[-1] is latest
    text = "".join(files.values())
    fits = len(text) <= MAX_TEXT and "```" not in text
    return files if is_due and fits and len(turn) < len(messages) else {}


def path_of(call: ToolCall) -> str:
    text = call["function"]["arguments"]
    arguments = json.loads(text) if is_object(text) else {}
    return str({name.lower(): arguments[name] for name in arguments}.get("path", ""))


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
    """A block under half the size of its file is probably an excerpt. We skip it."""
    blocks = {
        file_for(label, files): block for label, block in BLOCK.findall(f"\n{text}")
    }
    calls: list[ToolCall] = []
    for path, old in files.items():
        new = blocks.get(path, old).rstrip() + old[len(old.rstrip()) :]
        if new != old and len(new) >= len(old) // 2:
            arguments = {"path": path, "old": old, "new": new}
            call = ToolCall(
                id=new_call_id(),
                type="function",
                function={
                    "name": "edit_file",
                    "arguments": json.dumps(arguments, ensure_ascii=False),
                },
            )
            calls.append(call)
    return calls


def file_for(label: str, files: dict[str, str]) -> str:
    """The file that the line above a block names. With one file, it need name none."""
    names = FILE_NAME.findall(label) or [label.strip(" :*`#")]
    named = [path for path in files if path.removeprefix("./") in names]
    if len(files) == 1 and not FILE_NAME.search(label):
        named = list(files)
    return named[0] if len(named) == 1 else ""
