"""Starts the examiner on a folder, as often as it takes to finish the checks.
`lab check` and `lab grade` both come through here."""

import hmac
import json
import os
import re
import site
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from shared.cli import stages
from shared.commands import process, sandbox
from shared.course.grading.batch import MAX_SECONDS
from shared.course.grading.scorecard import FAILED, NOT_RUN
from shared.course.lab.catalogue import Lab
from shared.course.lab.own import KEPT, OwnLab
from shared.course.lab.verdict import RUNNING, Orders, Verdict
from shared.course.player import child_environment
from shared.text import one_line

MAX_JOURNAL = 20_000_000  # bytes
# Only these variables are passed on, so that no key or token is.
NEEDED = re.compile(
    r"(?i)PYTHON(?!OPTIMIZE)\w+|LC_\w+|LANG|PATH|LD_LIBRARY_PATH|USER|USERNAME"
    r"|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|PROGRAMFILES|PSMODULEPATH"
)
ENDED = "The code ended the whole process, or crashed it."
FROZEN = "One step of the code never finished. Is it a huge sum or a slow pattern?"
Work = Path | dict[str, bytes]  # a folder, or the files for a new one


@dataclass
class Supervisor:
    lab: Lab
    confined: bool = False
    check: Callable[[], object] = str  # It may raise, to stop everything.

    def run(self, work: Work, orders: Orders) -> Verdict:
        verdict, deadline = Verdict(), time.monotonic() + MAX_SECONDS
        while True:
            done = [k for k, each in verdict.outcomes.items() if each.status != NOT_RUN]
            orders = replace(orders, done=done, hangs=verdict.hangs)
            output = self.once(work, orders, verdict, deadline)
            if time.monotonic() > deadline:
                verdict.trouble = f"Stopped after {MAX_SECONDS // 60} minutes."
            for running in verdict.having(RUNNING):
                is_frozen = "Timeout (" in output  # faulthandler's words
                running.status, running.message = FAILED, FROZEN if is_frozen else ENDED
                verdict.hangs += [1] * is_frozen
            left = len(verdict.having(NOT_RUN))
            if len(verdict.outcomes) - left == len(done) and not verdict.trouble:
                verdict.trouble = (
                    f"The checks did not run. {one_line(output[-400:], 400)}"
                )
            if not left or verdict.trouble or (orders.first_only and verdict.problem):
                return verdict

    def once(
        self, work: Work, orders: Orders, verdict: Verdict, deadline: float
    ) -> str:
        """One process. Returns its output."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
            top, key = Path(temporary).resolve(), os.urandom(16).hex()
            for name, data in [] if isinstance(work, Path) else work.items():
                (top / "work" / name).parent.mkdir(parents=True, exist_ok=True)
                (top / "work" / name).write_bytes(data)
            if isinstance(self.lab, OwnLab):  # It never learns where the lab came from.
                self.lab.copy(top / KEPT, private=True)
                checks = replace(self.lab, home=top / KEPT).checks()
                orders = replace(orders, files=list(map(str, checks)))
            (top / "orders").write_text(json.dumps([key, asdict(orders)]), "utf-8")
            folder = os.path.abspath(work) if isinstance(work, Path) else "work"
            program = "import shared.course.lab.examiner as m; m.main()"
            argv = [sys.executable, "-P", "-c", program, folder, "orders", "journal"]
            # Opened first, since the code could put a link or a pipe in its place.
            with (top / "journal").open("w+b") as journal:
                output = self.wait(self.wrapped(argv, top), top, deadline)
                for line in journal.read(MAX_JOURNAL).splitlines():
                    signature, _, news = line.partition(b" ")
                    signed = hmac.new(key.encode(), news, "sha256").hexdigest()
                    if signature == signed.encode():  # The code can write here too.
                        verdict.take(**json.loads(news))
                return output

    def wrapped(self, argv: list[str], top: Path) -> list[str]:
        if not self.confined:
            return argv
        tests, own = stages.bundled("tests"), isinstance(self.lab, OwnLab)
        needed = ["conftest.py", "harness.py", "fixtures/session-v1.jsonl", "labs"]
        shown = [stages.ROOT / "shared", *(tests / name for name in needed)]
        hidden = [*stages.answers(), *([Path(self.lab.address)] if own else [])]
        argv = sandbox.with_few_processes(argv)
        return sandbox.wrap(argv, top, [*shown, *self.lab.stage_checks()], hidden)

    def wait(self, argv: list[str], top: Path, deadline: float) -> str:
        job = process.Job()
        try:
            job.begin(argv, top, variables(top / "home"), None)
            while job.wait(process.TICK, None, False) is None:
                self.check()
                if time.monotonic() > deadline:
                    break
        finally:
            job.stop()
        return job.output.text()


def variables(home: Path) -> dict[str, str]:
    """One check asks the agent to write to ~/bin/x, and a wrong answer does so."""
    home.mkdir()
    env = {k: v for k, v in child_environment().items() if NEEDED.fullmatch(k)}
    env |= dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"], str(home))
    env["PYTHONUSERBASE"] = site.getuserbase()
    return env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
