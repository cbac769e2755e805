"""The steps and their outcome, for a person and as JSON."""

import textwrap

from shared.course.capstone.judge import STAGES, STEPS, Failed
from shared.course.capstone.step import NotStarted, Step
from shared.course.scorecard import FAILED, PASSED, Check, Scorecard
from shared.schema import Json
from shared.text import count, visible

WIDTH = 79
LAST_LINES = 12  # of the program's stdout, and of its stderr


def heading(step: Step) -> str:
    """The stage's title, above its first step."""
    stage = STAGES[step.stage - 1]
    return f"Stage {stage.number}: {stage.title}\n" if step is stage.steps[0] else ""


def title(step: Step) -> str:
    return f"{STEPS.index(step) + 1:2} {step.name}"


def goals(steps: list[Step]) -> str:
    return "\n".join(heading(s) + wrapped(f"  {title(s):18}", s.goal) for s in steps)


def progress(step: Step, failed: Failed | None) -> str:
    return f"{heading(step)}  {title(step):18}{'FAILED' if failed else 'passed'}"


def explanation(failed: Failed) -> str:
    problem = wrapped("Problem:  ", str(failed.why))
    if isinstance(failed.why, NotStarted):
        return problem
    job = failed.trial.program.job
    sections = [
        section("The exchange", failed.trial.exchange.lines()),
        section("The end of its stdout", tail(job.output.text())),
        section("The end of its stderr", tail(job.errors.text())),
        wrapped("Expected: ", failed.step.goal),
        problem,
        wrapped("Hint:     ", failed.step.hint),
    ]
    return "\n".join(filter(None, sections))


def score(steps: list[Step], failed: Failed | None) -> str:
    said = f"Passed {passed(steps, failed)} of {count(len(steps), 'step')}."
    if failed:
        return said
    if len(steps) < len(STEPS):
        return f"{said} Next is --stage {steps[-1].stage + 1}."
    return f"{said} You have written a coding agent."


def as_json(name: str, steps: list[Step], failed: Failed | None) -> Json:
    checks = [Check(step.name, step.stage) for step in steps]
    done = passed(steps, failed)
    for check in checks[:done]:
        check.status = PASSED
    if failed:
        checks[done].status, checks[done].message = FAILED, str(failed.why)
    return Scorecard(name, checks).as_json()


def passed(steps: list[Step], failed: Failed | None) -> int:
    return steps.index(failed.step) if failed else len(steps)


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
