"""Tries a lab's starter and its solution, and marks submissions against the two."""

from dataclasses import replace

from shared.course.grading.batch import Workers
from shared.course.grading.scorecard import (
    FAILED,
    NOT_RUN,
    PASSED,
    Check,
    Scorecard,
    weigh,
)
from shared.course.lab.catalogue import Files, Lab, as_bytes
from shared.course.lab.grading.submission import UNTOUCHED, Submission
from shared.course.lab.supervisor import Supervisor
from shared.course.lab.verdict import BORROWED, SKIPPED, Verdict
from shared.errors import Failure
from shared.schema import Json


class Scheme:
    """A Failure if the lab would be unfair: nothing to do, or no way to do it."""

    def __init__(
        self, lab: Lab, workers: Workers, confined: bool, weights: Json
    ) -> None:
        self.supervisor = Supervisor(lab, confined, workers.check)
        self.orders = lab.orders(first_only=False)
        versions = [lab.starter(), *([lab.solution()] if lab.has_solution else [])]
        starter, *solved = workers.map(self.tried, versions)
        if starter.trouble:
            raise Failure(f"The starter cannot be checked. {starter.trouble}")
        for best in solved:
            if best.problem:
                which = f"{best.failure.name}: " if best.failure else ""
                raise Failure(f"The solution fails a check. {which}{best.problem}")
            self.orders.usual = {key: each.spent for key, each in best.outcomes.items()}
        listed = {
            key: Check(o.name, o.stage, counts=o.status != PASSED, private=o.private)
            for key, o in starter.outcomes.items()
        }
        weigh(list(listed.values()), lab.weights | weights)
        self.checks = {
            k: listed[k] for k in listed if starter.outcomes[k].status != SKIPPED
        }
        self.skipped = len(listed) - len(self.checks)
        self.to_do = [c for c in self.checks.values() if c.counts and c.weight]
        if not self.to_do:
            advice = (
                "Try `pinocchio doctor`" if self.skipped else "Add one that it fails"
            )
            raise Failure(f"The starter passes every check that counts here. {advice}.")

    def tried(self, files: Files) -> Verdict:
        data = {name: as_bytes(text) for name, text in files.items()}
        return self.supervisor.run(data, self.orders)

    def mark(self, submission: Submission) -> Scorecard:
        name, notes = submission.name, submission.notes
        verdict = self.supervisor.run(submission.files, self.orders)
        if verdict.trouble:
            status = FAILED if verdict.is_mistake else NOT_RUN
            checks = [
                replace(check, status=status, message=verdict.trouble)
                for check in self.checks.values()
            ]
            return Scorecard(name, checks, notes, verdict.trouble)
        checks = []
        for key, check in self.checks.items():
            found = verdict.outcomes.get(key)
            status, message = (found.status, found.message) if found else (NOT_RUN, "")
            counts = status != PASSED or (check.counts and UNTOUCHED not in notes)
            checks.append(replace(check, status=status, message=message, counts=counts))
        if BORROWED in [check.message for check in checks]:
            notes = ["imports our stage", *notes]
        return Scorecard(name, checks, notes)
