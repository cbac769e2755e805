"""What a script is made of: rules, and a demo. A rule sees one request, no more."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from shared.llm.messages import Function, Message, user

REPEATED = r"\n\[You have made this call before.*\]"
PARTIAL = r"For more, use offset=|\[line cut here\]|\[Cut here|\[The file is larger"
STATUS = rf"\n\[exit status (-?\d{{1,10}})\](?:{REPEATED})?\Z"
LIST = "ls -1p"  # for an agent that has a shell, and no list_dir
NEVER_RAN = "not valid JSON|not run, because the user cancelled"
NOTE = r"(?s)\[Note from the agent program: .{0,2000}?\](?:\n\n|\Z)"
# What people say before they come to the point.
OPENING = (
    r"(?:(?:please|pls|now|and|so|ok|okay|hi|hello|hey|thanks|great|just|also|next"
    r"|kindly|pinocchio|(?:can|could|would|will) (?:you|u)|(?:can|could|may) i(?= see)"
    r"|i(?: want| need| would like|'d like)(?: you)? to(?: know)?|i(?= need| want)"
    r"|let's|lets|let me(?= see)|go ahead and|try to|help me)\b[,.!]? +)*"
)
GO_ON = rf"(?i)(?:\A|\n\n){OPENING}(?:go on|carry on|continue|keep going)\W*\Z"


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
        return self.result[:6].lower() == "error:"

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
        """It was broken or cancelled before it ran, so it is worth making again."""
        return self.failed and bool(re.search(NEVER_RAN, self.result[:60]))

    @property
    def status(self) -> int:
        """A command's exit status, or 0 if the result gives none."""
        found = re.search(STATUS, self.result) if self.name == "bash" else None
        return int(found[1]) if found else 0

    @property
    def output(self) -> str:
        """The result without the agent's notes on it."""
        text = re.sub(rf"{REPEATED}\Z", "", self.result)
        return re.sub(STATUS, "", text) if self.name == "bash" else text


def as_listing(step: Step) -> Step:
    """The command that stands in for list_dir is read as that tool."""
    found = re.fullmatch(rf"{LIST} '?([^']+)'?", str(step.arguments.get("command")))
    if not found or step.status or step.failed:
        return step
    folder = {} if found[1] == "." else {"path": found[1]}
    return Step("list_dir", folder, step.output, step.place)


@dataclass
class Chat:
    messages: list[Message]
    tools: list[str]

    @property
    def said(self) -> list[str]:
        """The user's words, without the notes that the agent has added."""
        texts = [m["content"] for m in self.messages if m["role"] == "user"]
        own = [re.sub(NOTE, "", text) for text in texts]
        return [text for text in own[:-1] if text] + own[-1:]

    @property
    def request(self) -> str:
        """The last paragraph: a client may merge a summary and a message into one."""
        return self.said[-1].strip().split("\n\n")[-1].strip() if self.said else ""

    @property
    def steps(self) -> list[Step]:
        """Every call and its result, from all turns."""
        steps: list[Step] = []
        calls: dict[str, Function] = {}
        for place, message in enumerate(self.messages):
            calls |= {c["id"]: c["function"] for c in message.get("tool_calls", [])}
            if message["role"] == "tool":
                made = calls[message["tool_call_id"]]
                name, arguments = made["name"], json.loads(made["arguments"])
                step = Step(name, arguments, message["content"], place)
                steps.append(step if "list_dir" in self.tools else as_listing(step))
        return steps

    @property
    def turn(self) -> list[Step]:
        """The steps since the user last spoke."""
        spoke = [n for n, m in enumerate(self.messages) if m["role"] == "user"]
        start = max(spoke, default=0)
        return [step for step in self.steps if step.place > start]

    def resumed(self) -> "Chat":
        """After "go on": the request before it, and every step taken since that."""
        steps: list[Message] = []
        for place, message in reversed(list(enumerate(self.messages))):
            if message["role"] == "tool" or message.get("tool_calls"):
                steps.insert(0, message)
            elif message["role"] == "user":
                text = re.sub(GO_ON, "", re.sub(NOTE, "", message["content"]))
                if text.strip():
                    earlier = self.messages[:place]
                    return Chat([*earlier, user(text), *steps], self.tools)
        return self

    def just(self, tool: str) -> Step | None:
        """The last step, if it was a call of this tool that did not fail."""
        step = self.last
        return step if step and step.name == tool and not step.failed else None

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
