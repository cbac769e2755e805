"""How far a turn has got, so that the history can say so if it is stopped there."""

from dataclasses import dataclass, field
from typing import Any

from shared.errors import Cancelled, ModelError
from shared.llm.messages import Message, stopped, tool_result
from shared.text import clean

NOT_RUN = "error: not run, because the user cancelled the request."
HALF_RUN = "error: the user cancelled this while it ran. Its output until then:\n"


@dataclass
class Progress:
    text: list[str] = field(default_factory=list)  # of a reply that is not yet whole
    waiting: list[str] = field(default_factory=list)  # the calls that have no result
    begun: list[str] = field(default_factory=list)
    asking: bool = False  # The last call to begin is held up at a question.

    def follow(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "text"}:
                self.text.append(event["text"])
            case {"type": "request" | "retry"}:
                self.text = []
            case {"type": "reply", "quiet": False}:
                calls = event["message"].get("tool_calls", [])
                self.text, self.begun = [], []
                self.waiting = [call["id"] for call in calls]
            case {"type": "call"}:
                self.begun.append(event["id"])
            case {"type": "result"} if event["id"] in self.waiting:
                self.waiting.remove(event["id"])

    def ending(self, stop: BaseException) -> list[Message]:
        """What we know. A call that began and told us nothing is left unanswered."""
        if isinstance(stop, ModelError):
            return [stopped("This request was interrupted by an error")]
        results = []
        for call_id in self.waiting:
            if call_id not in self.begun or (self.asking and call_id == self.begun[-1]):
                results.append(tool_result(call_id, NOT_RUN))
            elif isinstance(stop, Cancelled) and stop.output is not None:
                results.append(tool_result(call_id, HALF_RUN + stop.output))
                stop.output = None  # It is not the output of a parent agent's call too.
        seen = clean("".join(self.text))
        return [*results, stopped("The user cancelled this request", seen)]
