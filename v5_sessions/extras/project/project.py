"""What the model should know about this project: its standing orders, its skills,
and the files that you name with @. Each is only text, read through the gate."""

import json
import os
import re
from pathlib import Path

from shared.llm import ToolCall
from shared.options import Options

from ...agent import Agent
from ...compaction import split
from ...permissions import DENIED, REFUSED, Rule
from ...tools import Action, Tool
from .skills import field, named, skill_files

# An @ that starts a word, so not the one in ada@example.com.
MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)]))')
BLOCK = re.compile(r'<file path="([^\n]*)">\n.*?\n</file>', re.DOTALL)
CUT = re.compile(r"(use offset=\d+\.\]|line cut here\]\n)(\n\[.*\])?\Z")
NAME = {"properties": {"name": {"type": "string"}}, "required": ["name"]}


def install(agent: Agent, options: Options) -> None:
    turn, sizes, root = agent.turn, agent.sizes, options.workspace
    for path in named("AGENTS.md", root):
        agent.prompt += "\n\n" + attach(agent, path.name)
    add_skills(agent, root)

    def turn_with_files(text: str) -> None:
        files, typed = "", options.prompt or text  # An @ in a piped log is not yours.
        for path in dict.fromkeys(a or b for a, b in MENTION.findall(typed)):
            if not re.search("[./]", path) and not os.path.exists(root / path):
                continue  # a word such as @dataclass, and not a misspelt file
            # A request is never summarised, so it must leave room for the work.
            room = agent.context.budget // 2 - len(files) // 4
            if block := attach(agent, path, room):
                files += block + "\n\n"
        turn(files + text)

    def sizes_by_file() -> dict[str, int]:
        """The same total, with each file on a line of its own."""
        parts = sizes()
        _, request, recent = split(agent.messages)
        texts = [("system prompt", agent.prompt), ("summary", request)]
        for part, text in texts + [("messages", m["content"]) for m in recent]:
            for block in BLOCK.finditer(text):
                name, size = f"file {block[1]}", len(block[0]) // 4
                parts[part] -= size
                parts[name] = parts.get(name, 0) + size
        return parts

    agent.turn, agent.sizes = turn_with_files, sizes_by_file


def attach(agent: Agent, path: str, room: int | None = None) -> str:
    """A file, ready to be sent, or else nothing. The user is told which."""
    text = read(agent, path)
    if text is not None and room is not None and len(text) // 4 > room:
        agent.ui.notice(f"Left out {path}: files may fill half of --budget.")
        return ""
    return "" if text is None else announce(agent, path, text)


def announce(agent: Agent, label: str, text: str) -> str:
    quoted = text.replace("</file>", "</ file>")
    block = f'<file path="{label}">\n{quoted}\n</file>'
    part = "the start of " if CUT.search(text) else ""
    agent.ui.notice(f"Added {part}{label}: about {len(block) // 4:,} tokens.")
    return block


def read(agent: Agent, path: str) -> str | None:
    """As if the model had asked, so that the workspace and the rules both apply."""
    arguments = json.dumps({"path": path})
    call: ToolCall = {
        "id": "",
        "type": "function",
        "function": {"name": "read_file", "arguments": arguments},
    }
    plan = agent.tools.plan(call)
    if problem := agent.gate.refusal(plan, agent.ui) or plan.error:
        why = {DENIED: "a rule denies it.", REFUSED: "not approved."}.get(problem)
        agent.ui.notice(f"Left out {path}: {why or problem.removeprefix('error: ')}")
        return None
    return plan.run()


def add_skills(agent: Agent, root: Path) -> None:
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
