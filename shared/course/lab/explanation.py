"""A verdict in words, for the terminal and for the live book."""

from collections.abc import Iterator

from shared.course.grading.scorecard import PASSED
from shared.course.lab.catalogue import Lab
from shared.course.lab.verdict import SKIPPED, Verdict
from shared.text import count
from shared.ui.drawing import Row, message_row


def settled(verdict: Verdict, lab: Lab) -> Verdict:
    """A lab is not solved where the check that it is about cannot run."""
    for each in verdict.having(SKIPPED):
        if each.check == lab.fails and not verdict.problem:
            why = f"its main check {each.message}. Try `pinocchio doctor`."
            verdict.trouble = f"This lab cannot be checked here: {why}"
    return verdict


def explained(verdict: Verdict, lab: Lab, width: int) -> Iterator[Row]:
    """A row of one piece is prose, and is still to be wrapped."""
    if verdict.trouble or not (failure := verdict.failure):
        yield [(verdict.trouble, "")]
        return
    total = len(verdict.outcomes) - len(verdict.having(SKIPPED))
    yield [(f"Check {len(verdict.having(PASSED)) + 1} of {total} failed.", "bold red")]
    yield [(f"Expected: {failure.name}.\n", "bold")]
    yield [(failure.message, "")]
    if failure.caught:
        yield [(f"\nThis was caught, and may be the cause. {failure.caught}", "")]
    if failure.stage < lab.number:
        earlier = (
            f"\nThis check is from stage {failure.stage}, whose behaviour this "
            "agent must keep. The cause is in the lines that you wrote."
        )
        yield [(earlier, "yellow")]
    for error in failure.errors:
        yield [(f"\nA turn ended with this error: {error}", "")]
    if failure.given:
        yield [(f"\n{failure.given}", "")]
    if failure.sent:
        total, last = len(failure.sent), failure.sent[-8:]
        ending = ", ending" if total > len(last) else ""
        yield [(f"\nThe model was last sent {count(total, 'message')}{ending}:", "")]
        for message in last:
            yield message_row("  ", message, width)
    if failure.printed:
        yield [(f"\nYour code printed:\n{failure.printed}", "")]


def success(verdict: Verdict, state: str) -> Row:
    which = " that can run here" if verdict.having(SKIPPED) else ""
    checks = f"{len(verdict.having(PASSED))} checks{which} pass"
    if state == "applied":
        return [(f"All {checks}, with our solution.", "bold")]
    return [(f"Solved: all {checks}.", "bold green")]


def not_run(verdict: Verdict) -> list[str]:
    return [f"{each.name} ({each.message})" for each in verdict.having(SKIPPED)]
