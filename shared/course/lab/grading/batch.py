"""Grades a class: reads every submission, runs several at once, and shows progress."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from pathlib import Path

from shared.course.lab.catalogue import Lab
from shared.course.lab.grading.marking import Scheme
from shared.course.lab.grading.roster import uploads
from shared.course.lab.grading.runner import Runner
from shared.course.lab.grading.submission import Finder, Submission
from shared.course.scorecard import Scorecard
from shared.files.disk import write_atomically
from shared.text import clean, count, one_line, visible

Sheets = dict[Path, Callable[[list[Scorecard]], bytes]]


def say(text: str) -> None:
    print(visible(text), flush=True)


def read_all(paths: list[Path], lab: Lab, one_each: bool) -> list[Submission]:
    """All are read before any is run, so that none can change what another is."""
    finder, found = Finder(lab), dict[str, Submission]()
    with warnings.catch_warnings(action="ignore"):  # Python's, about their code
        for upload in uploads(paths, lab, one_each):
            name, number = clean(upload.name), 1
            upload.name = name
            while upload.name in found:
                number += 1
                upload.name = f"{name} [{number}]"
            found[upload.name] = finder.submission(upload)
    return list(found.values())


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def workers(runner: Runner, number: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(number)
    try:
        yield pool
    finally:
        runner.cancelled.set()
        pool.shutdown(cancel_futures=True)


def mark_all(
    scheme: Scheme, submissions: list[Submission], pool: Executor, sheets: Sheets
) -> None:
    """However it ends, the rows that are ready are written."""
    futures = [pool.submit(scheme.mark, submission) for submission in submissions]
    waiting, shown = set(futures), 0
    try:
        while waiting:
            # With no timeout, Windows would not hear Ctrl-C.
            done, waiting = wait(waiting, 0.2, FIRST_COMPLETED)
            for future in done:
                shown += 1
                say(progress(future.result(), shown, len(futures)))
    finally:
        cards = [f.result() for f in futures if f.done() and not f.exception()]
        for path, as_bytes in sheets.items() if cards else []:
            write_atomically(path, as_bytes(cards))
        say(summary(cards, len(futures), sheets))


def progress(card: Scorecard, number: int, total: int) -> str:
    place = f"[{number:{len(str(total))}}/{total}]"
    result = f"{card.passed:3} of {len(card.checks)}, score {card.score:g}"
    details = filter(None, [*card.notes, card.first_failure])
    lines = [f"{place} {one_line(card.name, 40):40} {result}"]
    indent = " " * len(place)
    return "\n".join(lines + [f"{indent}   {one_line(d, 300)}" for d in details])


def summary(cards: list[Scorecard], total: int, sheets: Sheets) -> str:
    right = sum(card.first_failure is None for card in cards)
    noted = sum(bool(card.notes) for card in cards)
    text = f"\nGraded {len(cards)} of {count(total, 'submission')}. "
    text += f"Passed every check: {right}. With a note to read: {noted}."
    if cards and sheets:
        text += f"\nThe rows are in {' and '.join(map(str, sheets))}."
    return text
