"""Compaction. When the view is over its budget, we cut it in two and pay for a
summary of the older half. Nothing here changes the history: it only makes entries."""

from dataclasses import dataclass

from shared.llm import Message
from shared.llm.client import Model
from shared.ui import UI

from .summary import fold
from .view import Compaction, Entry, split, tokens, view

FIRST_WAIT = 4  # entries to let by after a failure; it doubles with each further one
SMALLEST_BUDGET = 3000  # An overflow never lowers the budget past this.


@dataclass
class Context:
    """The budget, and how long to wait before we pay for a summary that failed."""

    budget: int  # tokens
    wait: int = FIRST_WAIT
    next_try: int = 0  # a length of the history

    def is_worth_trying(self, history: list[Entry]) -> bool:
        """Not just after a failure, and not if there is too little to gain."""
        summary, _, messages = split(history)
        best = entry_for(history, find_cut(messages, self.budget), summary)
        is_large = saving(history, best) > self.budget // 10
        return is_large and len(history) >= self.next_try

    def compact(self, history: list[Entry], model: Model, ui: UI) -> Compaction | None:
        """The entry that stands in for the older half. None if that would not help."""
        summary, _, messages = split(history)
        older = messages[: find_cut(messages, self.budget)]
        if not older:
            ui.notice("There is nothing old enough to summarise.")
            return None
        summary, cut, usage = fold(summary, older, self.budget, model, ui)
        while 0 < cut < len(older) and older[cut]["role"] == "tool":
            cut -= 1  # The summary got as far as a call, but not to its result.
        entry = entry_for(history, cut, summary)
        entry["usage"] = usage
        if cut and saving(history, entry) > 0:
            self.wait, self.next_try = FIRST_WAIT, 0
            return entry
        ui.notice(f"Nothing was replaced. The next try is {self.wait} messages away.")
        self.wait, self.next_try = self.wait * 2, len(history) + self.wait
        return None

    def stay_under(self, size: int) -> None:
        """The server refused this size, so its window is smaller than our budget."""
        self.budget = min(self.budget, max(size * 3 // 4, SMALLEST_BUDGET))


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


def entry_for(history: list[Entry], cut: int, summary: str) -> Compaction:
    """If the cut passes the user's last message, we keep that word for word."""
    _, request, messages = split(history)
    for index, message in enumerate(messages):
        if message["role"] == "user" and not message.get("note"):
            request = message["content"] if index < cut else ""
    keep = len(messages) - cut
    return Compaction(
        type="compaction", summary=summary, request=request, summarised=cut, keep=keep
    )


def saving(history: list[Entry], entry: Compaction) -> int:
    """How many tokens smaller the view would be with this entry."""
    return tokens(view(history)) - tokens(view([*history, entry]))
