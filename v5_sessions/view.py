"""The history only ever grows, but the model is sent a view of it: one summary,
then the recent messages. The summary is itself an entry in the history."""

from typing import Literal, NotRequired, TypedDict, final

from shared.files.excerpts import size_of
from shared.llm.messages import NEVER_SENT, Message, user
from shared.schema import Json

SUMMARY = "Summary of the conversation:\n"


@final  # This tells a type checker that an entry with a "role" is a Message.
class Compaction(TypedDict):
    """A dict that stands in for the older messages."""

    type: Literal["compaction"]
    summary: str
    request: str  # the user's last message, word for word, if the cut has passed it
    summarised: int  # how many messages the summary took in
    keep: int  # how many stay in view, counted backwards from this entry
    usage: NotRequired[list[Json]]  # the server's counts, for each request that it took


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
    messages = [user(SUMMARY + summary)] if summary else []
    return [*messages, user(request)] if request else messages


def measure(sent: list[Message], schemas: list[Json], density: float) -> dict[str, int]:
    """Each part of a request. `density` is the server's last count over our guess."""
    prompts = [message for message in sent if message["role"] == "system"]
    rest = sent[len(prompts) :]
    summary = [first for first in rest[:1] if first["content"].startswith(SUMMARY)]
    guesses = {
        "system prompt": tokens(prompts),
        "tools": tokens(schemas),
        "summary": tokens(summary),
        "messages": tokens(rest[len(summary) :]),
    }
    return {part: round(guess * density) for part, guess in guesses.items()}


def tokens(items: list[Message] | list[Json]) -> int:
    """About four bytes make a token, and a Chinese character is three bytes."""
    size = 0
    for item in items:
        for name, value in item.items():  # Arguments and reasoning are sent too.
            if name not in NEVER_SENT:
                size += len(name) + size_of(str(value)) + 8  # 8 for the punctuation
    return size // 4
