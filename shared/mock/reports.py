"""What the mock says about a result. It claims no more than the result does."""

import re

from shared.mock.chat import Chat, Step
from shared.text import count, one_line


def report(step: Step) -> str:
    if step.status:
        printed = one_line(step.output, 300) or "nothing"
        return f"It ended with exit status {step.status}, and printed: {printed}"
    if step.failed:
        return f"That was not done. The result says: {one_line(step.result[6:], 300)}"
    if step.name == "list_dir":
        return f"I see: {one_line(', '.join(step.output.splitlines()), 300)}"
    if step.name == "read_file":
        return describe(str(step.arguments.get("path")), step.output)
    if step.name == "bash":
        return f"It printed: {one_line(step.output, 300)}"
    return f"Done. {one_line(step.output, 300)}"


def describe(path: str, text: str) -> str:
    lines = text.strip().splitlines() or [""]
    paged = re.search(r"^\[There are (\d+) lines", text, re.MULTILINE)
    about = f"{path} has {count(int(paged[1]) if paged else len(lines), 'line')}."
    if names := re.findall(r"^def (\w+)", text, re.MULTILINE):
        about += f" It defines {', '.join(names[:8])}."
    else:
        about += f" It begins: {one_line(lines[0], 70)}"
    if default := re.search(r"\{name or ['\"](\w+)['\"]\}", text):
        about += f' An empty name is greeted as "{default[1]}".'
    return about


def not_offered(chat: Chat, tool: str) -> str:
    text = f"I can't: that takes a tool such as {tool}, and I was not offered one."
    return text if chat.tools else f"{text} All I see is the text of this conversation."
