"""The steps and their outcome, for a person and for a sheet."""

import textwrap

from shared.course.capstone.expecting import NotStarted
from shared.course.capstone.judge import STAGES, STEPS, Failed, Results
from shared.course.capstone.step import WIRE, Step
from shared.course.grading.scorecard import FAILED, PASSED, Check, Scorecard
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
    program = failed.trial.program
    sections = [
        section("The exchange", failed.trial.exchange.lines()),
        section("The end of its stdout", tail(program.output.text())),
        section("The end of its stderr", tail(program.errors.text())),
        wrapped("Expected: ", failed.step.goal),
        problem,
        wrapped("Hint:     ", failed.step.hint),
    ]
    return "\n".join(filter(None, sections))


def score(steps: list[Step], results: Results) -> str:
    passed = list(results.values()).count(None)
    said = f"Passed {passed} of {count(len(steps), 'step')}."
    if passed < len(steps):
        left = len(steps) - len(results)
        return f"{said} Not run: {left}." if left else said
    if steps[-1].stage < len(STAGES):
        return f"{said} Next is --stage {steps[-1].stage + 1}."
    more = f" Without --core, there are also {', '.join(WIRE)}." * (steps != STEPS)
    return f"{said} You have written a coding agent.{more}"


def scorecard(name: str, steps: list[Step], results: Results) -> Scorecard:
    checks = {step: Check(step.name, step.stage) for step in steps}
    for step, failed in results.items():
        checks[step].status = FAILED if failed else PASSED
        if failed:
            last = tail(failed.trial.program.errors.text())[-1:]
            checks[step].message = " Its stderr ends: ".join([str(failed.why), *last])
    return Scorecard(name, list(checks.values()))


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
