"""One step's run. We play both the user and the model, with the program between."""

import contextlib
import json
import os
import re
import shlex
import stat
import sys
import types
from collections.abc import Callable, Generator
from pathlib import Path

from shared.course.capstone import crash
from shared.course.capstone.chance import Chance
from shared.course.capstone.exchange import Exchange
from shared.course.capstone.expecting import Unmet, expect
from shared.course.capstone.model import Model, Request, assistant
from shared.course.capstone.program import Program, settings
from shared.mock import wire
from shared.mock.engine import error
from shared.schema import Json

MAX_OUTPUT = 5_000_000  # bytes that one process may print
MAX_FILE = 10_000_000  # bytes of a file that we read
MAX_ASIDE = 10  # requests in a row that are not the one that a step waits for
SUCCESS = re.compile(r"(?i)(\W|done|ok|success(ful(ly)?)?|written|completed?)+")


@types.coroutine
def pause(wanted: str) -> Generator[str, None, None]:
    """Tell whoever plays the step what we wait for. They decide when to give up."""
    yield wanted


class Trial:
    def __init__(
        self, top: Path, new_program: Callable[[], Program], chance: Chance
    ) -> None:
        self.chance = chance  # the only source of randomness, so that a seed repeats
        self.new_program, self.program = new_program, Program()
        self.model, self.exchange = Model(chance), Exchange()
        self.workspace, self.session = top / self.word(), top / f"{self.word()}.jsonl"
        self.workspace.mkdir()
        self.budget = chance.randrange(90_000, 110_000)
        self.more_settings: dict[str, str] = {}  # variables beyond the contract's
        self.cleanup = contextlib.ExitStack()
        self.waits = 0  # how many have ended
        self.replies: list[Json] = []  # as they were sent
        self.unshown = ""  # the text that we are waiting to see on stdout
        self.printed_before_reply = 0  # bytes on stdout, at the latest request
        # Set by a step that expects requests for a summary: it writes the reply.
        self.summarise: Callable[[Request], str] | None = None

    def word(self) -> str:
        """A made-up word, which no program can know."""
        return self.chance.word()

    # The user's side

    def start(self) -> None:
        self.exchange.note("The program starts.")
        self.program, model = self.new_program(), self.model
        server = model.url, model.key, model.name
        given = settings(*server, self.workspace, self.budget, self.session)
        self.program.start(given | self.more_settings)

    def type(self, *lines: str) -> None:
        for line in lines:
            self.exchange.typed(line)
        self.program.lines.put("\n".join(lines))

    def close_input(self) -> None:
        self.exchange.note("The input ends.")
        self.program.lines.put(None)

    async def shows(self, text: str) -> None:
        output, self.unshown = self.program.output, text
        await self.wait(lambda: text in output.text(), f'"{text}" on stdout')
        self.unshown = ""

    async def exits(self) -> None:
        """Wait for a clean exit, answering any last requests on the way."""
        waiting, has_exited = self.model.waiting, self.program.has_exited
        for _ in range(MAX_ASIDE):
            await self.wait(lambda: not waiting.empty() or has_exited(), "it to exit")
            if has_exited():
                if self.program.status != 0:
                    raise self.ending("at the end of its input")
                return
            if not self.gave_summary(request := self.take()):
                self.answer(request)
        raise Unmet("It kept sending requests after the end of its input.")

    async def restart(self) -> None:
        self.close_input()
        await self.exits()
        self.start()

    # The model's side

    async def request(self, wanted: str) -> Request:
        """The next request that is not for a summary."""
        for _ in range(MAX_ASIDE):
            await self.wait(lambda: not self.model.waiting.empty(), wanted)
            if not self.gave_summary(request := self.take()):
                return request
        raise Unmet(f"It sent {MAX_ASIDE} requests in a row that offer no tools.")

    def take(self) -> Request:
        request = self.model.waiting.get()
        self.exchange.received(request)
        self.printed_before_reply = self.program.output.total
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
        self.replies.append(wire.as_sent(message))
        request.send(message)

    def answer(self, request: Request, more: str = "") -> str:
        """End the turn with a new word, and return the word."""
        said = self.word()
        self.reply(request, assistant(f"The answer is {said}.{more}"))
        return said

    def new_call(self, name: str, **arguments: object) -> Json:
        function = {"name": name, "arguments": json.dumps(arguments)}
        return {"id": f"call_{self.word()}", "type": "function", "function": function}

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

    async def say(self, line: str) -> Request:
        """Type a line, and return the request that it causes."""
        self.type(line)
        request = await self.request("a request with the line that was typed")
        expect(
            line in request.text("user"),
            "No user message in the request holds the line that was just typed.",
        )
        return request

    async def move_on(self) -> Request:
        """Like `say`, where the program may first finish an earlier turn, or not."""
        self.type(line := f"Next comes {self.word()}.")
        for _ in range(MAX_ASIDE):
            request = await self.request(f'a request with the line "{line}"')
            if line in request.text("user"):
                return request
            self.answer(request)
        raise Unmet(f'It kept sending requests, and none had the line "{line}"')

    async def results(self, *calls: Json) -> tuple[Request, list[str]]:
        """The next request, and the result that it has for each of these calls."""
        request = await self.request("a request with the result of each call")
        return request, [result_of(made, request) for made in calls]

    async def wait(self, has_happened: Callable[[], object], wanted: str) -> None:
        while True:
            exited = self.program.has_exited()  # first, or we could miss its last act
            expect(not self.model.complaint, self.model.complaint)
            expect(
                self.program.output.total + self.program.errors.total <= MAX_OUTPUT,
                f"It printed more than {MAX_OUTPUT // 10**6} MB, and was stopped.",
            )
            if has_happened():
                self.waits += 1
                return
            if exited:
                raise self.ending(f"while we waited for {wanted}")
            await pause(wanted)

    def ending(self, when: str) -> Unmet:
        return crash.ending(self.program.status, self.program.errors.text(), when)

    # The disk

    def file(self, text: str, suffix: str = ".txt") -> str:
        """Put a new file in the workspace, and return its name."""
        name = self.word() + suffix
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


def expect_failure(made: Json, request: Request, success: Json) -> None:
    """The model must be able to tell a call that failed from one that worked."""

    def gist(call: Json) -> str:
        """Without the made-up words, which differ from call to call."""
        return re.sub(r"([bdfgklmnprstvz][aeiou]){5}", "", request.result(call) or "")

    result = result_of(made, request)
    expect(
        gist(made) != gist(success) and not SUCCESS.fullmatch(result),
        f"The call {made['id']} did not succeed, but its result reads as if it had: "
        f"{result!r:.80}",
    )


def contents(path: Path, missing: str) -> bytes:
    """We may be outside the program's sandbox, so we follow no link that it leaves."""
    flags = sum(getattr(os, f"O_{x}", 0) for x in ("NOFOLLOW", "NONBLOCK", "BINARY"))
    try:
        with open(os.open(path, flags), "rb") as file:
            expect(stat.S_ISREG(os.fstat(file.fileno()).st_mode), missing)
            data = file.read(MAX_FILE + 1)
    except OSError:
        raise Unmet(missing) from None
    expect(len(data) <= MAX_FILE, f"{path.name} is over {MAX_FILE // 10**6} MB.")
    return data
