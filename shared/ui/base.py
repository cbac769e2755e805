"""What every interface does. All output is an event, which a subclass shows."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from shared.errors import Cancelled, Failure
from shared.files.diffs import Diff
from shared.llm.apis import history_in
from shared.llm.usage import total
from shared.options import Options
from shared.ui.keyboard import read_piped, read_to_the_end, take_typing
from shared.ui.results import Results

if TYPE_CHECKING:
    from concurrent.futures import Future

Event = dict[str, Any]
# A slash and a word, and one more word at most. Anything longer is a sentence.
COMMAND = re.compile(r"\s*(/[A-Za-z][\w-]*)(?:[ \t]+(\S+))?\s*")
STARTS_WORK = ("request", "call", "question")
SHORT_LINES, SHORT_TEXT = 30, 4_000  # A change past either is shown by its size.


@dataclass
class Outcome:
    """How the latest turn went."""

    answer: str = ""
    error: str = ""
    usages: list[Any] = field(default_factory=list)  # of each reply, summaries too

    def count(self, reply: Event) -> None:
        self.usages.append(reply["usage"])
        if not reply["quiet"]:
            self.answer = reply["message"]["content"]


class UI:
    """This one shows nothing, and reads stdin. A subclass overrides what it needs."""

    def __init__(self, options: Options) -> None:
        self.prompt = options.prompt
        self.wire = options.wire
        self.status = 0  # for the shell, when the program ends
        self.commands: dict[str, Callable[[str], object]] = {}
        self.listeners: list[Callable[[Event], None]] = []
        self.outcome = Outcome()
        self.last_sent: list[Any] = []
        self.cancelled = False
        self.unread = False  # Whoever was reading our output has gone.
        self.asked: object = None  # the preview in the latest question
        self.typed_ahead = ""  # kept from a question, for the next prompt
        self.results = Results()
        self.showing = threading.RLock()

    def show(self, event: Event) -> None:
        pass

    def emit(self, kind: str, /, **fields: Any) -> None:
        event = {"type": kind, **fields}
        if kind in (*STARTS_WORK, "text", "reasoning", "arguments"):
            self.check()
        if kind == "reply":
            self.outcome.count(event)
        self.deliver(event)
        if self.unread and kind in STARTS_WORK:  # What is under way may finish.
            raise Cancelled
        self.results.follow(event)
        for listener in self.listeners:
            listener(event)
        if kind == "reply" and self.wire:
            self.deliver({"type": "wire_reply", "message": fields["message"]})

    def deliver(self, event: Event) -> None:
        with self.showing, self.writing():
            if not self.unread:
                self.show(event)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            self.unread, self.status = True, 1

    # Stopping

    def cancel(self) -> None:
        """End the turn as Ctrl-C would. Any thread may call this."""
        self.cancelled = True

    def check(self) -> None:
        """Called at each piece of a stream, each wait and each call."""
        if self.cancelled:
            raise Cancelled

    def pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.check()
            time.sleep(min(left, 0.1))

    def wait_for(self, work: "Future[Any]") -> Any:
        """The result of another thread's work, unless the turn is cancelled first."""
        from concurrent.futures import wait

        try:
            while not work.done():
                self.check()
                wait([work], timeout=0.1)
            return work.result()
        finally:
            work.cancel()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """An expected failure, or Ctrl-C, ends this block and not the program."""
        outcome = self.outcome = Outcome()
        status, self.cancelled = 0, False
        try:
            yield
        except Failure as error:
            status, outcome.error = error.status, str(error)
        except KeyboardInterrupt:
            status, outcome.error = 130, "Interrupted."
        finally:
            self.cancelled = False
            with self.writing():
                self.settle()
        if status:
            outcome.answer = ""
            self.emit("error", text=outcome.error)
        self.emit("done", ok=not status, answer=outcome.answer, **total(outcome.usages))
        if self.prompt is not None and not self.unread:
            self.status = status

    def settle(self) -> None:
        """Stop anything that is moving on the screen."""

    # Input

    def lines(self) -> Iterator[str]:
        """What the user says. Slash commands are run here, and not passed on."""
        for line in self.inputs():
            found = COMMAND.fullmatch(line)
            name, argument = (found[1].lower(), found[2] or "") if found else ("", "")
            if name in ("/exit", "/quit"):
                if not argument:
                    return
                yield line  # such as "/exit crashes"
            elif name == "/help":
                self.emit(
                    "help", commands=["/help", "/exit", "/result", *self.commands]
                )
            elif name in self.commands:
                with self.turn():
                    self.commands[name](argument)
            elif name == "/result":
                self.show_whole_result(argument or "1")
            elif name and not os.path.exists(found[1] if found else ""):  # not /tmp
                self.notice(f"There is no command {name}. /help lists the commands.")
                if self.prompt is not None:  # There will be no second chance.
                    yield line
            elif line.strip():
                yield line

    def inputs(self) -> Iterator[str]:
        if self.prompt is not None:
            piped = read_to_the_end(self.notice)
            yield f"{self.prompt}\n\n{piped}" if piped.strip() else self.prompt
            return
        while not self.unread and (line := self.read_message()) is not None:
            yield line

    def read_message(self) -> str | None:
        self.emit("ready")
        return None if self.unread else self.next_line(lambda _: self.read_line())

    def next_line(self, read_rest: Callable[[str], str | None]) -> str | None:
        """Lines that were typed ahead come first. The last may lack its end."""
        line, ended, self.typed_ahead = self.typed_ahead.partition("\n")
        rest = "" if ended else read_rest(line)
        return None if rest is None else line + rest

    def read_line(self) -> str | None:
        """None at the end of input."""
        line = read_piped(False) if sys.stdin else ""
        return line.rstrip("\r\n") if line else None

    @property
    def can_ask(self) -> bool:
        return self.prompt is None

    def confirm(self, title: str, preview: object, always: str = "") -> str:
        """Ask for approval. The answer is as typed, and empty if nobody is there.

        `always` says what the answer "always" would cover.
        """
        if not self.can_ask:
            self.notice(f"Refused {title}: -p cannot ask. Use --allow or --yes.")
            return ""
        self.asked = preview
        self.typed_ahead += take_typing(patient=True)
        self.emit("question", title=title, preview=str(preview), always=always)
        answer = self.read_answer() or ""
        self.check()
        return answer

    def read_answer(self) -> str | None:
        return self.read_line()

    # Output

    def notice(self, text: str) -> None:
        self.emit("notice", text=text)

    def request(self, url: str, body: dict[str, Any], quiet: bool) -> None:
        sent = history_in(body)
        if self.wire:
            old = 0
            for before, now in zip(self.last_sent, sent, strict=False):
                if before != now:
                    break
                old += 1
            self.last_sent = sent
            self.emit("wire_request", url=url, body=body, first_new=old)
        self.emit("request", messages=len(sent), quiet=quiet)

    def show_call(self, call: Mapping[str, Any]) -> None:
        self.emit("call", id=call["id"], **call["function"])

    def show_change(self, preview: object) -> None:
        """What an action did to a file, unless a question has just shown it."""
        if not isinstance(preview, Diff):
            return
        self.results.change = Diff(preview.before, preview.after)  # less to keep
        if preview is self.asked:
            return
        added, removed = preview.size()
        diff = str(preview) if added + removed <= SHORT_LINES else None
        short = diff if diff and len(diff) <= SHORT_TEXT else None
        self.emit("change", added=added, removed=removed, diff=short)

    def show_result(self, call: Mapping[str, Any], text: str) -> None:
        self.emit("result", id=call["id"], text=text)

    def show_whole_result(self, back: str) -> None:
        if fields := self.results.whole(back):
            self.emit("whole_result", **fields)
        elif kept := len(self.results.latest):
            self.notice(f"Give /result a number from 1, the latest, to {kept}.")
        else:
            self.notice("No tool has given a result since the program started.")

    def show_messages(self, messages: Sequence[Mapping[str, Any]]) -> None:
        self.emit("messages", messages=list(messages))

    def show_tools(self, schemas: Sequence[Mapping[str, Any]]) -> None:
        self.emit("tools", tools=[schema["function"] for schema in schemas])

    def show_context(self, sizes: Mapping[str, int], budget: int) -> None:
        self.emit("context", sizes=dict(sizes), budget=budget)

    def show_compaction(self, count: int, before: int, after: int) -> None:
        self.emit("compaction", summarised=count, before=before, after=after)

    def show_session(self, path: object, history: Sequence[Mapping[str, Any]]) -> None:
        last: list[Mapping[str, Any]] = []
        for entry in history[-20:]:
            if "role" in entry:
                last.append(entry)
            elif entry["keep"] == 0:  # a branch: what is above it was abandoned
                last = []
        total = sum("role" in entry for entry in history)
        self.emit("session", path=str(path), count=total, last=last[-4:])
