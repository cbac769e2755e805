"""Tries a lab's starter and its solution, and marks submissions against the two."""

from concurrent.futures import Executor
from dataclasses import dataclass

from shared.course.lab.grading.orders import Orders
from shared.course.lab.grading.runner import Findings, Outcome, Runner
from shared.course.lab.grading.submission import UNTOUCHED, Submission
from shared.course.lab.hiding import Files
from shared.course.lab.verdict import PATIENCE
from shared.course.scorecard import FAILED, NOT_RUN, PASSED, Check, Scorecard
from shared.errors import Failure

SKIPPED = Outcome(FAILED, "The code made the check skip itself.")


@dataclass
class Criterion:
    key: str
    name: str
    stage: int
    is_newer: bool  # than release 0.1.0
    starter: Outcome


@dataclass
class Scheme:
    runner: Runner
    criteria: list[Criterion]  # without the checks that this computer skips
    skipped: int
    usual: dict[str, list[float]]
    innocent: list[str]  # notes that the starter gets too, since the checks cause them

    @property
    def to_do(self) -> list[Criterion]:
        return [each for each in self.criteria if each.starter.status != PASSED]

    def mark(self, submission: Submission) -> Scorecard:
        asked = [c for c in self.criteria if not (c.is_newer and submission.is_older)]
        found = self.findings(submission, [each.key for each in asked])
        checks = []
        for each in asked:
            outcome = found.outcomes.get(each.key, Outcome())
            if each.key in found.outcomes and outcome.status == NOT_RUN:
                outcome = SKIPPED
            counts = outcome.status != PASSED or not self.came_with(each, submission)
            checks.append(
                Check(each.name, each.stage, outcome.status, outcome.message, counts)
            )
        notes = [note for note in found.notes if note not in self.innocent]
        card = Scorecard(submission.name, checks, notes + submission.notes)
        card.problem = found.problem
        if card.problem and card.first_failure != card.problem:
            card.notes.append(card.problem)
        if found.unwritten and not card.first_failure:
            card.notes.append(found.unwritten)
        return card

    def came_with(self, check: Criterion, submission: Submission) -> bool:
        """Whether the starter passed it. Those of 0.1.0 all passed earlier stages."""
        is_earlier = submission.is_older and check.stage < self.runner.lab.number
        is_given = check.starter.status == PASSED or is_earlier
        return is_given or UNTOUCHED in submission.notes

    def findings(self, submission: Submission, keys: list[str]) -> Findings:
        if submission.problem:
            return Findings(problem=submission.problem)
        orders = Orders(self.runner.lab.address, PATIENCE, keys, self.usual)
        try:
            return self.runner.run(submission.files, orders)
        except OSError as error:
            return Findings(problem=f"It could not be run on this computer: {error}")


def scheme_for(runner: Runner, pool: Executor) -> Scheme:
    """A Failure if the lab would be unfair: nothing to do, or no way to do it."""
    lab = runner.lab

    def tried(files: Files) -> Findings:
        data = {name: text.encode() for name, text in files.items()}
        return runner.run(data, Orders(lab.address, PATIENCE))

    versions = [lab.starter(), *([lab.solution()] if lab.has_solution else [])]
    starter, *solved = pool.map(tried, versions)
    for name, found in zip(["starter", "solution"], [starter, *solved], strict=False):
        if found.problem:
            raise Failure(
                f"The {name} of {lab.name} cannot be checked. {found.problem}"
            )
    best = (solved or [starter])[0].outcomes
    listed = [check for check in starter.listed if best[check["key"]].status != NOT_RUN]
    criteria = [Criterion(**c, starter=starter.outcomes[c["key"]]) for c in listed]
    for each in criteria if solved else []:
        if best[each.key].status == FAILED:
            why = f"{each.name}: {best[each.key].message}"
            raise Failure(f"The solution of {lab.name} fails a check. {why}")
    usual = {each.key: best[each.key].spent for each in criteria if solved}
    scheme = Scheme(
        runner, criteria, len(starter.listed) - len(listed), usual, starter.notes
    )
    if not scheme.to_do and scheme.skipped:
        raise Failure(
            f"{lab.name} cannot be graded here: its starter passes every check that "
            f"this computer does not skip. Try `pinocchio doctor`."
        )
    if not scheme.to_do:
        raise Failure(
            f"The starter of {lab.name} passes every check. Add one that it fails."
        )
    return scheme
