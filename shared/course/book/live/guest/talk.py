"""A conversation with a stage, or with a learner's agent.

Python in a browser cannot stop to wait for a person. But the mock always gives the same
answer to the same request. So for each line, we run the agent again from its start on
all the lines so far, and give the page only the events that it has not seen.
"""

import json
import os
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from traceback import StackSummary
from typing import Any, NoReturn

import httpx

from shared.cli import advice, flags, stages
from shared.course.book.live.guest import alarm
from shared.course.book.live.guest.folders import Texts, fill, texts_in
from shared.course.book.live.guest.frames import Frame
from shared.course.book.live.guest.page_ui import PACE, PageUI, Printed, Tape, Waiting
from shared.course.lab.blame import Witness, unparsed
from shared.course.lab.catalogue import write_files
from shared.course.lab.verdict import PATIENCE
from shared.errors import Failure
from shared.launch import announce, lacking_in_shared
from shared.llm.endpoint import connect
from shared.mock.engine import SLOW, Mock
from shared.mock.server import DEFAULT_URL
from shared.options import Options
from shared.text import visible

UNNAMED = "new.jsonl"  # the session of a command that names none
MAX_FRAMES = 200  # that are shown of a loop that never ended


class Stuck(BaseException):
    pass


def run(command: str, files: Texts, tape: Any, code: Texts | None) -> Frame:
    """`command` is as in a terminal. `code` is a lab's, or the reader's agent."""
    given = texts_in(stages.SAMPLE) if tape["fresh"] else {}
    os.chdir(fill(Path.home() / "sample", given | files))
    talk = Conversation(Tape(**tape))
    ending, ui = talk.play(command, code), talk.ui
    found = {"frames": ui.frames, "waits": ui.waits_for, "ending": visible(ending)}
    history = "".join(json.dumps(entry, default=str) + "\n" for entry in talk.history())
    return found | {"history": history, **talk.surroundings()}


class Conversation:
    def __init__(self, tape: Tape) -> None:
        self.witness, self.mock = Witness(Path.home() / "my_agent", ()), Mock()
        self.workspace, self.ui = Path.cwd(), PageUI(Options(wire=True), tape)
        self.ui.settings = {
            "fault": self.set_fault,
            "budget": self.set_budget,
            "files": lambda files: write_files(self.workspace, files),
        }
        self.ui.surroundings = self.surroundings
        self.session = self.workspace / tape.session
        self.agent: Any = None
        self.files: Texts | None = None

    def play(self, command: str, code: Texts | None) -> str:
        """Why the program ended. Empty if it is only waiting."""
        printed, watch = Printed(self.ui), alarm.if_stuck(self.give_up)
        try:
            with redirect_stdout(printed), redirect_stderr(printed), watch:
                alarm.wind()
                words = shlex.split(command)[1:] or [""]
                Path(UNNAMED).unlink(missing_ok=True)
                if code and "mine.py" in code:
                    return self.start_own(words, code["mine.py"])
                self.start(words, code)
        except Waiting:
            return ""
        except (Stuck, Failure) as error:
            return str(error)
        except SyntaxError as error:
            return unparsed(os.path.basename(error.filename or ""), error)
        except ImportError as error:
            return lacking_in_shared(error) or str(error)
        except BaseException as error:
            return self.witness.explain(error)
        finally:
            with suppress(Exception):  # Only v5 has one, and a learner's may be broken.
                self.agent.session.close()
        return "The program has ended."

    def start(self, words: list[str], code: Texts | None) -> None:
        folder = fill(self.witness.folder, code) if code else stages.find(words[0])
        os.chdir(self.workspace)
        stages.forget(self.witness.folder)
        here = ["--cwd=."] * (stages.number_of(folder) > 1)
        options = flags.parse(folder, [*words[3 if code else 1 :], *here])
        if not options.uses_mock or options.extras:
            raise Failure("A real model and the extras need a terminal.")
        self.ui.tape.inputs[:0] = [["line", options.prompt]] if options.prompt else []
        options.prompt, options.session, options.ui = None, self.session, self.ui
        options.resume_latest = False
        self.mock, options.client = Mock.for_options(options), connect(options)
        options.client.http = httpx.Client(transport=httpx.MockTransport(self.respond))
        module = stages.load(folder)
        self.agent = module.build(options)
        if hasattr(self.agent, "gate"):
            advice.review(self.agent, options)
        announce(self.agent, folder, options)
        module.main(self.agent)

    def start_own(self, words: list[str], text: str) -> str:
        from shared.course import serve  # These would slow the start of every page.
        from shared.course.book.live.guest import script
        from shared.course.capstone.program import settings
        from shared.course.serve import models

        def respond(request: httpx.Request) -> httpx.Response:
            with suppress(ValueError, LookupError, TypeError):
                self.ui.request("", json.loads(request.content), quiet=True)
            return self.respond(request)

        def line() -> bytes:
            sys.stdout.flush()
            return f"{self.ui.next_input('> ', 'message')}\n".encode()

        def show(data: bytes) -> None:
            self.ui.deliver({"type": "printed", "text": data.decode(errors="replace")})

        if words[0] != "serve":
            raise Failure("This box takes only: pinocchio serve -- python mine.py")
        args = serve.parse(words[1:])[0]
        if flags.model_choices(args):
            raise Failure("A real model needs a terminal.")
        self.mock = models.mock(args.stage, args.fault)
        places = self.workspace, args.budget, self.session
        given = settings(DEFAULT_URL, "mock-key", "mock", *places)
        status = script.run(text, given, respond, line, show, show)
        return f"Your program has ended, with status {status}."

    def history(self) -> list[Any]:
        return getattr(self.agent, "messages", None) or self.ui.last_sent

    def respond(self, request: httpx.Request) -> httpx.Response:
        self.ui.pace = SLOW if self.mock.strikes("slow") else PACE
        return self.mock.handle(request)

    def give_up(self, stack: StackSummary) -> NoReturn:
        del self.ui.frames[MAX_FRAMES:]
        raise Stuck(self.witness.stuck(PATIENCE, stack))

    def set_fault(self, name: str) -> None:
        self.mock.fault = name
        self.ui.notice(f"At its next chance, the mock {flags.FAULTS[name]}.")

    def set_budget(self, tokens: int) -> None:
        with suppress(AttributeError):  # A learner's agent may have no context yet.
            self.agent.context.budget = tokens
            self.ui.notice(f"The budget is now {tokens:,} tokens.")

    def surroundings(self) -> Frame:
        """The files, if they have changed, and what fills the context window."""
        frame: Frame = {}
        if (files := texts_in(self.workspace)) != self.files:
            frame["files"] = self.files = files
        with suppress(Exception):  # Before v4 there is none to measure.
            sizes = [(str(name), int(n)) for name, n in self.agent.sizes().items()]
            budget = int(self.agent.context.budget)
            frame["context"] = {"sizes": sizes, "budget": budget}
        return frame
