"""What a script is made of: rules, and a demo. A rule sees one request, no more."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from shared.llm.messages import Message

REPEATED = r"\n\[You have made this call before.*\]"
PARTIAL = r"For more, use offset=|\[line cut here\]|\[Cut here|\[The file is larger"
# The second form is that of a learner's copy of release 0.1.0.
STATUS = (
    rf"\n\[exit status (-?\d{{1,10}})\](?:{REPEATED})?\Z"
    r"|\Aerror: exit status (-?\d{1,10})"
)
# What people say before they come to the point.
OPENING = (
    r"(?:(?:please|pls|now|and|so|ok|okay|hi|hello|hey|thanks|great|just|also|next"
    r"|kindly|pinocchio|(?:can|could|would|will) (?:you|u)|(?:can|could|may) i(?= see)"
    r"|i(?: want| need| would like|'d like)(?: you)? to(?: know)?|i(?= need| want)"
    r"|let's|lets|let me(?= see)|go ahead and|try to|help me)\b[,.!]? +)*"
)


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
    place: int = 0  # of the result, in the request's messages

    @property
    def failed(self) -> bool:
        return self.result.startswith("error:")

    @property
    def is_missing(self) -> bool:
        return self.failed and bool(re.search("does not exist|No such", self.result))

    @property
    def is_empty(self) -> bool:
        return self.output in ("", "(empty)") and not self.status

    @property
    def is_partial(self) -> bool:
        """The agent says that it left something out."""
        return bool(re.search(PARTIAL, self.output))

    @property
    def garbled(self) -> bool:
        """The arguments did not arrive whole, so the call is worth making again."""
        return self.failed and "not valid JSON" in self.result[:60]

    @property
    def status(self) -> int:
        """A command's exit status, or 0 if the result gives none."""
        found = re.search(STATUS, self.result) if self.name == "bash" else None
        return int(found[1] or found[2]) if found else 0

    @property
    def output(self) -> str:
        """The result without the agent's notes on it."""
        text = re.sub(rf"{REPEATED}\Z", "", self.result)
        return re.sub(STATUS, "", text) if self.status else text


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
        for place, message in enumerate(self.messages):
            for made in message.get("tool_calls", []):
                calls[made["id"]] = made["function"]
            if message["role"] == "tool":
                function = calls[message["tool_call_id"]]
                arguments = json.loads(function["arguments"])
                result = message["content"]
                steps.append(Step(function["name"], arguments, result, place))
        return steps

    @property
    def turn(self) -> list[Step]:
        """The steps since the user last spoke."""
        spoke = [n for n, m in enumerate(self.messages) if m["role"] == "user"]
        start = max(spoke, default=0)
        return [step for step in self.steps if step.place > start]

    def just(self, tool: str) -> Step | None:
        """The last step, if it was a call of this tool that did not fail."""
        step = self.last
        return step if step and step.name == tool and not step.failed else None

    def after(self, step: Step) -> list[Message]:
        return self.messages[step.place + 1 :]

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
        pattern = rf"{OPENING}(?:{self.pattern})"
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
    needs_shell: bool = False  # The turn is left out where no command can run.


@dataclass
class Run:
    """One process of a demo."""

    caption: str
    turns: list[Say]
    flags: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
