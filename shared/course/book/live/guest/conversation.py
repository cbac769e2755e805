"""One run of a careful stage, or of a lab, on a tape of input."""

import json
import os
import shlex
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
from shared.options import Options

UNNAMED = "new.jsonl"  # the session of a command that names none
MAX_FRAMES = 200  # that are shown of a loop that never ended


class Stuck(BaseException):
    pass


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
            words = shlex.split(command)
        except ValueError:
            return "A quotation mark in the command is not closed."
        try:
            with redirect_stdout(printed), redirect_stderr(printed), watch:
                alarm.wind()
                Path(UNNAMED).unlink(missing_ok=True)
                return self.start(words, code)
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

    def start(self, words: list[str], code: Texts | None) -> str:
        words = words[1:] or [""]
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
        return "The program has ended."

    def record(self) -> dict[str, str]:
        """What the trace is made from."""
        entries = getattr(self.agent, "messages", None) or self.ui.last_sent
        return {"history": "".join(json.dumps(e, default=str) + "\n" for e in entries)}

    def respond(self, request: httpx.Request) -> httpx.Response:
        self.ui.pace = SLOW if self.mock.strikes("slow") else PACE
        return self.mock.handle(request)

    def give_up(self, stack: StackSummary) -> NoReturn:
        del self.ui.frames[MAX_FRAMES:]
        self.files = None  # The frame that had them may be among those.
        self.stop(Stuck(self.witness.stuck(PATIENCE, stack)))

    def stop(self, why: BaseException) -> NoReturn:
        raise why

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
