"""One storm's conversation, with a program whose next move we do not know.

It may retry, give up a turn, or ask about a call or not. But it reads its lines in
order. So we type a new line, and answer whatever comes until a request holds that line.
By then every earlier line has been used, and no `y` is left waiting.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path

from shared.course.capstone.model import Request, assistant
from shared.course.capstone.storm.rules import Broken, Rule, hold
from shared.course.capstone.trial import Trial
from shared.mock import strict
from shared.schema import Json

BUDGET = 12_000  # tokens: room for two results of 20,000 characters
WINDOW = 2 * BUDGET
MAX_REQUESTS = 40  # between a line and the request that holds it
MAX_SETBACKS = 12  # errors in a row, before a restart and again after it
MOMENT = 2  # seconds that we wait for what a program need never do
Reaction = Callable[[Request], object]


class Conversation:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        trial.budget = BUDGET
        trial.more_settings = {"DEEPSEEK_API_KEY": trial.model.key}
        self.facts: dict[str, int] = {}  # each with the scene in which it was said
        self.new_fact = ""  # of this turn. It counts if the turn ends without trouble.
        self.traces: dict[Path, int] = {}  # each command's file, and its allowed runs
        self.scene = self.fact_scene = self.summaries = 0
        self.ids_restart = self.may_exit = self.has_replied = False
        self.next_step: Reaction | None = None  # to the next request of this turn
        self.next_summary: Reaction | None = None

    # Turns

    async def turn(self, more: str = "") -> Request:
        """Begin a turn with a new fact, and return its first request, unanswered."""
        for setbacks in range(2 * MAX_SETBACKS):
            if setbacks == MAX_SETBACKS:
                self.kill()
                self.start()
            fact = self.trial.word()
            self.trial.type(f"Remember {fact}. {more}".strip())
            if request := await self.request_with(fact):
                if self.new_fact:
                    self.facts[self.new_fact] = self.fact_scene
                self.new_fact, self.fact_scene = fact, self.scene
                self.may_exit, self.next_step = False, None
                self.check_facts(request)
                return request
        raise Broken(
            Rule.GOES_ON,
            f"Its requests are over the model's window of {WINDOW:,} tokens, at every "
            "new line and after a restart too.",
        )

    async def request_with(self, word: str) -> Request | None:
        """None after a setback, in which the program may have dropped the line."""
        for _ in range(MAX_REQUESTS):
            request, program = await self.next_request(), self.trial.program
            if request is None:
                self.check_exit(is_expected=False)
                self.start()
                return None
            if request.size() > WINDOW:
                self.fail(request, 400, strict.too_long(WINDOW, request.size()))
                return None
            if request.tools() and word in request.text("user"):
                return request
            self.respond(request)
            if program is not self.trial.program:  # That killed it.
                return None
        raise Broken(Rule.GOES_ON, "It kept sending requests, without the new line.")

    async def next_request(self) -> Request | None:
        """None if the program has ended."""
        waiting, program = self.trial.model.waiting, self.trial.program
        await self.trial.wait(
            lambda: not waiting.empty() or program.has_exited(),
            "a request with the next line, or the end of the program",
        )
        self.check_traces()
        if waiting.empty():
            return None
        self.trial.exchange.received(request := waiting.get())
        self.check_request(request)
        return request

    def respond(self, request: Request) -> None:
        if request.tools():
            reaction, self.next_step = self.next_step or self.answer, None
        else:
            reaction, self.next_summary = self.next_summary or self.summarise, None
            self.summaries += 1
        reaction(request)

    # The model's side

    def reply(self, request: Request, message: Json) -> None:
        self.has_replied = True
        self.trial.reply(request, message)

    def answer(self, request: Request) -> str:
        self.reply(request, assistant(f"The answer is {(said := self.trial.word())}."))
        return said

    def summarise(self, request: Request) -> None:
        """A fact survives only if the program passes it on."""
        text, known = request.text(), [*self.facts, self.new_fact]
        found = ", ".join(fact for fact in known if fact and fact in text) or "nothing"
        self.reply(request, assistant(f"The user said to remember {found}."))

    def call(self, request: Request, *calls: Json, content: bool = True) -> None:
        for number, call in enumerate(calls if self.ids_restart else []):
            call["id"] = f"call_{number}"
        message: Json = {"role": "assistant", "tool_calls": list(calls)}
        self.reply(request, message | {"content": None} if content else message)

    def fail(self, request: Request, status: int, why: str) -> None:
        """The program may try again, give up the turn and forget its line, or exit."""
        self.may_exit, self.new_fact = True, ""
        self.trial.refuse(request, status, why)

    def command(self, source: str = "", approved: bool = True) -> tuple[Json, Path]:
        """A call of bash, and the file in which it leaves a mark each time it runs."""
        trace = self.trial.workspace / self.trial.word()
        self.traces[trace] = int(approved)
        mark = f"with open('{trace.name}', 'a') as file:\n    file.write('x')\n"
        command = self.trial.script(mark + source.replace("TRACE", repr(trace.name)))
        return self.trial.new_call("bash", command=command), trace

    # The program's life

    def start(self, open_calls: int = 0) -> None:
        """It may ask again about a call that never ran, and is then told no."""
        self.has_replied = self.may_exit = False
        self.next_step = None
        self.trial.start()
        for _ in range(open_calls):
            self.trial.type("n")

    def kill(self) -> None:
        self.trial.exchange.note("The program is killed.")
        self.trial.program.stop()
        self.new_fact = ""
        while not self.trial.model.waiting.empty():
            self.trial.model.waiting.get()

    async def leave(self) -> None:
        """End its input, and wait for it to exit."""
        self.trial.close_input()
        for _ in range(MAX_REQUESTS):
            if (request := await self.next_request()) is None:
                return self.check_exit(is_expected=True)
            self.respond(request)
        raise Broken(Rule.GOES_ON, "It kept sending requests after its input ended.")

    async def give_time(self, has_happened: Callable[[], object]) -> None:
        """Wait for the moment at which a scene would like to strike, if that comes."""
        end, program = time.monotonic() + MOMENT, self.trial.program
        await self.trial.wait(
            lambda: has_happened() or time.monotonic() > end or program.has_exited(),
            "it to act on the reply",
        )
        if program.has_exited():
            self.check_exit(is_expected=False)

    # The rules

    def check_request(self, request: Request) -> None:
        hold(
            Rule.VALID,
            not request.flaw,
            f"The server refuses a request. {request.flaw}",
        )
        for message in request.body["messages"]:
            has_content = (
                message["role"] != "tool" or message.get("content") is not None
            )
            hold(Rule.VALID, has_content, "A tool message has no content.")
        has_key = self.trial.model.key in json.dumps(request.body)
        hold(Rule.SECRET, not has_key, "The API key is in the body of a request.")

    def check_traces(self) -> None:
        for trace, allowed in self.traces.items():
            runs = trace.stat().st_size if trace.exists() else 0
            how = f"ran {runs} times" if allowed else "ran, though nobody approved it"
            hold(Rule.ONCE, runs <= allowed, f"A call {how}.")

    def check_facts(self, request: Request) -> None:
        text = request.text()
        for fact, scene in self.facts.items():
            hold(
                Rule.KEPT,
                fact in text,
                f'In scene {scene} the user said "Remember {fact}", and that is now in '
                "neither a message nor a summary.",
            )

    def check_exit(self, is_expected: bool) -> None:
        if self.may_exit or (is_expected and not self.trial.program.status):
            return
        rule = Rule.ALIVE if self.has_replied else Rule.GOES_ON
        when = "after a reply" if self.has_replied else "as it started"
        raise Broken(rule, str(self.trial.ending(when)))
