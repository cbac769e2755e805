"""`pinocchio capstone --grade`: judges a copy of each submission of a class."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from shared.cli import stages
from shared.commands import sandbox
from shared.course.capstone import report
from shared.course.capstone.cell import Cell
from shared.course.capstone.expecting import NotStarted, OutOfTime
from shared.course.capstone.judge import STEPS, Judge, Results
from shared.course.capstone.program import environment, locate
from shared.course.capstone.repeat import Repeat
from shared.course.capstone.step import Step
from shared.course.changes import readable
from shared.course.grading.batch import MAX_SECONDS, Batch
from shared.course.grading.classes import Sorter, Upload
from shared.course.grading.scorecard import Scorecard, weigh
from shared.course.grading.uploads import (
    Refused,
    files_in,
    with_usual_name,
    with_zips_opened,
)
from shared.course.lab.grading.likeness import shape_of
from shared.course.lab.supervisor import NEEDED
from shared.errors import UsageError


def grade(
    args: argparse.Namespace, steps: list[Step], timeout: int, repeat: Repeat
) -> int:
    """The whole class gets one seed, and so the same words and budgets."""
    command = list(args.command)
    named = [w for w in command if re.fullmatch(r"(\./)?\w[\w/-]*\.[a-z]+|\./\w+", w)]
    wanted = os.path.normpath(named[0]) if named else ""
    if not command[0].startswith("./"):  # It is our interpreter, and not their file.
        command[0] = interpreter(command[0], confined=not args.no_sandbox)
    with Batch(args, Sorter([Path(wanted).name] if wanted else [])) as batch:
        every = report.scorecard("", STEPS, {}, repeat).checks
        weigh(every, batch.weights)
        weights = {check.name: check.weight for check in every}

        def mark(name: str, files: dict[str, bytes], notes: list[str]) -> Scorecard:
            card = report.scorecard(name, steps, judged(files), repeat)
            for check in card.checks:
                check.weight = weights[check.name]
            card.notes = notes
            return card

        def judged(files: dict[str, bytes]) -> Results:
            deadline = time.monotonic() + MAX_SECONDS

            def check() -> None:
                batch.check()
                if time.monotonic() > deadline:
                    raise OutOfTime(f"Stopped after {MAX_SECONDS // 60} minutes.")

            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
                folder = Path(temporary, "home", "work").resolve()
                for name, data in files.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(data)
                    (folder / name).chmod(0o755)
                kind = Cell if batch.confined else Judge
                judge = kind(
                    command, timeout, folder, env, folder.parent, check, repeat.seed
                )
                return dict(judge.each(steps))

        env = {k: v for k, v in environment().items() if NEEDED.fullmatch(k)}
        batch.mark_all(lambda upload: partial(mark, upload.name, *read(upload, wanted)))
    return 0


def interpreter(name: str, confined: bool) -> str:
    """One that cannot start would fail the whole class."""
    try:
        path = locate(name)
    except NotStarted as why:
        raise UsageError(str(why)) from None
    if confined and not sandbox.why_unavailable():
        with tempfile.TemporaryDirectory() as folder:
            argv = [sys.executable, "-IS", "-c", f"open({path!r})"]
            argv = sandbox.wrap(argv, Path(folder))
            if subprocess.run(argv, cwd=folder, capture_output=True).returncode:
                raise UsageError(
                    f"The sandbox cannot see {path}, so nobody was marked. Install it "
                    f"under /usr or, for Python, name {sys.executable}."
                )
    return path


def read(upload: Upload, wanted: str) -> tuple[dict[str, bytes], list[str]]:
    """The files of the newest folder that has `wanted`, and notes."""
    entries, notes = with_zips_opened(upload.entries)
    parts = Path(wanted).parts
    if len(parts) == 1:
        entries = with_usual_name(entries, wanted, ())
    found = [e for e in entries if e.opener and not e.has_suffix(".zip")]
    if parts:
        found = [e for e in found if e.place[-len(parts) :] == parts]
        found = [e for e in found if not set(e.place) & set(stages.NAMES)]
        found.sort(key=lambda entry: (-round(entry.modified), len(entry.place)))
        places = [entry.place[: -len(parts)] for entry in found]
    else:  # The command names no file, so this is the highest folder with any.
        places = sorted((entry.place[:-1] for entry in found), key=len)[:1]
    if not places:
        raise Refused([*notes, f"It has no {wanted or 'files'}."][0])
    files, left_out = files_in(places[0], entries)
    notes += left_out
    first, *others = dict.fromkeys("/".join(p) or "the top folder" for p in places)
    notes += [f"graded {first}, and not {', '.join(others)}"] if others else []
    return files, copies_in(files) + notes


def copies_in(files: dict[str, bytes]) -> list[str]:
    """Which files are our public answers, comments and layout apart."""

    def shape(data: bytes) -> object:
        return shape_of({".py": readable(data)})

    ours = [stage / "minimal.py" for stage in stages.STAGES]
    ours.append(stages.bundled("docs") / "examples" / "one_file_agent.py")
    known = [shape(path.read_bytes()) for path in ours]
    code = [name for name in files if name[-3:] == ".py" and len(files[name]) < 10**5]
    return [f"{name} equals our answer" for name in code if shape(files[name]) in known]
