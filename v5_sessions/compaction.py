"""Compaction. The history only ever grows, but the model is sent a view of it:
one summary, then the recent messages. The summary is an entry in the history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, final

from shared.errors import ModelError
from shared.llm import Message, Model, system, user
from shared.schema import Json
from shared.ui import UI

from .summary import fold
from .tools import paired


@final
class Compaction(TypedDict):
    type: Literal["compaction"]
    summary: str
    request: str  # the user's last message, word for word, if the cut has passed it
    summarised: int  # how many messages the summary took in
    keep: int  # how many stay in view, counted backwards from this entry


Entry = Message | Compaction


def view(history: list[Entry]) -> list[Message]:
    summary, request, recent = split(history)
    return preface(summary, request) + recent


def split(history: list[Entry]) -> tuple[str, str, list[Message]]:
    """The latest summary and its request, and the messages it has not replaced."""
    summary, request, wanted = "", "", None
    recent: list[Message] = []
    for entry in reversed(history):
        if wanted is not None and len(recent) >= wanted:
            break
        if "role" in entry:
            recent.append(entry)
        elif wanted is None:
            summary, request = entry["summary"], entry["request"]
            wanted = len(recent) + entry["keep"]
    return summary, request, recent[::-1]


def preface(summary: str, request: str) -> list[Message]:
    # As user messages, because many servers allow only one system message.
    messages = [user(f"Summary of the conversation:\n{summary}")] if summary else []
    return [*messages, user(request)] if request else messages


@dataclass
class Context:
    budget: int  # tokens

    def is_due(self, history: list[Entry], size: int, ui: UI) -> bool:
        if size <= self.budget:
            return False
        _, _, messages = split(history)
        if tokens(messages[: find_cut(messages, self.budget)]) > self.budget // 10:
            return True
        ui.notice(f"Over the budget of {self.budget:,}, with too little to summarise.")
        return False

    def compact(self, history: list[Entry], model: Model, ui: UI) -> Compaction | None:
        """The entry that replaces the older half. If anything goes wrong, None."""
        summary, request, messages = split(history)
        cut = find_cut(messages, self.budget)
        if cut == 0:
            ui.notice("There is nothing old enough to summarise.")
            return None
        try:
            summary = fold(summary, paired(messages[:cut]), self.budget, model, ui)
        except ModelError as error:
            ui.notice(f"No summary, so nothing was replaced. {error}")
            return None
        for index, message in enumerate(messages):
            if message["role"] == "user":
                request = message["content"] if index < cut else ""
        return Compaction(
            type="compaction",
            summary=summary,
            request=request,
            summarised=cut,
            keep=len(messages) - cut,
        )


def find_cut(messages: list[Message], budget: int) -> int:
    """Where the newer half begins. The last step stays, however large it is."""
    room = min(tokens(messages), budget) // 2
    cut, size = len(messages), 0
    for index in reversed(range(len(messages))):
        size += tokens([messages[index]])
        if size > room and cut < len(messages):
            break
        if messages[index]["role"] != "tool":  # A result stays with its call.
            cut = index
    return cut


def measure(prompt: str, schemas: list[Json], history: list[Entry]) -> dict[str, int]:
    summary, request, recent = split(history)
    return {
        "system prompt": tokens([system(prompt)]),
        "tools": tokens(schemas),
        "summary": tokens(preface(summary, request)),
        "messages": tokens(recent),
    }


def tokens(items: Sequence[Mapping[str, object]]) -> int:
    """Four characters to a token, in every field: arguments are sent too."""
    characters = 0
    for item in items:
        for name, value in item.items():
            characters += len(name) + len(str(value)) + 8  # 8 for JSON's punctuation
    return characters // 4
