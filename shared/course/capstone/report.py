"""The steps and their outcome, for a person and for a sheet."""

import textwrap

from shared.course.capstone import crash
from shared.course.capstone.expecting import Exited, NotStarted
from shared.course.capstone.hints import hint
from shared.course.capstone.judge import STAGES, STEPS, Failed, Results
from shared.course.capstone.repeat import Repeat
from shared.course.capstone.step import WIRE, Step
from shared.course.grading.scorecard import FAILED, PASSED, Check, Scorecard
from shared.text import count, visible

WIDTH = 79
LAST_LINES = 12  # of the program's stdout, and of its stderr


def heading(step: Step, steps: list[Step]) -> str:
    """The stage's title, above the first of these steps that is in it."""
    first = next(other for other in steps if other.stage == step.stage)
    stage = STAGES[step.stage - 1]
    return f"Stage {stage.number}: {stage.title}\n" if step is first else ""


def label(step: Step) -> str:
    return f"  {step.name:15}"


def goals(steps: list[Step]) -> str:
    return "\n".join(heading(s, steps) + wrapped(label(s), s.goal) for s in steps)


def progress(step: Step, steps: list[Step], failed: Failed | None) -> str:
    return f"{heading(step, steps)}{label(step)}{'FAILED' if failed else 'passed'}"


def explanation(failed: Failed) -> str:
    problem = wrapped("Problem:  ", str(failed.why))
    if isinstance(failed.why, NotStarted):
        return problem
    program = failed.trial.program
    sections = [
        section("The exchange", failed.trial.exchange.lines()),
        section("The end of its stdout", tail(program.output.text())),
        section("The end of its stderr", tail(program.errors.text())),
        wrapped("Expected: ", failed.step.goal),
        problem,
        wrapped("Hint:     ", hint(failed)),
    ]
    return "\n".join(filter(None, sections))


def again(failed: Failed, repeat: Repeat) -> str:
    """The command has a line to itself, however long, so that it can be copied."""
    return f"To repeat this step:\n  {visible(repeat.of(failed.step))}"


def score(steps: list[Step], results: Results) -> str:
    passed = list(results.values()).count(None)
    said = f"Passed {passed} of {count(len(steps), 'step')}."
    if passed < len(steps):
        left = len(steps) - len(results)
        return f"{said} Not run: {left}." if left else said
    if len(steps) == 1:  # One step alone says nothing about its stage.
        return said
    if steps[-1].stage < len(STAGES):
        return f"{said} Next is --stage {steps[-1].stage + 1}."
    more = f" Without --core, there are also {', '.join(WIRE)}." * (steps != STEPS)
    return f"{said} You have written a coding agent.{more}"


def scorecard(
    name: str, steps: list[Step], results: Results, repeat: Repeat
) -> Scorecard:
    checks = {step: Check(step.name, step.stage) for step in steps}
    for step, failed in results.items():
        checks[step].status = FAILED if failed else PASSED
        if failed:
            checks[step].message = message(failed, repeat)
    return Scorecard(name, list(checks.values()))


def message(failed: Failed, repeat: Repeat) -> str:
    """A failure for a sheet, which has no room for the exchange."""
    said = str(failed.why)
    if isinstance(failed.why, NotStarted):
        return said
    if not isinstance(failed.why, Exited):  # That has quoted its stderr already.
        said += crash.quoted(failed.trial.program.errors.text())
    return f"{said} | To repeat this step: {repeat.of(failed.step)}"


def section(name: str, lines: list[str]) -> str:
    body = "".join(f"  {visible(line)}\n" for line in lines)
    return f"{name}:\n{body}" if lines else ""


def tail(output: str) -> list[str]:
    lines = [line for line in output.split("\n") if line.strip()][-LAST_LINES:]
    return [line if len(line) <= 200 else f"{line[:197]}..." for line in lines]


def wrapped(label: str, text: str) -> str:
    return textwrap.fill(
        visible(text),
        WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
    )
