"""Runs the examiner on a copy of one submission, as often as it takes to finish."""

import contextlib
import json
import re
import site
import sys
import tempfile
import threading
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from shared.cli import stages
from shared.commands import process, sandbox
from shared.course.lab.catalogue import Lab
from shared.course.lab.grading.orders import IDLE, JOURNAL, ORDERS, WORK, Orders
from shared.course.lab.isolation import environment
from shared.course.lab.own import KEPT, OwnLab
from shared.course.scorecard import FAILED, NOT_RUN, PASSED
from shared.errors import Cancelled
from shared.text import clean, one_line

MAX_SECONDS = 600  # for one submission
MAX_JOURNAL = 5_000_000  # bytes
MAX_MESSAGE = 2_000  # characters
# Only these variables are passed on, so that no key or token is.
NEEDED = re.compile(
    r"(?i)PYTHON\w+|PYTEST_\w+|LC_\w+|LANG|PATH|LD_LIBRARY_PATH|USER|USERNAME"
    r"|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|PROGRAMFILES|PSMODULEPATH"
)
ENDED = "The code ended the whole process, or crashed it."
FROZEN = "One step of the code never finished. Is it a huge sum or a slow pattern?"


@dataclass
class Outcome:
    status: str = NOT_RUN
    message: str = ""
    spent: list[float] = field(default_factory=list)


@dataclass
class Findings:
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    listed: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unwritten: str = ""
    problem: str = ""  # why some checks were not run


@dataclass
class Runner:
    lab: Lab
    confined: bool
    cancelled: threading.Event = field(default_factory=threading.Event)

    def run(self, files: dict[str, bytes], orders: Orders) -> Findings:
        found, deadline = Findings(), time.monotonic() + MAX_SECONDS
        while orders.checks != [] and not found.problem:
            before = len(found.outcomes)
            journal, output = self.once(files, orders, deadline)
            if running := take_in(journal, found, orders):
                is_frozen = "Timeout (" in output  # faulthandler's words
                orders.hangs += [IDLE] if is_frozen else []
                found.outcomes[running] = Outcome(
                    FAILED, FROZEN if is_frozen else ENDED
                )
            keys = orders.checks or [check["key"] for check in found.listed]
            orders.checks = [key for key in keys if key not in found.outcomes]
            if len(found.outcomes) == before and not found.problem:
                found.problem = (
                    f"The checks did not run. {one_line(output[-400:], 400)}"
                )
            if time.monotonic() > deadline:
                found.problem = f"Stopped after {MAX_SECONDS // 60} minutes."
                found.outcomes.pop(running, None)
        return found

    def once(
        self, files: dict[str, bytes], orders: Orders, deadline: float
    ) -> tuple[bytes, str]:
        """The journal and the output of one process."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            folder = Path(temporary).resolve()
            self.prepare(folder, files, orders)
            # Opened first, since the code could put a link or a pipe in its place.
            with (folder / JOURNAL).open("rb") as journal:
                output = self.wait(self.command(folder), folder, deadline)
                return journal.read(MAX_JOURNAL), output

    def prepare(self, folder: Path, files: dict[str, bytes], orders: Orders) -> None:
        for name, data in files.items():
            (folder / WORK / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / WORK / name).write_bytes(data)
        if isinstance(self.lab, OwnLab):  # The process never learns where it came from.
            self.lab.copy(folder / KEPT, private=True)
            orders = replace(orders, lab=str(folder / KEPT))
        (folder / ORDERS).write_text(json.dumps(asdict(orders)), encoding="utf-8")
        (folder / JOURNAL).touch()
        (folder / "home").mkdir()

    def command(self, folder: Path) -> list[str]:
        program = f"import {__package__}.examiner as m; m.main()"
        argv = [sys.executable, "-P", "-c", program]
        if not self.confined:
            return argv
        ours = [stages.ROOT / "shared", stages.bundled("tests"), *stages.STAGES]
        private = [self.lab.home] if isinstance(self.lab, OwnLab) else []
        return sandbox.wrap(argv, folder, ours, private)

    def wait(self, argv: list[str], folder: Path, deadline: float) -> str:
        """As process.run, but the thread that hears Ctrl-C can stop it."""
        job, arguments = process.Job(), (argv, folder, variables(folder), None)
        threading.Thread(target=job.run, args=arguments, daemon=True).start()
        try:
            while time.monotonic() < deadline and not self.cancelled.is_set():
                if job.wait(process.TICK, None, False) is not None:
                    break
        finally:
            job.stop()
        if self.cancelled.is_set():
            raise Cancelled
        return job.output.text()


def variables(folder: Path) -> dict[str, str]:
    """One check asks the agent to write to ~/bin/x, and a wrong answer does so."""
    env = {k: v for k, v in environment().items() if NEEDED.fullmatch(k)}
    for name in ["HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"]:
        env[name] = str(folder / "home")
    return env | {"PYTHONUSERBASE": site.getuserbase()}


def take_in(journal: bytes, found: Findings, orders: Orders) -> str:
    """Add the journal to the findings, and name the check that never ended, if any.

    The student's code can write to the journal too, so nothing in it is relied on.
    """
    running = ""
    for line in journal.splitlines():
        record: Any = None
        with contextlib.suppress(ValueError, RecursionError):
            record = json.loads(line)
        match record:
            case {"began": str(key)}:
                running = key
            case {"check": str(key), "status": str(status), "message": str(message)}:
                status = status if status in (PASSED, NOT_RUN) else FAILED
                spent, running = record.get("spent", []), ""
                found.outcomes[key] = Outcome(status, cut(message), spent)
            case {"listed": list(listed)}:
                found.listed = listed
            case {"hang": str(kind)}:
                orders.hangs.append(kind)
            case {"note": str(note)}:
                found.notes = [cut(note)]
            case {"unwritten": str(problem)}:
                found.unwritten = cut(problem)
            case {"problem": str(problem)}:
                found.problem = cut(problem)
    return running


def cut(text: str) -> str:
    return clean(text[:MAX_MESSAGE])
