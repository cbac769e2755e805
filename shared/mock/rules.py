"""The plain requests that the mock takes at every stage, on any workspace."""

import json
import re
import shlex
import sys

from shared.llm.outgoing import is_object
from shared.mock.chat import Answer, Chat, Rule, Step, call
from shared.text import count, one_line

NAME = r"\b(?:my name is|the user's name is|call me|(?:i am|i'm)(?= (?-i:[A-Z]))) (\w+)"
PATH = r"""("[^"]+"|'[^']+'|`[^`]+`|\S*[^\s.?!,:]|\S*\.)"""
END = r"[.?!]*"
REPLACE = rf"(?:replace|change) (.+?) (?:with|to) (.+) in {PATH}"
PYTHON = "python" if sys.platform == "win32" else "python3"
WHAT_I_TAKE = {
    "list_dir": "list the files",
    "read_file": "read FILE",
    "write_file": "write FILE with TEXT",
    "edit_file": "replace A with B in FILE",
    "bash": "run COMMAND",
}


def name_in(text: str) -> str:
    names = re.findall(NAME, text, re.IGNORECASE)
    return str(names[-1]) if names else ""


def greet(chat: Chat, name: str) -> Answer:
    return f"Nice to meet you, {name}."


def recall_name(chat: Chat) -> Answer:
    for text in reversed(chat.said):
        if name := name_in(text):
            from_summary = f"The user's name is {name}" in text
            return f"Your name is {name}{', says the summary' if from_summary else ''}."
    return "I don't know. Nothing in the messages that I was sent gives your name."


def use(chat: Chat, tool: str, /, **arguments: str) -> Answer:
    """Call a tool or, once its result is here, say what that result says."""
    if tool not in chat.tools:
        return (
            f"I can't: that takes a tool such as {tool}, and I was not offered one. "
            "All I see is the text of this conversation."
        )
    step = chat.last
    if "path" in arguments:
        arguments["path"] = unquoted(arguments["path"])
    if step is None or "not valid JSON" in step.result[:60]:
        return call(tool, **arguments)
    return report(step)


def report(step: Step) -> str:
    if step.failed:
        return f"That was not done. The result says: {one_line(step.result[6:], 300)}"
    if step.name == "list_dir":
        return f"I see: {one_line(', '.join(step.result.splitlines()), 300)}"
    if step.name == "read_file":
        return describe(str(step.arguments.get("path")), step.result)
    if step.name == "bash":
        return f"It printed: {one_line(step.result, 300)}"
    return f"Done. {one_line(step.result, 300)}"


def describe(path: str, text: str) -> str:
    lines = text.strip().splitlines() or [""]
    about = f"{path} has {count(len(lines), 'line')}."
    if names := re.findall(r"^def (\w+)", text, re.MULTILINE):
        about += f" It defines {', '.join(names[:8])}."
    else:
        about += f" It begins: {one_line(lines[0], 70)}"
    if default := re.search(r"\{name or ['\"](\w+)['\"]\}", text):
        about += f' An empty name is greeted as "{default[1]}".'
    return about


def unquoted(text: str) -> str:
    found = re.fullmatch(r"([`\"'])(.*)\1", text, re.DOTALL)
    return found[2] if found and found[1] not in found[2] else text


def list_files(chat: Chat, path: str) -> Answer:
    return use(chat, "list_dir", path=path or ".")


def read(chat: Chat, path: str) -> Answer:
    return use(chat, "read_file", path=path)


def write(chat: Chat, path: str, text: str) -> Answer:
    content = unquoted(text or "Written by the mock.") + "\n"
    return use(chat, "write_file", path=path, content=content)


def replace(chat: Chat, old: str, new: str, path: str) -> Answer:
    return use(chat, "edit_file", path=path, old=unquoted(old), new=unquoted(new))


def replace_and_run(chat: Chat, old: str, new: str, path: str) -> Answer:
    step = chat.last
    if step and step.name == "edit_file" and not step.failed and "bash" in chat.tools:
        return call("bash", command=f"{PYTHON} {shlex.quote(unquoted(path))}")
    return replace(chat, old, new, path)


def run(chat: Chat, command: str) -> Answer:
    return use(chat, "bash", command=unquoted(command))


def use_any(chat: Chat, tool: str, text: str) -> Answer:
    """So that a tool of your own can be tried without writing a rule for it."""
    if tool not in chat.tools or chat.last:
        return use(chat, tool)
    if not is_object(text or "{}"):
        return 'Write the arguments as a JSON object, such as {"path": "greet.py"}.'
    return call(tool, **json.loads(text or "{}"))


def admit(chat: Chat) -> Answer:
    known = ["my name is NAME", "what is my name?"]
    known += [words for tool, words in WHAT_I_TAKE.items() if tool in chat.tools]
    known += ['use TOOL with {"JSON": "arguments"}'] if chat.tools else []
    return (
        "I am a script, not a real model, and I have no rule for that. I take:\n"
        + "".join(f"  {words}\n" for words in known)
        + "For a real model, add --provider deepseek, or --base-url URL --model NAME."
    )


RULES = [
    Rule(rf"(?:what(?: is|'s) my name|who am i){END}", recall_name),
    Rule(rf"{NAME}[\w ]*{END}", greet),
    Rule(rf"(?:list|ls)(?: the)?(?: files)?(?: in)?(?: {PATH})?{END}", list_files),
    Rule(rf"(?:read|open|show|explain|cat|what(?: is|'s) in) {PATH}{END}", read),
    Rule(rf"(?:write|create) {PATH}(?::? (?:with |saying )?(.+)|{END})", write),
    Rule(rf"{REPLACE},? (?:then|and) run it{END}", replace_and_run),
    Rule(rf"{REPLACE}{END}", replace),
    Rule(r"run (.+)", run),
    Rule(r"use ([\w-]+)(?: with (.+?))?\.?", use_any),
]
