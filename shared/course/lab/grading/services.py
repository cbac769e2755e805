"""One result, of a lab or of the capstone, in the format of an autograding service."""

import base64
import json
from pathlib import Path

from shared.course.scorecard import PASSED, Scorecard
from shared.errors import UsageError
from shared.text import one_line


def gradescope(card: Scorecard) -> str:
    """The text of results.json. Its `score` overrides the sum of the tests'."""
    tests = [
        {
            "name": check.name,
            "score": share(card) * (check.status == PASSED),
            "max_score": share(card),
            "output": check.message or check.status,
        }
        for check in card.counted
    ]
    lines = [f"{card.passed} of {len(card.checks)} checks pass.", card.first_failure]
    output = "\n".join(filter(None, [*lines, *card.notes]))
    return json.dumps({"score": card.score, "output": output, "tests": tests})


def classroom(card: Scorecard) -> str:
    """A step's `result`, for the action autograding-grading-reporter.

    That adds up the scores and does not round, so they are whole numbers.
    """
    tests = [
        {
            "name": check.name,
            "status": "pass" if check.status == PASSED else "fail",
            "score": int(check.status == PASSED),
            # All of it must fit in one environment variable.
            "message": one_line(check.message, 200) or check.status,
        }
        for check in card.counted
    ]
    if card.problem and not any(check.message for check in card.checks):
        tests[0]["message"] = one_line(card.problem, 200)
    status = "pass" if card.passed == len(card.checks) else "fail"
    result = {"version": 1, "status": status, "max_score": len(tests), "tests": tests}
    return base64.b64encode(json.dumps(result).encode()).decode()


FORMATS = {"gradescope": gradescope, "classroom": classroom}


def share(card: Scorecard) -> float:
    return round(100 / len(card.counted), 2)


def card_in(path: Path) -> Scorecard:
    try:
        data = json.loads(path.read_bytes())
        rows = data if isinstance(data, list) else [data]
        cards = [Scorecard.from_json(row) for row in rows if row["checks"]]
    except (ValueError, TypeError, KeyError):
        raise UsageError(
            f"{path} is not what --json writes, for `lab grade` or for the capstone."
        ) from None
    if len(cards) != 1:
        raise UsageError(f"{path} has {len(cards)} rows. Grade one, with --each.")
    return cards[0]
