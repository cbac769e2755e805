"""Plays a script's turns to a real agent in a process of its own, over `--json`."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from shared.cli import stages
from shared.cli.flags import SETTINGS
from shared.commands.process import end_tree, start
from shared.errors import Failure
from shared.mock.chat import Run, Say
from shared.ui.base import Event
from shared.ui.drawing import CHOICES, PROMPT

RUN_FOLDER = "import sys; from shared.launch import launch; launch(sys.argv.pop(1))"


def child_environment() -> dict[str, str]:
    """This copy of Pinocchio, this Python, and none of the user's model settings."""
    env = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    env["PYTHONPATH"] = str(stages.ROOT)
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    env["PYTHONIOENCODING"] = "utf-8"
    env["PATH"] = os.pathsep.join(
        [os.path.dirname(sys.executable), env.get("PATH", "")]
    )
    return env


def play(
    folder: Path, runs: Sequence[Run], files: dict[str, str] | None = None
) -> Iterator[Event]:
    """The events of the runs, on a new copy of the sample with `files` added.

    Besides the agent's own there are `run`, `typed` and `killed`. A Failure means
    that the agent did not do what the script expects.
    """
    with tempfile.TemporaryDirectory(prefix="pinocchio-") as temporary:
        workspace = Path(temporary).resolve() / "sample"
        stages.copy_sample(workspace)
        for name, text in (files or {}).items():
            (workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (workspace / name).write_bytes(text.encode())
        for run in runs:
            stage = (
                [folder.name[:2]]
                if folder in stages.STAGES
                else ["lab", "run", folder.name]
            )
            command = ["pinocchio", *stage, *run.flags]
            yield {"type": "run", "caption": run.caption, "command": command}
            yield from converse(folder, run, workspace)


def converse(folder: Path, run: Run, workspace: Path) -> Iterator[Event]:
    argv = [sys.executable, "-P", "-c", RUN_FOLDER, str(folder / "agent.py"), "--json"]
    if stages.number_of(folder) >= 2:
        argv += ["--cwd", str(workspace)]
    with start(
        [*argv, *run.flags],
        cwd=workspace,
        env=child_environment() | run.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        try:
            child = Child(process, workspace)
            yield from child.until("ready")
            for say in run.turns:
                yield from child.turn(say)
            if process.poll() is None:
                child.write("/exit")
                process.wait(10)
        finally:
            if sys.platform == "win32":  # It has no signal that asks politely.
                end_tree(process)
            process.terminate()


class Child:
    def __init__(self, process: subprocess.Popen[bytes], workspace: Path) -> None:
        self.process, self.workspace = process, workspace
        self.seen: list[Event] = []

    def write(self, line: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def until(self, *kinds: str) -> Iterator[Event]:
        assert self.process.stdout
        # Where the temporary folder is would differ from one run to the next.
        place = json.dumps(f"{self.workspace}{os.sep}")[1:-1].encode()
        for line in self.process.stdout:
            try:
                event = json.loads(line.replace(place, b""))
            except ValueError:  # a learner's print()
                event = {"type": "notice", "text": line.decode(errors="replace")}
            self.seen.append(event)
            yield event
            if event["type"] in kinds:
                return
        raise Failure(f"The agent ended early, with status {self.process.wait()}.")

    def turn(self, say: Say) -> Iterator[Event]:
        self.seen, answers = [], list(say.answers)
        prompt, line = PROMPT, say.text
        while True:
            yield {"type": "typed", "prompt": prompt, "text": line}
            self.write(line)
            yield from self.until("ready", "question")
            if self.seen[-1]["type"] == "ready":
                break
            if answers or say.otherwise:
                prompt, line = CHOICES, answers.pop(0) if answers else say.otherwise
            elif say.kill:
                end_tree(self.process)
                yield {"type": "killed"}
                break
            else:
                raise Failure(f'After "{say.text}", the agent asked once too often.')
        if answers or (say.kill and self.process.poll() is None):
            raise Failure(f'After "{say.text}", the agent did not ask.')
        self.check(say)

    def check(self, say: Say) -> None:
        answer = "".join(e["answer"] for e in self.seen if e["type"] == "done")
        missing = []
        if say.expect not in answer:
            missing.append(f'"{say.expect}" in the reply')
        if say.shows and say.shows not in [event["type"] for event in self.seen]:
            missing.append(f"a {say.shows}")
        if say.file_has:
            path, text = self.workspace / say.file_has[0], say.file_has[1]
            if not path.exists() or text.encode() not in path.read_bytes():
                missing.append(f"{text} in {path.name}")
        if missing:
            raise Failure(f'After "{say.text}", we expected {" and ".join(missing)}.')
