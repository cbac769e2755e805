"""Tools from other programs, over the Model Context Protocol. Their schemas could
fill the window, so the model gets one tool with which to list, describe and call."""

import json
from collections.abc import Callable
from contextlib import ExitStack

from shared.errors import UsageError
from shared.files.excerpts import page
from shared.options import Options
from shared.rules import Rule
from shared.schema import Json
from shared.text import one_line

from ...files import OFFSET
from ...permissions import Gate, matches
from ...results import MAX_RESULT
from ...tools import Action, Tool
from .. import Extended
from .servers import Remote, start_servers

Servers = dict[str, dict[str, Remote]]  # by the server's name, and then the tool's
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
        "offset": OFFSET,
    },
    "required": ["action"],
}


def install(agent: Extended, options: Options) -> Callable[[], None]:
    with ExitStack() as running:
        servers = start_servers(options.settings["mcp"], running, agent.ui)
        about = ABOUT.format(", ".join(s for s in servers if servers[s]) or "none")
        tool = Tool("mcp", about, PARAMETERS, planner(servers), subject_of)
        agent.tools.tools.append(tool)
        check_rules(agent.gate, servers)
        agent.gate.rules.append(Rule("allow", "mcp", ""))
        return running.pop_all().close  # All is well, so they run until the exit.


def planner(servers: Servers) -> Callable[..., Action]:
    def plan(action: str, tool: str, arguments: Json, offset: int) -> Action:
        if action == "list":
            if tool and tool not in servers:
                raise ValueError(f"there is no such server. Use: {', '.join(servers)}")
            found = flat({tool: servers[tool]} if tool else servers)
            lines = [f"{n}: {one_line(found[n].description, 100)}\n" for n in found]
            return Action(lambda: page(lines, offset, len(lines), MAX_RESULT))
        if tool not in flat(servers):
            raise ValueError(f"there is no tool '{tool}'. Use the action `list`.")
        remote = flat(servers)[tool]
        if action == "describe":
            return Action(lambda: f"{remote.description}\n{json.dumps(remote.schema)}")
        preview = f"{tool} {json.dumps(arguments, indent=2, ensure_ascii=False)}"
        return Action(lambda: remote.call(arguments), preview)

    return plan


def flat(servers: Servers) -> dict[str, Remote]:
    remotes: dict[str, Remote] = {}
    for server, tools in servers.items():
        remotes |= {f"{server}/{name}": remote for name, remote in tools.items()}
    return remotes


def subject_of(arguments: Json) -> str:
    """So that a rule can say `mcp:SERVER/TOOL`. To look a tool up acts on nothing."""
    return str(arguments["tool"]) if arguments["action"] == "call" else ""


def check_rules(gate: Gate, servers: Servers) -> None:
    """A misspelled --deny would protect nothing, and nobody would know."""
    for rule in gate.rules:
        is_dead = servers.get(rule.glob.partition("/")[0]) == {}
        if rule.tool != "mcp" or rule.glob == "*" or is_dead:
            continue
        if not any(matches(rule, name) for name in flat(servers)):
            advice = "Write mcp:SERVER/TOOL, or mcp:SERVER/* for all of one server."
            raise UsageError(f"'mcp:{rule.glob}' names no tool. {advice}")
