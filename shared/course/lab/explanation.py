"""A verdict in words, for the terminal and for the live book."""

from collections.abc import Iterator

from shared.course.lab.catalogue import Lab
from shared.course.lab.verdict import Verdict
from shared.text import count
from shared.ui.drawing import Row, message_row


def explained(verdict: Verdict, lab: Lab, width: int) -> Iterator[Row]:
    """A row of one piece is prose, and is still to be wrapped."""
    if verdict.check:
        yield [(f"Check {verdict.passed + 1} of {verdict.total} failed.", "bold red")]
        yield [(f"Expected: {sentence_of(verdict.check)}.\n", "bold")]
    yield [(verdict.problem, "")]
    if verdict.caught:
        yield [(f"\nThis was caught, and may be the cause. {verdict.caught}", "")]
    if 0 < verdict.stage < lab.number:
        earlier = (
            f"\nThis check is from stage {verdict.stage}, whose behaviour this "
            "agent must keep. The cause is in the lines that you wrote."
        )
        yield [(earlier, "yellow")]
    for error in verdict.errors:
        yield [(f"\nA turn ended with this error: {error}", "")]
    if verdict.given:
        yield [(f"\n{verdict.given}", "")]
    if verdict.sent:
        total, last = len(verdict.sent), verdict.sent[-8:]
        ending = ", ending" if total > len(last) else ""
        yield [(f"\nThe model was last sent {count(total, 'message')}{ending}:", "")]
        for message in last:
            yield message_row("  ", message, width)
    if verdict.printed:
        yield [(f"\nYour code printed:\n{verdict.printed}", "")]


def success(verdict: Verdict, state: str) -> Row:
    which = " that can run here" if verdict.not_run else ""
    checks = f"{verdict.passed} checks{which} pass"
    if state == "applied":
        return [(f"All {checks}, with our solution.", "bold")]
    return [(f"Solved: all {checks}.", "bold green")]


def not_run(verdict: Verdict) -> list[str]:
    return [f"{sentence_of(check)} ({why})" for check, why in verdict.not_run.items()]


def sentence_of(check: str) -> str:
    return check.removeprefix("test_").replace("_", " ").replace("ctrl c", "Ctrl-C")
