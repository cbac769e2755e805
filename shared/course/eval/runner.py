"""Gives one task to an agent in a process of its own, and follows it over `--json`."""

import contextlib
import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from shared.cli import stages
from shared.commands import process
from shared.course.eval.results import Run
from shared.course.eval.task import Task
from shared.course.eval.workspace import Workspace, copy_of
from shared.course.player import child_environment
from shared.files.disk import open_private
from shared.llm.messages import tool_result, user
from shared.llm.usage import counts
from shared.text import count, one_line
from shared.ui.base import Event

CHILD = [sys.executable, "-P", str(Path(__file__).resolve().with_name("child.py"))]
GRACE = 3  # seconds for an agent to end its commands and leave


@dataclass
class Runner:
    agent: Path
    agent_flags: list[str]
    prompt: str | None
    max_steps: int
    timeout: int
    sandboxed: bool

    def run(self, task: Task, session: Path, watch: Callable[[Event], None]) -> Run:
        """The check alone decides, however the turn ended."""
        run = Run(task.name, session.name)
        with copy_of(task, self.sandboxed) as workspace:
            history: list[object] = [user(task.request)]
            began = time.monotonic()
            try:
                with self.started(workspace, session) as child:
                    for event in child.events(began + self.timeout):
                        if not self.follow(event, run, history):
                            break
                        watch(event)
                    else:
                        run.stopped = child.last_words()
            except TimeoutError:
                run.stopped = f"Stopped after {self.timeout} s."
            finally:
                keep_session(session, history)
            run.seconds = round(time.monotonic() - began, 1)
            run.why = workspace.problem(run.answer)
        run.solved = not run.why
        return run

    def follow(self, event: Event, run: Run, history: list[object]) -> bool:
        """Record an event. False when the turn is over."""
        at_cap = run.steps >= self.max_steps
        capped = f"Stopped after {count(self.max_steps, 'step')}."
        match event:
            case {"type": "request", "quiet": False} if at_cap:
                run.stopped = capped  # A learner's loop may have no cap of its own.
                return False
            case {"type": "reply", "message": message, "usage": dict(usage)}:
                run.tokens_in += counts(usage)["tokens_in"] or 0
                run.tokens_out += counts(usage)["tokens_out"] or 0
                if not event.get("quiet"):
                    run.steps += 1
                    history.append(message)
            case {"type": "result", "id": str(call), "text": str(text)}:
                history.append(tool_result(call, text))
            case {"type": "error", "text": str(text)}:
                run.stopped = capped if at_cap else one_line(text, 500)
            case {"type": "done", "answer": str(answer)}:
                run.answer = answer
                return False
        return True

    def flags(self, workspace: Workspace, session: Path) -> list[str]:
        stage = stages.number_of(self.agent)
        flags = [*self.agent_flags, "--json", f"--print={workspace.task.request}"]
        if stage >= 2:
            flags += [f"--cwd={workspace.path}", f"--max-steps={self.max_steps}"]
        if stage >= 3:
            flags.append("--yes")
        if stage >= 5:
            flags.append(str(session))
        return flags

    @contextlib.contextmanager
    def started(self, workspace: Workspace, session: Path) -> Iterator["Child"]:
        setup = workspace.path.with_name("setup.json")
        changes = {
            "agent": str(self.agent),
            "prompt": self.prompt,
            "wrapper": workspace.confined([]),
            "environment": workspace.environment(),
        }
        setup.write_text(json.dumps(changes), encoding="utf-8")
        with workspace.path.with_name("stderr.txt").open("w+b") as errors:
            agent = process.start(
                [*CHILD, str(setup), *self.flags(workspace, session)],
                cwd=workspace.path,
                env=child_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
            try:
                yield Child(agent, errors)
            finally:
                stop(agent)


@dataclass
class Child:
    agent: subprocess.Popen[bytes]
    errors: IO[bytes]

    def events(self, deadline: float) -> Iterator[Event]:
        """Until the agent ends. A TimeoutError if the deadline comes first."""
        arrived: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        threading.Thread(target=self.read, args=[arrived.put], daemon=True).start()
        while time.monotonic() < deadline:
            with contextlib.suppress(queue.Empty):
                if (event := arrived.get(timeout=0.1)) is None:
                    return
                yield event
        raise TimeoutError

    def read(self, put: Callable[[Event | None], None]) -> None:
        assert self.agent.stdout
        with self.agent.stdout as lines:
            for line in lines:
                # A learner's print() is no event, and may leave its line unfinished.
                _, start, rest = line.partition(b'{"type": ')
                with contextlib.suppress(ValueError):
                    put(json.loads(start + rest))
        put(None)

    def last_words(self) -> str:
        """Why the agent ended in the middle of its turn."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.agent.wait(GRACE)
        self.errors.seek(0)
        lines = self.errors.read().decode(errors="replace").strip().splitlines()
        if not lines:
            return "The agent ended without finishing a turn inside `with ui.turn():`."
        return "The agent ended: " + one_line(
            lines[-1].removeprefix("pinocchio: "), 500
        )


def stop(agent: subprocess.Popen[bytes]) -> None:
    """Ask first: its commands have process groups of their own, which it must end."""
    try:
        if sys.platform != "win32":
            agent.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                agent.wait(GRACE)
    finally:
        process.kill(agent.pid)
        agent.wait()


def keep_session(session: Path, history: list[object]) -> None:
    """v5 has written its own. For an earlier stage, write what its events showed."""
    Path(f"{session}.lock").unlink(missing_ok=True)
    if not session.exists():
        with open_private(session) as file:
            for entry in [{"type": "session", "version": 1}, *history]:
                file.write(json.dumps(entry).encode() + b"\n")
