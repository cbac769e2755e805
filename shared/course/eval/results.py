"""What an evaluation found, and the JSON file that keeps it."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from shared.course.eval.task import text_in
from shared.errors import UsageError
from shared.files.disk import expand_home, write_atomically

FILE = "results.json"


@dataclass
class Run:
    """One try at one task."""

    task: str
    session: str  # a file beside the results
    solved: bool = False
    why: str = ""  # what the check said, if it failed
    stopped: str = ""  # what ended the turn, if the model did not
    answer: str = ""
    steps: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0.0


@dataclass
class Results:
    settings: dict[str, Any]
    planned: int  # more than there are runs, if it was interrupted
    runs: list[Run] = field(default_factory=list)

    def as_json(self) -> str:
        solved = sum(run.solved for run in self.runs)
        return json.dumps({"version": 1, "solved": solved, **asdict(self)}, indent=2)

    def save(self, folder: Path) -> None:
        write_atomically(folder / FILE, self.as_json().encode() + b"\n")


def load(name: str) -> Results:
    """From a results folder, or from a file of what `--json` printed."""
    path = Path(expand_home(name))
    text = text_in(path / FILE if path.is_dir() else path)
    try:
        match json.loads(text):
            case {
                "version": 1,
                "settings": dict(settings),
                "planned": int(planned),
                "runs": list(runs),
            }:
                return Results(settings, planned, [as_run(run) for run in runs])
        raise ValueError
    except (ValueError, KeyError, TypeError, RecursionError):
        advice = "Name a folder that `pinocchio eval` wrote."
        raise UsageError(f"{name} does not hold results. {advice}") from None


def as_run(data: Any) -> Run:
    run, blank = Run(**{f.name: data[f.name] for f in fields(Run)}), Run("", "")
    for name, value in vars(run).items():
        kind = (int, float) if name == "seconds" else type(getattr(blank, name))
        if not isinstance(value, kind):
            raise TypeError
    return run
