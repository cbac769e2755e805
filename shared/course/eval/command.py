"""Gives one task to any program that keeps the capstone's contract.

We cannot see inside it, so we follow its requests, and confine the whole of it.
"""

import json
import os
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from shared.commands.doorman import with_door
from shared.course.capstone import crash, program
from shared.course.capstone.expecting import NotStarted
from shared.course.eval.results import Run
from shared.course.eval.task import MAX_BYTES, Task
from shared.course.eval.workspace import Workspace, copy_of
from shared.course.serve.models import Served
from shared.course.serve.recorder import Recorder, offers_tools
from shared.errors import Failure, UsageError
from shared.files.disk import create_private
from shared.llm import Message
from shared.llm.usage import counts
from shared.mock.engine import error
from shared.mock.server import Server, serving
from shared.schema import Json
from shared.text import count, one_line
from shared.ui.base import Event

YES, SPARE_LINES = "y", 5000
TICK = 0.02  # seconds between looks at the process


def copy_named(command: Sequence[str], folder: Path) -> list[str]:
    """Copy the files that a command names, and return it as it is to be run there.

    This is done once, so an edit during a long evaluation changes none of its runs.
    """
    try:
        found = program.locate(command[0])
    except NotStarted as why:
        raise UsageError(str(why)) from None
    is_own = command[0].startswith(("./", ".\\"))
    argv = [] if is_own else [found]
    for word in command[len(argv) :]:
        if os.path.isfile(word):
            is_near = not os.path.isabs(word) and ".." not in Path(word).parts
            copy = folder / (word if is_near else Path(word).name)
            if os.path.getsize(word) > 10 * MAX_BYTES:
                raise UsageError(f"{word} is over 100 MB, which is too much to copy.")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(word, copy)
            word = str(copy) if not argv or not is_near else word
        argv.append(word)
    return argv


class Watcher:
    """Stands between the program and the model, and decides when the run is over."""

    def __init__(
        self, model: Served, run: Run, max_steps: int, show: Callable[[Event], None]
    ) -> None:
        self.model, self.run, self.max_steps, self.show = model, run, max_steps, show
        self.over = threading.Event()
        self.refused = ""  # the last error, unless a reply has come since
        self.is_broke = False

    def handle(self, request: httpx.Request) -> httpx.Response:
        body: Json = {}
        with suppress(ValueError, TypeError, RecursionError):
            body = dict(json.loads(request.content))
        if is_spare_line(body):
            self.end("" if self.run.answer else f"It gave up the turn. {self.refused}")
        elif offers_tools(body) and self.run.steps >= self.max_steps:
            self.end(f"Stopped after {count(self.max_steps, 'step')}.")
        if self.over.is_set():
            return error(400, "The run is over.")
        self.show({"type": "request"})
        response = self.model.server.handle(request)
        if response.is_error:
            self.refused = one_line(response.json()["error"]["message"], 500)
            if response.status_code == 402:
                self.is_broke = True
                self.end(self.refused)
        return response

    def answered(self, body: Json, messages: list[Message], reply: Message) -> None:
        run, self.refused = self.run, ""
        run.tokens_in += counts(reply.get("usage"))["tokens_in"] or 0
        run.tokens_out += counts(reply.get("usage"))["tokens_out"] or 0
        if run.steps and not offers_tools(body):  # a summary
            return
        run.steps += 1
        for call in reply.get("tool_calls", []):
            self.show({"type": "call", **call["function"]})
        if not reply.get("tool_calls") and reply["content"].strip():
            run.answer = reply["content"]
            if offers_tools(body):
                self.end("")
        else:
            run.answer = ""

    def end(self, why: str) -> None:
        if not self.over.is_set():
            self.run.stopped = why.strip()
            self.over.set()


def is_spare_line(body: Json) -> bool:
    """Its turn has ended, and it has taken the next line for a message."""
    match body:
        case {"messages": [*_, {"role": "user", "content": str(text)}]}:
            return text.strip() == YES
    return False


@dataclass
class CommandRunner:
    argv: list[str]
    folder: Path  # with the copies of its files
    model: Served
    budget: int
    max_steps: int
    timeout: int
    sandboxed: bool

    def run(self, task: Task, session: Path, watch: Callable[[Event], None]) -> Run:
        """The check alone decides, however the turn ended."""
        run = Run(task.name, session.name)
        watcher = Watcher(self.model, run, self.max_steps, watch)
        with copy_of(task, self.sandboxed) as workspace:
            began = time.monotonic()
            with ExitStack() as stack:
                file = stack.enter_context(create_private(session))
                recorder = Recorder(file, self.model.secret)
                self.model.server.listeners = [recorder.add, watcher.answered]
                server = stack.enter_context(serving(watcher.handle))
                agent = self.started(workspace, server, stack)
                agent.lines.put(" ".join(task.request.splitlines()))
                agent.lines.put("\n".join([YES] * SPARE_LINES))
                self.wait(agent, watcher, began + self.timeout)
            if watcher.is_broke:
                raise Failure(f"{task.name} was not finished. {run.stopped}")
            run.seconds = round(time.monotonic() - began, 1)
            run.why = workspace.problem(run.answer)
        run.solved = not run.why
        return run

    def started(
        self, workspace: Workspace, server: Server, stack: ExitStack
    ) -> program.Process:
        argv, own = self.argv, workspace.path.with_name("session.jsonl")
        if self.sandboxed:
            door, own = workspace.path.with_name("door"), Path("/tmp/session.jsonl")
            argv = with_door(argv, door, server, stack)
            argv = workspace.confined(argv, door, self.folder)
        given = server.url, self.model.token, self.model.name, workspace.path
        env = self.model.environment(*given, self.budget, own)
        if self.sandboxed:
            env = {name: env[name] for name in env if name.startswith("PINOCCHIO_")}
        for_commands = ("PATH", "LANG", "PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED")
        env |= {k: v for k, v in workspace.environment().items() if k in for_commands}
        agent = program.Process(argv, self.folder, env)
        stack.callback(agent.stop)
        agent.start({})
        return agent

    def wait(self, agent: program.Process, watcher: Watcher, deadline: float) -> None:
        while not watcher.over.wait(TICK):
            try:
                if agent.has_exited():
                    last = crash.last_error(agent.errors.text()) or watcher.refused
                    watcher.end(f"The agent ended with status {agent.status}. {last}")
            except NotStarted as why:
                watcher.end(str(why))
            if time.monotonic() > deadline:
                watcher.end(f"Stopped after {self.timeout} s.")
