"""The second request: a file and a wish go in, with no tools, and text comes out."""

import re
from difflib import SequenceMatcher

from shared.llm.messages import user

from ...agent import Agent
from ...view import view
from .omissions import left_out

MAX_FOUND = 2000  # characters of this turn's tool results
ORDER = "Give the whole new text of {name} in one code block. Do not explain."
BLOCK = re.compile(r"^(```+)[^\n`]*\n(.*?)^\1[ \t]*$", re.MULTILINE | re.DOTALL)
SPACES = re.compile(r"^ +(?=\S)", re.MULTILINE)


def new_text(agent: Agent, name: str, old: str, instruction: str) -> str:
    """A small model's instruction often quotes code that does not exist, so the
    user's own words come after it, where they count for more."""
    request, found = this_turn(agent, old)
    parts = [
        f"For reference:\n{fenced(found)}" if found else "",
        f"{name}:\n{fenced(old)}" if old else f"{name} is a new file.",
        f"A suggestion, which may be wrong: {instruction}",
        f"The request: {request}",
        ORDER.format(name=name),
    ]
    agent.ui.notice(f"Asking the model for the new text of {name}, with no tools.")
    message = user("\n\n".join(part for part in parts if part))
    reply = agent.model.complete([message], agent.ui, quiet=True)
    if reply.get("cut_short"):
        raise ValueError("the new text was cut short, so nothing was changed.")
    new = text_in(reply["content"], old)
    if new == old:
        raise ValueError(
            f"{name} stayed the same. Is it another file that must change?"
        )
    if line := left_out(old, new, request):
        raise ValueError(
            f"the new text left out `{line}`, so nothing was changed. If that is to "
            'go, the user must say "remove" or "replace", and then a word of it.'
        )
    return new


def this_turn(agent: Agent, old: str) -> tuple[str, str]:
    """What the user asked for, and what else the model's calls have found since."""
    request, found = "", ""
    for message in view(agent.messages):
        text = message["content"]
        if message["role"] == "user":
            request, found = text, ""
        elif message["role"] == "tool" and text != old and len(text) <= MAX_FOUND:
            found += "" if text.startswith("error:") else text.rstrip() + "\n"
    return request, found[-MAX_FOUND:]


def fenced(text: str) -> str:
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}\n{text.rstrip()}\n{fence}"


def text_in(reply: str, old: str) -> str:
    """The block that is most like the file, with the file's own kind of white space."""
    blocks = [block for _, block in BLOCK.findall(reply)]
    if not blocks:
        raise ValueError(
            "the new text was not in a code block, so nothing was changed."
        )
    new: str = max(blocks, key=lambda text: likeness(old, text))
    widths = [len(spaces) for spaces in SPACES.findall(new)]
    if (
        widths and "\n\t" in old and not SPACES.search(old)
    ):  # A Makefile needs its tabs.
        new = SPACES.sub(lambda spaces: "\t" * (len(spaces[0]) // min(widths)), new)
    return new.rstrip() + old[len(old.rstrip()) :] if old else new


def likeness(old: str, new: str) -> float:
    return SequenceMatcher(None, old.split(), new.split()).ratio()
