"""Results as tables of plain text: one evaluation, or several side by side."""

import json
import shutil
import textwrap
from collections.abc import Sequence

from shared.course.eval.results import Results, Run
from shared.text import one_line

MOCK = (
    "The model is the mock, a script with a few rules. This tests the plumbing only, "
    "and the score says nothing about the agent. For a real model, add --provider."
)
COLUMNS = ["solved", "steps", "tokens", "seconds"]


def table(results: Results) -> str:
    rows = [["task", *COLUMNS]]
    rows += [[name, *cells(runs)] for name, runs in by_task(results).items()]
    rows.append(["total", *cells(results.runs, total=True)])
    parts = [describe(results), aligned(rows)]
    if failures := [run for run in results.runs if not run.solved]:
        parts.append("\n".join(["Not solved", *map(reason, failures)]))
    if stopped := [run for run in results.runs if run.solved and run.stopped]:
        parts.append("\n".join(["Solved, but stopped early", *map(reason, stopped)]))
    if results.settings.get("mock"):
        parts.append(wrapped(MOCK))
    return "\n\n".join(parts)


def side_by_side(named: Sequence[tuple[str, Results]]) -> str:
    """Totals cover only the tasks that all have run, or they would not compare."""
    groups = [by_task(results) for _, results in named]
    names = list(dict.fromkeys(name for group in groups for name in group))
    common = [name for name in names if all(name in group for group in groups)]
    rows = [["task", *(f"{side} {column}" for column in COLUMNS[:2] for side in "AB")]]
    rows[0] += ["A tokens", "B tokens", ""]
    for name in names:
        rows.append(compared(name, [group.get(name, []) for group in groups]))
    totals = [[run for name in common for run in group[name]] for group in groups]
    rows.append(compared("total", totals, total=True))
    parts = [
        wrapped(f"{side} is {one_line(name, 200)}", "  ")
        + "\n"
        + describe(results, "  ")
        for side, (name, results) in zip("AB", named, strict=True)
    ]
    parts.append(aligned(rows))
    if common != names:
        parts.append("The total leaves out the tasks that only one side has run.")
    if any(results.settings.get("mock") for _, results in named):
        parts.append("A score with the mock tests the plumbing only.")
    return "\n\n".join(parts)


def compared(name: str, sides: list[list[Run]], total: bool = False) -> list[str]:
    a, b = (cells(runs, total) for runs in sides)
    verdict = ""
    if all(sides) and not total:
        before, after = (sum(run.solved for run in runs) / len(runs) for runs in sides)
        verdict = "gained" if after > before else "lost" if after < before else ""
    return [name, a[0], b[0], a[1], b[1], a[2], b[2], verdict]


def describe(results: Results, indent: str = "") -> str:
    get = results.settings.get
    extras = f" --with {get('with')}" if get("with") else ""
    text = f"{get('agent')}{extras}{',' if extras else ''} with {get('model')}"
    if get("api"):
        text += f" --api {get('api')}"
    if get("extra_body"):
        text += f" {json.dumps(get('extra_body'))}"
    if get("prompt_file"):
        text += f" and the prompt in {get('prompt_file')}"
    text += f", at most {get('max_steps')} steps and {get('timeout')} s a run."
    if len(results.runs) < results.planned:
        text += f" Only {len(results.runs)} of {results.planned} runs were finished."
    return wrapped(one_line(text, 600), indent, indent)


def by_task(results: Results) -> dict[str, list[Run]]:
    groups: dict[str, list[Run]] = {}
    for run in results.runs:
        groups.setdefault(one_line(run.task, 200), []).append(run)
    return groups


def cells(runs: list[Run], total: bool = False) -> list[str]:
    """The figures of several runs are added up."""
    if not runs:
        return ["-"] * len(COLUMNS)
    solved = sum(run.solved for run in runs)
    tokens = sum(run.tokens_in + run.tokens_out for run in runs)
    alone = len(runs) == 1 and not total
    return [
        ("yes" if solved else "no") if alone else f"{solved} of {len(runs)}",
        str(sum(run.steps for run in runs)),
        f"{tokens:,}" if tokens else "unknown",
        f"{sum(run.seconds for run in runs):,.1f}",
    ]


def reason(run: Run) -> str:
    text = f"{run.session.removesuffix('.jsonl')}: {run.stopped} {run.why}"
    return wrapped(one_line(text, 1000), "    ", "  ")


def aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        right = map(str.rjust, figures, widths[1:])
        lines.append("  ".join([name.ljust(widths[0]), *right]).rstrip())
    return "\n".join(lines)


def wrapped(text: str, indent: str = "", first: str = "") -> str:
    return textwrap.fill(
        text,
        min(max(shutil.get_terminal_size().columns, 40), 88),
        initial_indent=first,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
