"""Grades a class: reads every submission, runs several at once, and writes the rows."""

import argparse
import glob
import os
import sys
import threading
import tomllib
import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

from shared.cli.flags import Parser, positive
from shared.commands import sandbox
from shared.course.grading import owners, roster, sheets
from shared.course.grading.classes import Sorter, Upload
from shared.course.grading.scorecard import Scorecard
from shared.errors import Cancelled, Failure, UsageError
from shared.text import clean, count, one_line, visible

MAX_SECONDS = 600  # for one submission
Job = Callable[[], Scorecard]


def add_flags(parser: Parser) -> None:
    def add(flag: str, about: str) -> None:
        parser.add_argument(flag, metavar="FILE", type=Path, help=about)

    add("--csv", "write the rows to this new file, for a spreadsheet")
    add("--json", "write the rows to this new file, with every check")
    add("--roster", "a CSV of the class, with a name and an id for each student")
    add("--weights", "TOML with a line such as `v1 = 0.5` for a stage or a check")
    more = parser.add_argument
    more("--each", action="store_true", help="take each PATH as one student's")
    more("--jobs", metavar="N", type=positive, help="at once (default: one a core)")
    more("--no-sandbox", action="store_true", help="run the students' code as you")


def say(text: str) -> None:
    print(visible(text), flush=True)


class Workers(ThreadPoolExecutor):
    """Only the main thread hears Ctrl-C, so the others look at `check`."""

    def __init__(self, number: int | None = None) -> None:
        if sys.platform == "linux":
            number = number or len(os.sched_getaffinity(0))
        super().__init__(number or os.cpu_count())
        self.cancelled = threading.Event()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def __exit__(self, *_: Any) -> None:
        self.cancelled.set()
        self.shutdown(cancel_futures=True)


class Batch(Workers):
    """Whatever can be wrong with the command line is found before any code runs."""

    def __init__(self, args: argparse.Namespace, sorter: Sorter) -> None:
        super().__init__(args.jobs)
        named = {".csv": args.csv, ".json": args.json}
        self.sheets = {suffix: path for suffix, path in named.items() if path}
        for suffix, path in self.sheets.items():
            sheets.check_new(path, suffix)
        self.weights = weights_in(args.weights) if args.weights else {}
        students, self.skipped = roster.read(args.roster) if args.roster else ([], [])
        sorter.ids = {each for student in students for each in student.ids}
        self.uploads = sorter.uploads(existing(args.paths), args.each)
        self.strays, self.confined = sorter.strays, not args.no_sandbox
        self.absent: list[Upload] = []
        seen: list[str] = []
        for upload in self.uploads:
            seen.append(name := clean(upload.name))
            upload.name = name + f" [{seen.count(name)}]" * (seen.count(name) > 1)
        if students:
            found = owners.matched(self.uploads, students, sorter.topics)
            self.uploads, self.absent = found
        if self.confined and (why := sandbox.why_unavailable()):
            raise UsageError(
                f"There is no sandbox here: {why}. Without one, students' code can "
                "read and change all that you can. If you accept that, in a virtual "
                "machine for example, add --no-sandbox."
            )
        say(f"Found {count(len(self.uploads), 'submission')}.")
        how = "in a sandbox" if self.confined else "AS YOU, WITH NO SANDBOX"
        say(f"This runs students' code, {how}. Ctrl-C keeps the finished rows.")

    def mark_all(self, read: Callable[[Upload], Job]) -> None:
        """All are read before any is run, so that none can change what another is."""
        with warnings.catch_warnings(action="ignore"):  # Python's, about their code
            jobs = [job_for(upload, read) for upload in self.uploads]
        futures = dict(zip(map(self.submit, jobs), self.uploads, strict=True))
        waiting, cards = set(futures), {}
        try:
            while waiting:  # With no timeout, Windows would not hear Ctrl-C.
                done, waiting = wait(waiting, 0.2, FIRST_COMPLETED)
                for future in done:
                    card = cards[future] = card_of(futures[future], future)
                    say(progress(card, len(cards), len(futures)))
        finally:
            self.finish([cards[future] for future in futures if future in cards])

    def finish(self, cards: list[Scorecard]) -> None:
        right = sum(card.score == 100 for card in cards)
        say(f"\nGraded {len(cards)} of {len(self.uploads)}. Full marks: {right}.")
        lists = {
            "Not marked": [card.name for card in cards if card.score is None],
            "With a note to read": [card.name for card in cards if card.notes],
            "Matched to no one": [u.name for u in self.uploads if u.is_stranger],
            "With nothing in this batch": [upload.name for upload in self.absent],
            "Not taken as submissions": self.strays,
            "Not taken as students, in the roster": self.skipped,
        }
        for what, names in lists.items():
            if names:
                say(f"{what}: {'; '.join(names)}.")
        for each in self.absent:
            notes = each.notes or ["handed in nothing"]
            cards.append(Scorecard(each.name, [], notes, id=each.id))
        for path in self.sheets.values() if cards else []:
            written = sheets.write(path, cards)
            if written != path:
                say(f"{path} appeared during the grading, and was left as it is.")
            say(f"The rows are in {written}.")


def job_for(upload: Upload, read: Callable[[Upload], Job]) -> Job:
    try:
        return read(upload)
    except Failure as why:
        return partial(Scorecard, upload.name, [], problem=str(why))


def card_of(upload: Upload, job: Future[Scorecard]) -> Scorecard:
    try:
        card = job.result()
    except OSError as error:
        card = Scorecard(upload.name, [], problem=f"It could not be set up: {error}")
    card.id = upload.id
    card.notes += upload.notes + ["not marked"] * (card.score is None)
    return card


def progress(card: Scorecard, number: int, total: int) -> str:
    place = f"[{number:{len(str(total))}}/{total}]"
    score = "no score" if card.score is None else f"score {card.score:g}"
    lines = [f"{place} {one_line(card.name, 40):40} {score}"]
    details = filter(None, [*card.notes, card.first_failure])
    return "\n".join(
        lines + [f"{'':{len(place)}}   {one_line(d, 300)}" for d in details]
    )


def existing(words: list[str]) -> list[Path]:
    """The shells of Windows leave `*` to the program."""
    paths: list[Path] = []
    for word in words:
        found = [word] if os.path.exists(word) else sorted(glob.glob(word))
        if not found:
            raise UsageError(f"There is no folder or file {word}.")
        paths += map(Path, found)
    return list(dict.fromkeys(paths))


def weights_in(path: Path) -> dict[str, Any]:
    try:
        found = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"{path} is not TOML: {error}") from None
    return dict(found["weights"]) if isinstance(found.get("weights"), dict) else found
