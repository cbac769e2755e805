"""The history only ever grows, but the model is sent a view of it: one summary,
then the recent messages. The summary is itself an entry in the history."""

from typing import Literal, TypedDict, final

from shared.files.excerpts import size_of
from shared.llm import Message, system, user
from shared.llm.client import Model
from shared.schema import Json


@final  # This tells a type checker that an entry with a "role" is a Message.
class Compaction(TypedDict):
    """A dict that stands in for the older messages."""

    type: Literal["compaction"]
    summary: str
    request: str  # the user's last message, word for word, if the cut has passed it
    summarised: int  # how many messages the summary took in
    keep: int  # how many stay in view, counted backwards from this entry


Entry = Message | Compaction


def view(history: list[Entry]) -> list[Message]:
    """What the model is sent. It can always be worked out from the history."""
    summary, request, recent = split(history)
    return orders(history) + preface(summary, request) + recent


def split(history: list[Entry]) -> tuple[str, str, list[Message]]:
    """The latest summary and its request, and the messages it has not replaced."""
    summary, request = "", ""
    recent: list[Message] = []
    for entry in history:
        if "role" not in entry:
            summary, request = entry["summary"], entry["request"]
            recent = recent[-entry["keep"] :] if entry["keep"] else []
        elif entry["role"] != "system":
            recent.append(entry)
    return summary, request, recent


def orders(history: list[Entry]) -> list[Message]:
    """A history from another program may have system messages. They always stay."""
    return [entry for entry in history if "role" in entry and entry["role"] == "system"]


def preface(summary: str, request: str) -> list[Message]:
    """These are user messages, because many servers allow only one system message."""
    messages = [user(f"Summary of the conversation:\n{summary}")] if summary else []
    return [*messages, user(request)] if request else messages


def measure(
    prompt: str, schemas: list[Json], history: list[Entry], model: Model
) -> dict[str, int]:
    """Each part of the next request. The server's last count corrects our guess."""
    summary, request, recent = split(history)
    guesses = {
        "system prompt": tokens([system(prompt), *orders(history)]),
        "tools": tokens(schemas),
        "summary": tokens(preface(summary, request)),
        "messages": tokens(recent),
    }
    return {part: round(guess * model.density) for part, guess in guesses.items()}


def tokens(items: list[Message] | list[Json]) -> int:
    """About four bytes make a token, and a Chinese character is three bytes."""
    size = 0
    for item in items:
        for name, value in item.items():  # Arguments and reasoning are sent too.
            size += len(name) + size_of(str(value)) + 8  # 8 for JSON's punctuation
    return size // 4
