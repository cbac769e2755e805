"""The latest results, kept whole for `/result`."""

from collections import deque
from typing import Any

from shared.files.diffs import Diff

KEPT = 20


class Results:
    def __init__(self) -> None:
        self.latest: deque[dict[str, Any]] = deque(maxlen=KEPT)
        self.calls: dict[str, dict[str, Any]] = {}  # that have no result yet
        self.change: Diff | None = None  # of the call whose result comes next

    def follow(self, event: dict[str, Any]) -> None:
        if event["type"] == "call":
            self.calls[event["id"]], self.change = event, None
        elif event["type"] == "result" and (call := self.calls.pop(event["id"], None)):
            entry = {"name": call["name"], "arguments": call["arguments"]}
            self.latest.append(entry | {"text": event["text"], "diff": self.change})
            self.change = None

    def whole(self, back: str) -> dict[str, Any] | None:
        """The fields of a `whole_result` event. The latest is number 1."""
        for number, entry in enumerate(reversed(self.latest), 1):
            if back == str(number):
                return {**entry, "diff": entry["diff"] and str(entry["diff"])}
        return None
