"""One program's result, check by check. `lab grade` and the capstone both write it."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field

from shared.errors import UsageError
from shared.schema import Json

PASSED, FAILED, NOT_RUN = "passed", "failed", "not run"


@dataclass
class Check:
    name: str
    stage: int
    status: str = NOT_RUN
    message: str = ""
    counts: bool = True  # A pass that came with the starter does not.
    weight: float = 1
    private: bool = False  # A student is not shown it.


@dataclass
class Scorecard:
    name: str
    checks: list[Check]
    notes: list[str] = field(default_factory=list)
    problem: str = ""  # why some of the checks, or all, could not be run
    id: str = ""  # on the roster

    @property
    def passed(self) -> int:
        return sum(check.status == PASSED for check in self.checks)

    @property
    def counted(self) -> list[Check]:
        return [check for check in self.checks if check.counts] or self.checks

    @property
    def score(self) -> float | None:
        """Out of 100. None if no check was run, as when we could not read the work."""
        if all(check.status == NOT_RUN for check in self.checks):
            return None
        total = sum(check.weight for check in self.counted)
        passed = sum(check.weight for check in self.counted if check.status == PASSED)
        return round(100 * passed / total, 1) if total else None

    @property
    def first_failure(self) -> str | None:
        for check in self.checks:
            if check.status == FAILED:
                return f"{check.name}: {check.message}"
        return self.problem or None

    def as_json(self) -> Json:
        return {
            "name": self.name,
            "passed": self.passed,
            "total": len(self.checks),
            "score": self.score,
            "first_failure": self.first_failure,
            "notes": self.notes,
            "checks": [asdict(check) for check in self.checks],
        } | ({"id": self.id} if self.id else {})

    @staticmethod
    def from_json(data: Json) -> "Scorecard":
        checks = [Check(**check) for check in data["checks"]]
        return Scorecard(data["name"], checks, data["notes"], data["first_failure"])


def weigh(checks: list[Check], weights: Json) -> None:
    """A weight is for a check or for a stage, and a check's cases share it."""

    def key(name: str) -> str:
        return re.sub(r"^test_|\(.*|[\W_]", "", name.lower())

    given = {key(name): weight for name, weight in weights.items()}
    cases = Counter(key(check.name) for check in checks)
    for name, weight in weights.items():
        if key(name) not in cases and not re.fullmatch("v[1-5]", key(name)):
            raise UsageError(f"There is a weight for '{name}', and no such check.")
        if type(weight) not in (int, float) or not 0 <= weight < 1e6:
            raise UsageError(f"The weight of '{name}' must be a number, 0 or more.")
    for check in checks:
        weight = given.get(key(check.name), given.get(f"v{check.stage}", 1))
        check.weight = weight / cases[key(check.name)]
