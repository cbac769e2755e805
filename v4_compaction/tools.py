"""How a tool call is run. The model can only write a name and some JSON. We check
them, plan the work, do it, and answer with text. A failure is an answer too."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shared.files.disk import with_home
from shared.llm import ToolCall
from shared.schema import Json, checked, read_arguments


@dataclass
class Action:
    """Work that a tool has checked, but not yet done."""

    run: Callable[[], str]
    preview: object = ""  # what it would change, for a person to read


@dataclass
class Tool:
    """Three things for the model to read, and a function for us to call."""

    name: str
    description: str
    parameters: Json  # a JSON schema
    plan: Callable[..., Action]  # takes the arguments, and must change nothing
    subject: Callable[[Json], str] = json.dumps  # what it acts on, if not a `path`


@dataclass
class Request:
    """A tool call that has passed our checks."""

    tool: Tool
    arguments: Json
    path: str | None  # as the model wrote it; the one in `arguments` is resolved


class Toolbox:
    """The tools, and the workspace: the one folder that they may touch."""

    def __init__(self, workspace: Path, tools: list[Tool]) -> None:
        self.workspace, self.tools = workspace.resolve(), tools

    def schemas(self) -> list[Json]:
        """All that the model ever learns about our tools."""
        schemas = []
        for tool in self.tools:
            function = {"name": tool.name, "description": tool.description}
            schema = {**function, "parameters": tool.parameters}
            schemas.append({"type": "function", "function": schema})
        return schemas

    def check(self, call: ToolCall) -> Request:
        """The model may invent a tool, forget an argument or write broken JSON."""
        name, tools = call["function"]["name"], {tool.name: tool for tool in self.tools}
        if name not in tools:
            raise ValueError(f"there is no tool '{name}'. Use: {', '.join(tools)}")
        given = read_arguments(call["function"]["arguments"])
        arguments = checked(given, tools[name].parameters)
        path = arguments.get("path")
        if path is not None:  # Here, so that no tool can forget it.
            arguments["path"] = inside(self.workspace, path)
        return Request(tools[name], arguments, path)

    def arguments_of(self, call: ToolCall) -> Json:
        """Those of an earlier call. It has none if, say, its tool has since gone."""
        try:
            return self.check(call).arguments
        except ValueError:
            return {}


def inside(workspace: Path, name: str) -> Path:
    """Follow `~`, `..` and links first, and only then look at where the path leads."""
    path = (workspace / with_home(name)).resolve()
    if not path.is_relative_to(workspace):
        raise ValueError(f"{name} is outside the workspace. Use a relative path.")
    return path
