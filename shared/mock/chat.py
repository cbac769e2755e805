"""What a script is made of: rules, and a demo. A rule sees one request, no more."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from shared.llm.messages import Message


@dataclass
class Call:
    name: str
    arguments: dict[str, Any]


Answer = str | list[Call]


def call(name: str, /, **arguments: Any) -> list[Call]:
    return [Call(name, arguments)]


@dataclass
class Step:
    """A call in the request, with the result that came back."""

    name: str
    arguments: dict[str, Any]
    result: str

    @property
    def failed(self) -> bool:
        return self.result.startswith("error:")


@dataclass
class Chat:
    messages: list[Message]
    tools: list[str]

    @property
    def said(self) -> list[str]:
        return [m["content"] for m in self.messages if m["role"] == "user"]

    @property
    def request(self) -> str:
        """The last paragraph: a client may merge a summary and a message into one."""
        return self.said[-1].strip().split("\n\n")[-1].strip() if self.said else ""

    @property
    def steps(self) -> list[Step]:
        """Every call and its result, from all turns."""
        steps, calls = [], {}
        for message in self.messages:
            for made in message.get("tool_calls", []):
                calls[made["id"]] = made["function"]
            if message["role"] == "tool":
                function = calls[message["tool_call_id"]]
                arguments = json.loads(function["arguments"])
                steps.append(Step(function["name"], arguments, message["content"]))
        return steps

    @property
    def last(self) -> Step | None:
        """The step that the model is now asked to go on from, if there is one."""
        return self.steps[-1] if self.messages[-1]["role"] == "tool" else None


@dataclass
class Rule:
    """If the user's request fits `pattern`, answer(chat, *groups) is the reply."""

    pattern: str
    answer: Callable[..., Answer]

    def groups(self, request: str) -> tuple[str, ...] | None:
        pattern = rf"(?:(?:please|now|and|hi|hello)\b[,.!]? +)*(?:{self.pattern})"
        found = re.fullmatch(pattern, request, re.IGNORECASE | re.DOTALL)
        return found.groups("") if found else None


@dataclass
class Say:
    """One turn of a demo, and what must be true after it."""

    text: str
    expect: str = ""  # in the reply
    answers: list[str] = field(default_factory=list)  # to the gate's questions
    file_has: tuple[str, str] | None = None
    shows: str = ""  # a type of event that must occur
    otherwise: str = ""  # to any further question; empty: there must be none
    kill: bool = False  # end the process at the first question that has no answer


@dataclass
class Run:
    """One process of a demo."""

    caption: str
    turns: list[Say]
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
