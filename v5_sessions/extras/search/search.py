"""The gate judges the one path that a call names, but a search opens every file below
it. So the search must put each of those files to the read rules itself."""

from pathlib import Path

from shared.files.globs import Place
from shared.options import Options
from shared.rules import Rule

from ...permissions import Gate
from ...tools import Request
from .. import Extended
from .tool import search_tool

SKIPS = "\nIt skips names that begin with a dot, secrets, and files that a rule denies."
PROTECTED = "that path is a secret, or a rule denies reading it. It was not searched."


def install(agent: Extended, options: Options) -> None:
    gate = agent.gate

    def may_read(file: Path) -> bool:
        agent.ui.check()  # A long search can be cancelled.
        return is_open(gate, Place(gate.root, str(file)))

    def check(request: Request) -> None:
        """To answer "No line matches" here would be a lie."""
        if request.tool.name == "search":
            below = "/*" if request.arguments["path"].is_dir() else ""
            if not is_open(gate, Place(gate.root, f"{request.path or '.'}{below}")):
                raise PermissionError(PROTECTED)

    tool = search_tool(gate.root, may_read)
    tool.description += SKIPS
    agent.tools.tools.append(tool)
    gate.checks.append(check)
    gate.rules.append(Rule("allow", "search"))


def is_open(gate: Gate, place: Place) -> bool:
    """A result gives away a file's text and its name. Nobody is asked, file by file."""
    tools = ["read_file", "list_dir", "search"]
    return all(gate.look_up(tool, place) == "allow" for tool in tools)
