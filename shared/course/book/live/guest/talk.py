"""A conversation with a stage, or with a learner's agent.

Python in a browser cannot stop to wait for a person. But the mock always gives the same
answer to the same request. So for each line, we run the agent again from its start on
all the lines so far, and give the page only the events that it has not seen.
"""

import os
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from traceback import StackSummary
from typing import Any, NoReturn

import httpx

from shared.cli import flags, stages
from shared.course.book.live.guest import alarm
from shared.course.book.live.guest.folders import Texts, fill, texts_in
from shared.course.book.live.guest.frames import Frame
from shared.course.book.live.guest.page_ui import PACE, PageUI, Printed, Tape, Waiting
from shared.course.lab.blame import Witness, unparsed
from shared.course.lab.verdict import PATIENCE
from shared.errors import Failure
from shared.launch import announce
from shared.llm.endpoint import connect
from shared.mock.engine import SLOW, Mock
from shared.text import visible

SESSION = "chat.jsonl"
MAX_FRAMES = 200  # that are shown of a loop that never ended


class Stuck(BaseException):
    pass


def run(scene: dict[str, Any], tape: dict[str, Any], code: Texts | None) -> Frame:
    """`code` is a learner's. A scene that `resumes` has every file, not just extras."""
    folder = stages.STAGES[scene["stage"] - 1]
    if code:
        folder = fill(Path.home() / "my_agent", code)
        stages.forget(folder)
    sample = {} if scene.get("resumes") else texts_in(stages.SAMPLE)
    os.chdir(fill(Path.home() / "sample", sample | scene["files"]))
    conversation = Conversation(folder, scene["flags"], Tape(**tape))
    ui, ending = conversation.ui, conversation.play()
    return {"frames": ui.frames, "waits": ui.waits_for, "ending": visible(ending)}


class Conversation:
    def __init__(self, folder: Path, argv: list[str], tape: Tape) -> None:
        self.folder, self.witness = folder, Witness(folder, ())
        options = self.options = flags.parse(folder, argv)
        options.wire, options.session = True, options.session or Path(SESSION)
        options.ui = self.ui = PageUI(options, tape)
        self.ui.settings = {"fault": self.set_fault, "budget": self.set_budget}
        self.ui.surroundings = self.surroundings
        self.agent: Any = None
        self.files: Texts | None = None

    def play(self) -> str:
        """Why the program ended. Empty if it is only waiting."""
        printed, watch = Printed(self.ui), alarm.if_stuck(self.give_up)
        try:
            with redirect_stdout(printed), redirect_stderr(printed), watch:
                alarm.wind()
                self.start()
        except Waiting:
            return ""
        except (Stuck, Failure) as error:
            return str(error)
        except SyntaxError as error:
            return unparsed(os.path.basename(error.filename or ""), error)
        except BaseException as error:
            return self.witness.explain(error)
        finally:
            with suppress(Exception):  # Only v5 has one, and a learner's may be broken.
                self.agent.session.close()
        return "The program has ended."

    def start(self) -> None:
        options = self.options
        self.mock, options.client = Mock.for_options(options), connect(options)
        options.client.http = httpx.Client(transport=httpx.MockTransport(self.respond))
        module = stages.load(self.folder)
        self.agent = module.build(options)
        announce(self.agent, self.folder, options)
        module.main(self.agent)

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
        if (files := texts_in(self.options.workspace)) != self.files:
            frame["files"] = self.files = files
        with suppress(Exception):  # Before v4 there is none to measure.
            sizes = [(str(name), int(n)) for name, n in self.agent.sizes().items()]
            budget = int(self.agent.context.budget)
            frame["context"] = {"sizes": sizes, "budget": budget}
        return frame
