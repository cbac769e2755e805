"""How a tool call is run. The model can only write a name and some JSON. We check
them, plan the work, do it, and answer with text. A failure is an answer too."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shared.llm import Message, ToolCall, tool_result
from shared.schema import Json, checked

MAX_RESULT = 20_000  # characters
UNKNOWN = "error: interrupted, outcome unknown. Check before you try it again."


@dataclass
class Action:
    """Work that a tool has checked, but not yet done."""

    run: Callable[[], str]
    preview: str = ""  # what it would change, for a person to read


@dataclass
class Tool:
    name: str
    description: str
    parameters: Json  # a JSON schema
    plan: Callable[..., Action]  # takes the arguments, and must change nothing


@dataclass
class Plan:
    name: str
    arguments: Json = field(default_factory=dict)
    action: Action | None = None  # None: the call cannot work, and `error` says why
    error: str = ""

    def run(self) -> str:
        try:
            text = self.action.run() if self.action else f"error: {self.error}"
        except Exception as error:  # The model may well be able to mend it.
            text = f"error: {error}"
        if len(text) > MAX_RESULT:
            text = text[:MAX_RESULT] + "\n[Cut here. For the rest, ask for less.]"
        return text or "(empty)"


@dataclass
class Toolbox:
    workspace: Path
    tools: list[Tool]

    def schemas(self) -> list[Json]:
        """All that the model ever learns about our tools."""
        schemas = []
        for tool in self.tools:
            function = {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
            }
            schemas.append({"type": "function", "function": function})
        return schemas

    def plan(self, call: ToolCall) -> Plan:
        plan = Plan(call["function"]["name"])
        try:
            tool = self.find(plan.name)
            arguments = checked(parse(call["function"]["arguments"]), tool.parameters)
            if "path" in arguments:  # Here, so that no tool can forget it.
                arguments["path"] = inside(self.workspace, arguments["path"])
            plan.arguments = arguments
            plan.action = tool.plan(**arguments)
        except Exception as error:
            plan.error = str(error)
        return plan

    def find(self, name: str) -> Tool:
        for tool in self.tools:
            if tool.name == name:
                return tool
        names = ", ".join(tool.name for tool in self.tools)
        raise ValueError(f"there is no tool '{name}'. Use one of: {names}")


def parse(arguments: str) -> Any:
    try:
        return json.loads(arguments)
    except ValueError:
        raise ValueError(
            "the arguments are not valid JSON, so nothing was run. If your reply "
            "was cut off at its length limit, do the work in smaller pieces."
        ) from None


def inside(workspace: Path, name: str) -> Path:
    """Follow `..` and links first, and only then look at where the path leads."""
    path = (workspace / name).resolve()
    if not path.is_relative_to(workspace.resolve()):
        raise ValueError(f"{name} is outside the workspace")
    return path


def paired(messages: list[Message]) -> list[Message]:
    """Give each call exactly one result, or the server will refuse the request.

    Mending the list as it is sent covers every way of being interrupted at once.
    """
    mended: list[Message] = []
    waiting: list[str] = []
    for message in messages:
        if message["role"] != "tool":
            mended += [tool_result(call_id, UNKNOWN) for call_id in waiting]
            mended.append(message)
            waiting = [call["id"] for call in message.get("tool_calls", [])]
        elif message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
            mended.append(message)
    return mended + [tool_result(call_id, UNKNOWN) for call_id in waiting]
