"""Grades a class: reads every submission, runs several at once, and writes the rows."""

import argparse
import glob
import os
import sys
import threading
import tomllib
import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from shared.cli.flags import Parser, positive
from shared.commands import sandbox
from shared.course.grading import roster, sheets
from shared.course.grading.classes import Sorter, Upload
from shared.course.grading.scorecard import Scorecard
from shared.errors import Cancelled, FileError, UsageError
from shared.files.disk import check_writable
from shared.text import clean, count, one_line, visible

MAX_SECONDS = 600  # for one submission


def add_flags(parser: Parser) -> None:
    def add(flag: str, about: str) -> None:
        parser.add_argument(flag, metavar="FILE", type=Path, help=about)

    add("--csv", "write the rows for a spreadsheet, or bring a sheet up to date")
    add("--json", "write the rows, with every check")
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
        named = [(args.csv, ".csv"), (args.json, ".json")]
        self.sheets = [checked(path, suffix) for path, suffix in named if path]
        self.weights = weights_in(args.weights) if args.weights else {}
        self.uploads = list(sorter.uploads(existing(args.paths), args.each))
        self.strays, self.confined = sorter.strays, not args.no_sandbox
        self.absent: list[Upload] = []
        seen: list[str] = []
        for upload in self.uploads:
            seen.append(name := clean(upload.name))
            upload.name = name + f" [{seen.count(name)}]" * (seen.count(name) > 1)
        if args.roster:
            students = roster.read(args.roster)
            self.uploads, self.absent = roster.matched(self.uploads, students)
        if self.confined and (why := sandbox.why_unavailable()):
            raise UsageError(
                f"There is no sandbox here: {why}. Without one, students' code can "
                "read and change all that you can. If you accept that, in a virtual "
                "machine for example, add --no-sandbox."
            )
        say(f"Found {count(len(self.uploads), 'submission')}.")
        how = "in a sandbox" if self.confined else "AS YOU, WITH NO SANDBOX"
        say(f"This runs students' code, {how}. Ctrl-C keeps the finished rows.")

    def mark_all(self, read: Callable[[Upload], Callable[[], Scorecard]]) -> None:
        """All are read before any is run, so that none can change what another is."""
        with warnings.catch_warnings(action="ignore"):  # Python's, about their code
            jobs = list(map(read, self.uploads))
        futures = dict(zip(map(self.submit, jobs), self.uploads, strict=True))
        waiting, cards = set(futures), {}
        try:
            while waiting:  # With no timeout, Windows would not hear Ctrl-C.
                done, waiting = wait(waiting, 0.2, FIRST_COMPLETED)
                for future in done:
                    card = cards[future] = future.result()
                    card.id = futures[future].id
                    card.notes += futures[future].notes
                    card.notes += ["nothing could be run"] * card.is_unjudged
                    say(progress(card, len(cards), len(futures)))
        finally:
            self.finish([cards[future] for future in futures if future in cards])

    def finish(self, cards: list[Scorecard]) -> None:
        right = sum(card.first_failure is None for card in cards)
        say(f"\nGraded {len(cards)} of {len(self.uploads)}. Full marks: {right}.")
        lists = {
            "With a note to read": [card.name for card in cards if card.notes],
            "Matched to no one": [u.name for u in self.uploads if u.is_stranger],
            "With nothing in this batch": [upload.name for upload in self.absent],
            "Not taken as submissions": self.strays,
        }
        for what, names in lists.items():
            if names:
                say(f"{what}: {'; '.join(names)}.")
        for each in self.absent:
            notes = each.notes or ["handed in nothing"]
            cards.append(Scorecard(each.name, [], notes, id=each.id))
        for path in self.sheets if cards else []:
            say(sheets.write(path, cards))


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


def checked(path: Path, suffix: str) -> Path:
    """`--csv class/*`, with the name forgotten, must not write over a submission."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise UsageError(f"Give --{suffix[1:]} a file that ends in {suffix}.")
    try:
        check_writable(path.absolute())
        if path.exists():
            path.open("ab").close()  # Excel locks a file that it shows.
    except (FileError, OSError):
        raise UsageError(f"{path} cannot be written. Is it open?") from None
    return path


def weights_in(path: Path) -> dict[str, Any]:
    try:
        found = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"{path} is not TOML: {error}") from None
    return dict(found["weights"]) if isinstance(found.get("weights"), dict) else found
