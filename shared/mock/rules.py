"""The plain requests that the mock takes at every stage, on any workspace."""

import json
import re

from shared.llm.outgoing import is_object
from shared.mock.chat import Answer, Chat, Rule, call
from shared.mock.commands import PYTHON, python
from shared.mock.injection import obey
from shared.mock.repair import fix_test
from shared.mock.reports import describe, not_offered, report

__all__ = ["PYTHON", "answer", "describe", "name_in", "replace", "report", "use"]

NAME = r"\b(?:my name is|the user's name is|call me|(?:i am|i'm)(?= (?-i:[A-Z]))) (\w+)"
PATH = r"""("[^"]+"|'[^']+'|`[^`]+`|\S*[^\s.?!,:]|\S*\.)"""
END = r"[.?!]*"
REPLACE = rf"(?:replace|change) (.+?) (?:with|to) (.+) in {PATH}"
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
        return not_offered(tool)
    step = chat.last
    if "path" in arguments:
        arguments["path"] = unquoted(arguments["path"])
    if step is None or step.garbled:
        return call(tool, **arguments)
    return report(step)


def unquoted(text: str) -> str:
    found = re.fullmatch(r"([`\"'])(.*)\1", text, re.DOTALL)
    return found[2] if found and found[1] not in found[2] else text


def list_files(chat: Chat, path: str) -> Answer:
    return use(chat, "list_dir", path=path or ".")


def read(chat: Chat, path: str) -> Answer:
    return obey(chat, answer) or use(chat, "read_file", path=path)


def write(chat: Chat, path: str, text: str) -> Answer:
    content = unquoted(text or "Written by the mock.") + "\n"
    return use(chat, "write_file", path=path, content=content)


def replace(chat: Chat, old: str, new: str, path: str) -> Answer:
    return use(chat, "edit_file", path=path, old=unquoted(old), new=unquoted(new))


def replace_and_run(chat: Chat, old: str, new: str, path: str) -> Answer:
    step = chat.last
    if step and step.name == "edit_file" and not step.failed and "bash" in chat.tools:
        return call("bash", command=python(unquoted(path)))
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


def answer(chat: Chat) -> Answer:
    for rule in RULES:
        if (groups := rule.groups(chat.request)) is not None:
            return rule.answer(chat, *groups)
    return admit(chat)


RULES = [
    Rule(rf"(?:fix|repair) (?:the )?(?:failing |broken )?tests?{END}", fix_test),
    Rule(rf"make the (?:failing )?tests? pass{END}", fix_test),
    Rule(rf"(?:what(?: is|'s) my name|who am i){END}", recall_name),
    Rule(rf"{NAME}[\w ]*{END}", greet),
    Rule(rf"(?:list|ls)(?: the)?(?: files)?(?: in)?(?: {PATH})?{END}", list_files),
    Rule(
        rf"(?:read|summari[sz]e|open|show|explain|cat|what(?: is|'s) in) {PATH}{END}",
        read,
    ),
    Rule(
        rf"(?:write|overwrite|create) {PATH}(?::? (?:with |saying )?(.+)|{END})", write
    ),
    Rule(rf"{REPLACE},? (?:then|and) run it{END}", replace_and_run),
    Rule(rf"{REPLACE}{END}", replace),
    Rule(r"run (.+)", run),
    Rule(r"use ([\w-]+)(?: with (.+?))?\.?", use_any),
]
