"""What the model should know about this project: its standing orders, its skills,
and the files that you name with @. Each is only text, read through the gate."""

import os
import re
from pathlib import Path

from shared.errors import ErrorResult
from shared.files.excerpts import size_of
from shared.llm.messages import new_call
from shared.options import Options
from shared.rules import Rule

from ...agent import Agent
from ...tools import Action, Tool
from ...view import split
from .. import Extended, Sizes, Turn
from .skills import field, named, skill_files

# An @ that starts a word, so not the one in ada@example.com.
MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)]))')
BLOCK = re.compile(r'<file path="([^\n]*)">\n.*?\n</file>', re.DOTALL)
CUT = re.compile(r"(use offset=\d+\.\]|line cut here\]\n)(\n\[.*\])?\Z")
NAME = {"properties": {"name": {"type": "string"}}, "required": ["name"]}


def install(agent: Extended, options: Options) -> None:
    root = options.workspace
    for path in named("AGENTS.md", root):
        agent.prompt += "\n\n" + attach(agent, path.name)
    add_skills(agent, root)

    def wrap(turn: Turn) -> Turn:
        # An @ in a log that was piped to -p is not yours.
        return lambda text: turn(mentioned(agent, options.prompt or text) + text)

    agent.wrappers["project"] = wrap
    agent.itemisers.append(by_file)


def mentioned(agent: Extended, typed: str) -> str:
    files = ""
    for path in dict.fromkeys(a or b for a, b in MENTION.findall(typed)):
        # A word such as @dataclass is not a misspelled file.
        if re.search("[./]", path) or os.path.exists(agent.tools.workspace / path):
            # A request is never summarised, so it must leave room for the work.
            room = agent.context.budget // 2 - size_of(files) // 4
            if block := attach(agent, path, room):
                files += block + "\n\n"
    return files


def by_file(agent: Agent, sizes: Sizes) -> Sizes:
    """The same total, with each file on a line of its own."""
    summary, request, recent = split(agent.messages)
    texts = [("system prompt", agent.prompt), ("summary", summary)]
    texts += [("messages", request)] + [("messages", m["content"]) for m in recent]
    for part, text in texts:
        for block in BLOCK.finditer(text):
            name, size = f"file {block[1]}", size_of(block[0]) // 4
            sizes[part] -= size
            sizes[name] = sizes.get(name, 0) + size
    return sizes


def attach(agent: Extended, path: str, room: int | None = None) -> str:
    """A file, ready to be sent, or else nothing. The user is told which."""
    text = read(agent, path)
    if text is not None and room is not None and size_of(text) // 4 > room:
        agent.ui.notice(f"Left out {path}: files may fill half of --budget.")
        return ""
    return "" if text is None else announce(agent, path, text)


def announce(agent: Agent, label: str, text: str) -> str:
    quoted = text.replace("</file>", "</ file>")
    block = f'<file path="{label}">\n{quoted}\n</file>'
    part = "the start of " if CUT.search(text) else ""
    agent.ui.notice(f"Added {part}{label}: about {size_of(block) // 4:,} tokens.")
    return block


def read(agent: Extended, path: str) -> str | None:
    """As if the model had asked, so that the workspace and the rules both apply."""
    text = agent.run_for_user(new_call("read_file", path=path))
    if isinstance(text, ErrorResult):
        agent.ui.notice(f"Left out {path}: {text[7:].partition('. ')[0].rstrip('.')}.")
        return None
    return text


def add_skills(agent: Extended, root: Path) -> None:
    """The prompt gets a line for each. The rest is loaded if the model asks."""
    paths: dict[str, str] = {}
    for file in skill_files(root):
        path = file.relative_to(root).as_posix()
        if (text := read(agent, path)) is None:
            continue
        name = field(text, "name") or file.parent.name
        if name in paths:
            agent.ui.notice(f"Left out {path}: {paths[name]} has the same name.")
        elif not (about := field(text, "description")):
            agent.ui.notice(f"Left out {path}: it needs `description:` between ---s.")
        else:
            paths[name], line = path, f"Skill {name}: {about}"
            agent.prompt += "\n\n" + announce(agent, f"{path} (listed)", line)

    def skill(name: str) -> Action:
        if name not in paths:
            raise ValueError(f"there is no such skill. Use one of: {', '.join(paths)}")
        return Action(lambda: attach(agent, paths[name]) or "error: it was not loaded")

    if paths:
        about = "Load a skill's instructions, before a task that it describes."
        agent.tools.tools.append(Tool("skill", about, {"type": "object"} | NAME, skill))
        agent.gate.rules.append(Rule("allow", "skill"))  # Its read is judged anyway.
