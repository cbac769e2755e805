"""The simple things that the mock does with tools. Each is a call or two."""

import json
import re
from pathlib import PurePath

from shared.llm.outgoing import is_object
from shared.mock.chat import Answer, Chat, call
from shared.mock.commands import python, quoted
from shared.mock.reports import not_offered, report
from shared.text import count

MAX_SHOWN = 40  # lines
WHICH_FILE = "Which file do you mean? Give me its name."


def use(chat: Chat, tool: str, /, **arguments: str) -> Answer:
    """Call a tool or, once its result is here, say what that result says."""
    step = chat.last
    return report(step) if step and not step.garbled else call(tool, **arguments)


def use_any(chat: Chat, tool: str, text: str) -> Answer:
    """So that a tool of your own can be tried without writing a rule for it."""
    if not is_object(text or "{}"):
        return 'Write the arguments as a JSON object, such as {"path": "greet.py"}.'
    return use(chat, tool, **json.loads(text or "{}"))


def latest_file(chat: Chat) -> str:
    """What "it" means: the file of the previous call, if that call had one."""
    earlier = chat.steps[: len(chat.steps) - len(chat.turn)]
    if earlier and earlier[-1].name.endswith("_file") and not earlier[-1].failed:
        return str(earlier[-1].arguments.get("path", ""))
    return ""


def list_files(chat: Chat, path: str) -> Answer:
    return use(chat, "list_dir", path=path)


def read(chat: Chat, path: str) -> Answer:
    path = path or latest_file(chat)
    return use(chat, "read_file", path=path) if path else WHICH_FILE


def show(chat: Chat, path: str) -> Answer:
    step = chat.last
    if not step or step.failed or step.name != "read_file":
        return read(chat, path)
    lines = step.output.splitlines()
    shown = "\n".join(f"    {line[:200]}".rstrip() for line in lines[:MAX_SHOWN])
    more = f"\n\nI left out {count(len(lines[MAX_SHOWN:]), 'line')}."
    return f"{report(step)}\n\n{shown}{more if lines[MAX_SHOWN:] else ''}"


def read_by_name(chat: Chat, words: str) -> Answer:
    """Find "the bug report" in the folder's listing, and read it."""
    step = chat.just("list_dir")
    if step is None or step.arguments.get("path"):
        return use(chat, "list_dir")
    wanted, names = set(parts_of(words)), step.output.splitlines()
    same = [name for name in names if set(parts_of(PurePath(name).stem)) == wanted]
    found = same or [name for name in names if wanted <= set(parts_of(name))]
    if len(found) != 1:
        return f"{WHICH_FILE} {report(step)}"
    return call("list_dir" if found[0].endswith("/") else "read_file", path=found[0])


def parts_of(name: str) -> list[str]:
    return [part.removesuffix("s") for part in re.findall(r"[^\W_]+", name.lower())]


def explore(chat: Chat) -> Answer:
    """List the folder, read the first Python file in the listing, and explain it."""
    if step := chat.just("list_dir"):
        for name in step.output.splitlines():
            if name.endswith(".py"):
                return call("read_file", path=name)
    return use(chat, "list_dir")


def create(chat: Chat, path: str, content: str) -> Answer:
    return use(chat, "write_file", path=path, content=content)


def touch(chat: Chat, path: str) -> Answer:
    """Make an empty file, but never empty a file that is there."""
    step = chat.last
    if step and step.name == "list_dir" and (step.is_missing or not step.failed):
        if PurePath(path).name.lower() in step.output.lower().splitlines():
            return f"{path} is there already, so I left it alone."
        if step.is_partial:
            return f"The folder is too large for me to tell whether {path} is there."
        return call("write_file", path=path, content="")
    return use(chat, "list_dir", path=PurePath(path).parent.as_posix())


def append(chat: Chat, path: str, line: str) -> Answer:
    """An edit of the file's last lines, so that the rest of it is never rewritten."""
    step = chat.last
    if step and step.name == "read_file" and (step.is_missing or step.is_empty):
        return call("write_file", path=path, content=f"{line}\n")
    if not (step := chat.just("read_file")):
        return use(chat, "read_file", path=path)
    if step.is_partial:
        return f"I could not read {path} to its end, so I left it alone."
    text, old = step.output, ""
    for last in reversed(text.splitlines(keepends=True)):
        old = last + old
        if text.find(old) == len(text) - len(old):
            break
    gap = "" if old.endswith("\n") else "\n"
    return edit(chat, path, old, f"{old}{gap}{line}\n")


def edit(chat: Chat, path: str, old: str, new: str) -> Answer:
    """An agent with no edit_file, such as a learner's, has the whole file rewritten."""
    if "edit_file" in chat.tools or "write_file" not in chat.tools:
        return call("edit_file", path=path, old=old, new=new)
    if not (step := chat.just("read_file")):
        return call("read_file", path=path)
    if step.is_partial or step.output.count(old) != 1:
        return f"I cannot see exactly one {old} in {path}, so I left it alone."
    return call("write_file", path=path, content=step.output.replace(old, new))


def replace(chat: Chat, old: str, new: str, path: str) -> Answer:
    if chat.last and not chat.last.garbled and not chat.just("read_file"):
        return report(chat.last)
    return edit(chat, path, old, new)


def replace_and_run(chat: Chat, old: str, new: str, path: str) -> Answer:
    if chat.just("edit_file") or chat.just("write_file"):
        if "bash" not in chat.tools:
            return f"I edited {path}. As for running it, {not_offered(chat, 'bash')}"
        return call("bash", command=python(path))
    return replace(chat, old, new, path)


def delete(chat: Chat, path: str) -> Answer:
    if (step := chat.just("bash")) and step.is_empty:
        return f"Deleted {path}."
    return run(chat, f"rm {quoted(path)}")


def run(chat: Chat, command: str) -> Answer:
    return use(chat, "bash", command=command)


def run_latest(chat: Chat) -> Answer:
    path = latest_file(chat)
    return run(chat, python(path)) if path.endswith(".py") else WHICH_FILE
