"""Tools from other programs, over the Model Context Protocol. Their schemas could
fill the window, so the model gets one tool with which to list, describe and call."""

import json
from collections.abc import Callable
from contextlib import ExitStack

from shared.mcp_servers import Remote, start_servers
from shared.options import Options
from shared.schema import Json
from shared.text import one_line

from ..agent import Agent
from ..permissions import Subject
from ..tools import Action, Tool

ABOUT = (
    "Use tools from these servers: {}. `list` names the tools (of one server, if "
    "`tool` is its name), `describe` gives a tool's schema, and `call` runs it."
)
PARAMETERS = {
    "type": "object",
    "properties": {
        "action": {"type": "string", "enum": ["list", "describe", "call"]},
        "tool": {"type": "string", "description": "SERVER/TOOL", "default": ""},
        "arguments": {"type": "object", "default": {}},
    },
    "required": ["action"],
}


def install(agent: Agent, options: Options) -> Callable[[], None]:
    assert options.mcp
    with ExitStack() as servers:
        remotes = start_servers(options.mcp, servers, agent.ui)
        about = ABOUT.format(
            ", ".join(dict.fromkeys(r.server for r in remotes.values()))
        )
        agent.tools.tools.append(Tool("mcp", about, PARAMETERS, planner(remotes)))
        judge_by_name(agent)
        for rule in agent.gate.rules:  # A misspelt --deny would protect nothing.
            applies = (agent.gate.matches(rule, "mcp", name) for name in remotes)
            if rule.tool == "mcp" and not any(applies):
                agent.ui.notice(f"The rule mcp:{rule.glob} matches no SERVER/TOOL.")
        return servers.pop_all().close


def planner(remotes: dict[str, Remote]) -> Callable[..., Action]:
    def plan(action: str, tool: str, arguments: Json) -> Action:
        if action == "list":
            names = [name for name in remotes if name.startswith(tool)]
            lines = [f"{n}: {one_line(remotes[n].description, 100)}" for n in names]
            return Action(lambda: "\n".join(lines))
        if tool not in remotes:
            raise ValueError(f"there is no tool '{tool}'. Use the action `list`.")
        remote = remotes[tool]
        if action == "describe":
            return Action(lambda: f"{remote.description}\n{json.dumps(remote.schema)}")
        preview = f"{tool} {json.dumps(arguments, indent=2, ensure_ascii=False)}"
        return Action(lambda: remote.call(arguments), preview)

    return plan


def judge_by_name(agent: Agent) -> None:
    """Let a rule say `mcp:SERVER/TOOL`. Looking a tool up needs no approval."""
    look_up = agent.gate.look_up

    def look_up_by_name(tool: str, subject: Subject) -> str:
        if tool != "mcp":
            return look_up(tool, subject)
        call = json.loads(str(subject))  # With no path, the subject is the arguments.
        verdict = look_up(tool, call.get("tool", ""))
        return "allow" if verdict == "ask" and call.get("action") != "call" else verdict

    agent.gate.look_up = look_up_by_name
