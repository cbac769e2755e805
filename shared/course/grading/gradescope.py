"""One row, of a lab or of the capstone, as Gradescope's results.json."""

import json
from pathlib import Path

from shared.course.grading.scorecard import PASSED, Scorecard
from shared.errors import UsageError

# Without these, Gradescope takes the words for HTML.
AS_TEXT = dict.fromkeys(
    ["output_format", "test_output_format", "test_name_format"], "text"
)
UNMARKED = "This upload could not be marked, so its 0 says nothing about the work."
WITHHELD = "Some checks are private. For the others, run `pinocchio lab check`."


def results(card: Scorecard) -> str:
    """The student's code can put a private check into any message. So where there is
    one, no message is shown."""
    is_open = not any(check.private for check in card.checks)
    point = 100 / (sum(check.weight for check in card.counted) or 1)
    tests = [
        {
            "name": check.name,
            "score": round(point * check.weight, 2) * (check.status == PASSED),
            "max_score": round(point * check.weight, 2),
            "output": (is_open and check.message) or check.status,
            "visibility": "hidden" if check.private else "visible",
        }
        for check in card.counted
    ]
    lines = [card.first_failure, *card.notes] if is_open else [WITHHELD]
    if card.score is None:  # The format has no way to leave the score empty.
        lines.insert(0, UNMARKED)
    output = "\n".join(filter(None, lines)) or "Every check passes."
    whole = {"score": card.score or 0, "output": output}
    return json.dumps({**whole, **AS_TEXT, "tests": tests})


def card_in(path: Path) -> Scorecard:
    try:
        data = json.loads(path.read_bytes())
        cards = list(
            map(Scorecard.from_json, data if isinstance(data, list) else [data])
        )
    except (ValueError, TypeError, KeyError):
        raise UsageError(
            f"{path} is not what --json writes, for `lab grade` or for the capstone."
        ) from None
    if len(cards) != 1:
        raise UsageError(f"{path} has {len(cards)} rows. Grade one, with --each.")
    return cards[0]
