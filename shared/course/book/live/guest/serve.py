"""`pinocchio serve -- python mine.py` in the page, as part of a conversation."""

import io
import json
import re
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import NoReturn
from unittest.mock import patch

import httpx

from shared.cli import flags, stages
from shared.course import serve
from shared.course.book.live.guest import script
from shared.course.book.live.guest.conversation import Conversation
from shared.course.book.live.guest.folders import Texts, fill
from shared.course.book.live.guest.limits import FILE, Beyond, kill
from shared.course.book.live.guest.page_ui import Printed, Tape, Waiting
from shared.course.capstone.program import settings
from shared.course.serve import models
from shared.course.serve.log import Log
from shared.course.serve.recorder import Recorder
from shared.errors import Failure

EXAMPLES = ("first_request.py", "first_call.py", "raw_stream.py")


class Served(Conversation):
    """It is the agent's `script.World`."""

    def __init__(self, tape: Tape) -> None:
        super().__init__(tape)
        self.recording, self.has_ended = io.BytesIO(), False
        self.recorder, self.handle = Recorder(self.recording), self.mock.handle

    def start(self, words: list[str], code: Texts | None) -> str:
        if len(words) == 3 and words[:2] == ["python", "-c"]:
            # Here the sessions and the workspace's files share one folder.
            return self.run(re.sub("playground/(mine/)?", "", words[2]), {})
        programs = {f"docs/examples/{name}": stages.example(name) for name in EXAMPLES}
        programs |= code or {}
        if words[:2] != ["pinocchio", "serve"] or words[-1] not in programs:
            raise Failure(f"This box takes: pinocchio serve -- python {FILE}")
        args = serve.parse(words[2:])[0]
        if flags.model_choices(args) or args.cwd:
            raise Failure("A real model, or a folder of yours, needs a terminal.")
        self.mock = models.mock(args.stage, args.fault)
        self.mock.listeners.append(self.recorder.add)
        self.handle = Log(self.mock).handle if args.wire else self.mock.handle
        places = self.workspace, args.budget, self.session
        given = settings(script.URL, "mock-key", "mock", *places)
        fill(Path.home() / "my_agent", {}, enter=True)
        return self.run(programs[words[-1]], given)

    def run(self, text: str, given: dict[str, str]) -> str:
        try:
            with patch("time.sleep"):  # Each new line would repeat every wait so far.
                status = script.run(text, given, self)
        except Beyond as what:
            return f"Your agent needs a terminal, since this page cannot {what}."
        return f"The program has ended, with status {status}."

    def read(self) -> bytes:
        sys.stdout.flush()  # It is a screen here, and no pipe.
        try:
            if not self.has_ended:
                return f"{self.ui.next_input('', 'message')}\n".encode()
        except EOFError:
            self.has_ended = True
        except Waiting as waiting:
            self.stop(waiting)
        return b""

    def stop(self, why: BaseException) -> NoReturn:
        kill(why)

    def show(self, data: bytes) -> None:
        Printed(self.ui).write(data.decode(errors="replace"))

    show_error = show

    def respond(self, request: httpx.Request) -> httpx.Response:
        with suppress(ValueError, LookupError, TypeError):
            self.ui.request("", json.loads(request.content), quiet=True)
        with redirect_stdout(Printed(self.ui)):
            return self.handle(request)

    def refused(self, status: int, why: str) -> None:
        """The agent has the response, and may print it."""

    def spawn(self, command: str) -> NoReturn:
        raise OSError("There is no shell in a browser, so this needs a terminal.")

    def record(self) -> dict[str, str]:
        text = self.recording.getvalue().decode()
        return {"history": text, "tokens": self.recorder.tally() if text else ""}
