"""The loop never prints: it emits events, and asks its UI for lines and answers.
So an editor is one more UI. This one passes all three over the Agent Client Protocol,
and v5's own `main` runs on top of it, in one thread for each session."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from shared.errors import Cancelled
from shared.options import Options
from shared.ui.base import UI, Event, Outcome

from . import updates
from .channel import Channel

CHOICES = [  # Each id is what a person would type at the gate's question.
    {"optionId": "yes", "name": "Allow", "kind": "allow_once"},
    {"optionId": "always", "name": "Allow in this session", "kind": "allow_always"},
    {"optionId": "no", "name": "Refuse", "kind": "reject_once"},
]


class EditorUI(UI):
    def __init__(self, options: Options, editor: Channel) -> None:
        super().__init__(options)
        self.editor, self.calls = editor, updates.Calls(options.workspace)
        self.inbox: SimpleQueue[str | None] = SimpleQueue()
        self.finished: Future[Outcome] = Future()  # at first, with starting up
        self.question: dict[str, Any] = {}
        self.stop_reason = "end_turn"
        self.started = self.stopping = self.closed = False

    # The server's thread calls these three.

    def begin(self, text: str) -> None:
        self.finished, self.outcome, self.stopping = Future(), Outcome(), False
        self.stop_reason = "end_turn"
        self.inbox.put(text)

    def cancel(self) -> None:
        """It holds until the next prompt, so it cannot come too soon to be seen."""
        self.stopping = True

    def close(self) -> None:
        self.stopping = self.closed = True
        self.inbox.put(None)

    # The agent's thread calls the rest.

    def check(self) -> None:
        if self.stopping:
            raise Cancelled

    def lines(self) -> Iterator[str]:
        self.editor.send(updates.commands(["/help", "/result", *self.commands]))
        yield from super().lines()
        while not self.closed:  # That was /exit.
            self.notice("To leave, close this conversation in the editor.")
            yield from super().lines()

    def read_message(self) -> str | None:
        """To want a new line is to have finished with the last one."""
        self.started = True
        self.finished.set_result(self.outcome)
        return self.inbox.get()

    def show(self, event: Event) -> None:
        if event["type"] == "reply" and not event["quiet"]:
            is_cut = event["message"].get("cut_short")
            self.stop_reason = "max_tokens" if is_cut else "end_turn"
        match event["type"]:
            case "text":
                self.editor.send(updates.chunk("agent_message", event["text"]))
            case "reasoning":
                self.editor.send(updates.chunk("agent_thought", event["text"]))
            case "call":
                self.editor.send(self.calls.begin(event))
            case "output":
                self.editor.send(*self.calls.output(event["text"]))
            case "result":
                self.editor.send(self.calls.end(event))
            case "question":
                self.question = self.calls.question(event["title"], self.asked)
            case "done" | "error":  # The answer to the prompt carries the error.
                self.editor.send(*self.calls.abandon())
            case "wire_request" | "wire_reply":  # Editors keep stderr as a log.
                print(updates.drawn(event), file=sys.stderr)
            case _:  # a notice, a retry, the answer to a slash command
                self.editor.send(*updates.aside(event))

    def show_change(self, preview: object) -> None:
        super().show_change(preview)
        self.editor.send(*self.calls.running(preview))

    def show_session(self, path: object, history: Sequence[Mapping[str, Any]]) -> None:
        self.editor.send(*updates.replay(history, self.calls))

    def confirm(self, title: str, preview: object, always: str = "") -> str:
        if not self.started:  # The editor does not know of this session yet.
            self.notice(f"Refused {title}: nobody can be asked yet. Use --allow.")
            return ""
        return super().confirm(title, preview, always)

    def read_answer(self) -> str:
        """The gate's question is a permission request. Only a clear yes counts."""
        match self.wait_for(self.editor.ask(self.question, CHOICES)):
            case {"outcome": "selected", "optionId": "yes" | "always" as answer}:
                return str(answer)
            case {"outcome": "cancelled"}:
                self.cancel()
        return "no"
