"""How a tool call is run. The model can only write a name and some JSON. We check
them, plan the work, do it, and answer with text. A failure is an answer too."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shared.errors import ErrorResult
from shared.files.disk import with_home
from shared.just_read import JustRead
from shared.llm import Message, ToolCall, tool_result
from shared.schema import Json, checked, read_arguments

MAX_RESULT = 20_000  # characters
UNKNOWN = "error: interrupted, outcome unknown. Check before you try it again."
REPEATED = "\n[You have made this call before, with this result. Try another way.]"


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
        self.seen: list[tuple[object, str]] = []  # this turn's calls and results
        self.just_read = JustRead()  # It stops a write that was made blind.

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
            self.just_read.check(name, arguments["path"])
        return Request(tools[name], arguments, path)

    def for_model(self, call: ToolCall, result: str) -> str:
        """Limit a result's size, and tell a model that is going round in circles."""
        text = str(result) or "(empty)"
        if len(text) > MAX_RESULT:
            text = text[:MAX_RESULT] + "\n[Cut here. For the rest, ask for less.]"
        repeats = self.seen.count((call["function"], text))
        self.seen.append((call["function"], text))
        too_many = 1 if isinstance(result, ErrorResult) else 2  # A second look is fair.
        return text + REPEATED if repeats >= too_many else text


def inside(workspace: Path, name: str) -> Path:
    """Follow `~`, `..` and links first, and only then look at where the path leads."""
    path = (workspace / with_home(name)).resolve()
    if not path.is_relative_to(workspace):
        raise ValueError(f"{name} is outside the workspace. Use a relative path.")
    return path


def paired(messages: list[Message]) -> list[Message]:
    """Give each call exactly one result, or the server will refuse the request."""
    sent: list[Message] = []
    slots: dict[str, int] = {}  # for each call, where in `sent` its result goes
    for message in messages:
        if message["role"] != "tool":
            sent.append(message)
            slots = {}
            for call in message.get("tool_calls", []):
                slots[call["id"]] = len(sent)
                sent.append(tool_result(call["id"], UNKNOWN))  # until we find better
        elif message["tool_call_id"] in slots:
            sent[slots.pop(message["tool_call_id"])] = message
    return sent
