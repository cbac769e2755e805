"""One step's run. We play both the user and the model, with the program between."""

import contextlib
import random
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from shared.course.capstone.exchange import Exchange
from shared.course.capstone.model import Model, Request, assistant
from shared.course.capstone.program import Program
from shared.course.capstone.step import Unmet, expect, word
from shared.mock.engine import error
from shared.schema import Json

MAX_OUTPUT = 5_000_000  # bytes that one process may print
MAX_ASIDE = 10  # requests in a row that are not the one that a step waits for
TICK = 0.01  # seconds between looks at the output, the process and the disk


class Trial:
    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.command, self.timeout = command, timeout
        self.model, self.program, self.exchange = Model(), Program(), Exchange()
        self.budget = random.randrange(90_000, 110_000)
        # Set by a step that expects requests for a summary: it writes the reply.
        self.summarise: Callable[[Request], str] | None = None

    @contextlib.contextmanager
    def prepared(self) -> Iterator[None]:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        with folder as top, self.model.serving():
            self.workspace = Path(top).resolve() / word()
            self.workspace.mkdir()
            self.session = self.workspace.with_name(f"{word()}.jsonl")
            try:
                yield
            finally:
                self.program.stop()

    # The user's side

    def start(self) -> None:
        self.exchange.note("The program starts.")
        self.program = Program()
        settings = {
            "PINOCCHIO_BASE_URL": self.model.url,
            "PINOCCHIO_API_KEY": self.model.key,
            "PINOCCHIO_MODEL": self.model.name,
            "PINOCCHIO_WORKSPACE": str(self.workspace),
            "PINOCCHIO_BUDGET": str(self.budget),
            "PINOCCHIO_SESSION": str(self.session),
        }
        self.program.start(self.command, settings)

    def type(self, *lines: str) -> None:
        for line in lines:
            self.exchange.typed(line)
        self.program.lines.put("\n".join(lines))

    def close_input(self) -> None:
        self.exchange.note("The input ends.")
        self.program.lines.put(None)

    def shows(self, text: str) -> None:
        output = self.program.job.output
        self.wait(lambda: text in output.text(), f'"{text}" on stdout (is it flushed?)')

    def exits(self) -> None:
        """Wait for a clean exit, answering any last requests on the way."""
        waiting, has_exited = self.model.waiting, self.program.has_exited
        for _ in range(MAX_ASIDE):
            self.wait(lambda: not waiting.empty() or has_exited(), "it to exit")
            if has_exited():
                status = self.program.status
                return expect(status == 0, f"It exited with status {status}, not 0.")
            if not self.gave_summary(request := self.take()):
                self.answer(request)
        raise Unmet("It kept sending requests after the end of its input.")

    def restart(self) -> None:
        self.close_input()
        self.exits()
        self.start()

    # The model's side

    def request(self, wanted: str) -> Request:
        """The next request that is not for a summary."""
        for _ in range(MAX_ASIDE):
            self.wait(lambda: not self.model.waiting.empty(), wanted)
            if not self.gave_summary(request := self.take()):
                return request
        raise Unmet(f"It sent {MAX_ASIDE} requests in a row that offer no tools.")

    def take(self) -> Request:
        request = self.model.waiting.get()
        self.exchange.received(request)
        expect(not request.flaw, f"The server refuses this request. {request.flaw}")
        expect(
            request.body.get("model") == self.model.name,
            'The request\'s "model" is not the value of PINOCCHIO_MODEL.',
        )
        expect(
            request.size() <= 2 * self.budget,
            f"The request has {request.size():,} tokens, which is more than twice "
            f"the budget of {self.budget:,}.",
        )
        return request

    def gave_summary(self, request: Request) -> bool:
        if self.summarise is None or request.tools():
            return False
        self.reply(request, assistant(self.summarise(request)))
        return True

    def reply(self, request: Request, message: Json) -> None:
        self.exchange.replied(message)
        request.send(message)

    def answer(self, request: Request, more: str = "") -> str:
        """End the turn with a new word, and return the word."""
        said = word()
        self.reply(request, assistant(f"The answer is {said}.{more}"))
        return said

    def call(self, request: Request, *calls: Json, reasoning: str = "") -> None:
        message: Json = {"role": "assistant", "content": "", "tool_calls": list(calls)}
        if reasoning:
            message["reasoning_content"] = reasoning
        self.reply(request, message)

    def refuse(self, request: Request, status: int, why: str, wait: int = 0) -> None:
        header = f', with "Retry-After: {wait}"' if wait else ""
        self.exchange.note(f"The server answers HTTP {status}{header}.")
        headers = {"Retry-After": str(wait)} if wait else {}
        request.response.put(error(status, why, headers))

    # Both sides

    def say(self, line: str) -> Request:
        """Type a line, and return the request that it causes."""
        self.type(line)
        request = self.request("a request with the line that was typed")
        expect(
            line in request.text("user"),
            "No user message in the request holds the line that was just typed.",
        )
        return request

    def move_on(self) -> Request:
        """Like `say`, where the program may first finish an earlier turn, or not."""
        self.type(line := f"Next comes {word()}.")
        for _ in range(MAX_ASIDE):
            request = self.request(f'a request with the line "{line}"')
            if line in request.text("user"):
                return request
            self.answer(request)
        raise Unmet(f'It kept sending requests, and none had the line "{line}"')

    def results(self, *calls: Json) -> tuple[Request, list[str]]:
        """The next request, and the result that it has for each of these calls."""
        request = self.request("a request with the result of each call")
        return request, [result_of(made, request) for made in calls]

    def wait(self, has_happened: Callable[[], object], wanted: str) -> None:
        deadline = time.monotonic() + self.timeout
        while True:
            exited = self.program.has_exited()  # first, or we could miss its last act
            expect(not self.model.complaint, self.model.complaint)
            expect(
                self.program.printed() <= MAX_OUTPUT,
                f"It printed more than {MAX_OUTPUT // 10**6} MB, and was stopped.",
            )
            if has_happened():
                return
            expect(
                not exited,
                f"It exited with status {self.program.status} while we waited "
                f"for {wanted}.",
            )
            expect(
                time.monotonic() < deadline,
                f"We waited {self.timeout:g} s for {wanted}, and then stopped it.",
            )
            self.model.arrival.wait(TICK)
            self.model.arrival.clear()

    # The disk

    def file(self, text: str, suffix: str = ".txt") -> str:
        """Put a new file in the workspace, and return its name."""
        name = word() + suffix
        (self.workspace / name).write_bytes(text.encode())
        return name

    def script(self, source: str) -> str:
        """A command that runs this Python, so that it means the same in any shell."""
        # No quoting suits every shell of Windows, so there it is first on PATH.
        python = "python" if sys.platform == "win32" else shlex.quote(sys.executable)
        return f"{python} -S {self.file(source, '.py')}"


def result_of(made: Json, request: Request) -> str:
    name, result = made["function"]["name"], request.result(made)
    which = f"the {name} call with the id {made['id']}"
    if result is None:
        raise Unmet(f"The request has no tool message for {which}.")
    expect(result.strip(), f"The result of {which} is empty.")
    return result
