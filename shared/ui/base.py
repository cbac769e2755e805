"""What every interface does. All output is an event, which a subclass shows."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from shared.errors import Failure, UsageError
from shared.options import Options

Event = dict[str, Any]
MAX_INPUT = 10_000_000  # bytes in one piped message


class UI:
    def __init__(self, options: Options) -> None:
        self.prompt = options.prompt
        self.wire = options.wire
        self.status = 0  # for the shell, when the program ends
        self.commands: dict[str, Callable[[str], object]] = {}
        self.last_sent: list[Any] = []
        self.answer = ""
        self.tokens = [0, 0]

    def show(self, event: Event) -> None:
        raise NotImplementedError

    def emit(self, kind: str, /, **fields: Any) -> None:
        if kind == "reply":
            for index, name in enumerate(("prompt_tokens", "completion_tokens")):
                if isinstance(fields["usage"].get(name), int):
                    self.tokens[index] += fields["usage"][name]
            if not fields["quiet"]:
                self.answer = fields["message"]["content"]
        self.show({"type": kind, **fields})
        if kind == "reply" and self.wire:
            self.show({"type": "wire_reply", "message": fields["message"]})

    # Input

    def lines(self) -> Iterator[str]:
        """What the user says. Slash commands are run here, and not passed on."""
        for line in self.inputs():
            word, _, rest = line.strip().partition(" ")
            name = word.lower()
            if name in ("/exit", "/quit"):
                return
            if name == "/help":
                self.emit("help", commands=["/help", "/exit", *self.commands])
            elif name in self.commands:
                with self.turn():
                    self.commands[name](rest.strip())
            elif re.fullmatch(r"/\w+( +\d+)?", line.strip()) and self.prompt is None:
                self.notice(f"There is no {word} here. /help lists the commands.")
            elif word:
                yield line

    def inputs(self) -> Iterator[str]:
        if self.prompt is not None:
            piped = "" if sys.stdin is None or sys.stdin.isatty() else read_piped(True)
            yield f"{self.prompt}\n\n{piped}" if piped.strip() else self.prompt
            return
        while (line := self.read_message()) is not None:
            yield line

    def read_message(self) -> str | None:
        self.emit("ready")
        return self.read_line()

    def read_line(self) -> str | None:
        """None at the end of input."""
        line = read_piped(False) if sys.stdin else ""
        return line.rstrip("\r\n") if line else None

    def confirm(self, title: str, preview: str) -> str:
        """Ask for approval. The answer is as typed, and empty if nobody is there."""
        if self.prompt is not None:
            self.notice(f"Refused {title}: -p cannot ask. Use --allow or --yes.")
            return ""
        self.emit("question", title=title, preview=preview)
        return self.read_answer() or ""

    def read_answer(self) -> str | None:
        forget_typing()
        return self.read_line()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """An expected failure, or Ctrl-C, ends this block and not the program."""
        self.answer, self.tokens, status = "", [0, 0], 0
        try:
            yield
        except Failure as error:
            status = error.status
            self.emit("error", text=str(error))
        except KeyboardInterrupt:
            status = 130
            self.emit("error", text="Interrupted.")
        finally:
            self.settle()
        answer = "" if status else self.answer
        sent, received = self.tokens
        self.emit(
            "done", ok=not status, answer=answer, tokens_in=sent, tokens_out=received
        )
        if self.prompt is not None:
            self.status = status

    def settle(self) -> None:
        """Stop anything that is moving on the screen."""

    # Output

    def notice(self, text: str) -> None:
        self.emit("notice", text=text)

    def request(self, url: str, body: dict[str, Any], quiet: bool) -> None:
        if self.wire:
            old = 0
            for before, now in zip(self.last_sent, body["messages"], strict=False):
                if before != now:
                    break
                old += 1
            self.last_sent = body["messages"]
            self.emit("wire_request", url=url, body=body, first_new=old)
        self.emit("request", messages=len(body["messages"]), quiet=quiet)

    def show_call(self, call: Mapping[str, Any]) -> None:
        self.emit("call", id=call["id"], **call["function"])

    def show_result(self, call: Mapping[str, Any], text: str) -> None:
        self.emit("result", id=call["id"], text=text)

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


def read_piped(everything: bool) -> str:
    read = sys.stdin.buffer.read if everything else sys.stdin.buffer.readline
    data = read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise UsageError("The input is over 10 MB. Put it in a file for the agent.")
    if b"\0" in data:
        raise UsageError("The input is binary, or UTF-16. Pipe in UTF-8 text.")
    return data.decode("utf-8-sig", "replace")


def forget_typing() -> None:
    """What was typed before a question appeared is no answer to it."""
    if sys.stdin is None or not sys.stdin.isatty():
        return
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
