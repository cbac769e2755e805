"""What the checks found, as data that JSON can carry."""

from dataclasses import dataclass, field
from typing import Any

PATIENCE = 5  # seconds of computing for one check; ours need a fraction of one


@dataclass
class Verdict:
    passed: int = 0
    total: int = 0
    problem: str = ""  # empty: solved
    not_run: dict[str, str] = field(default_factory=dict)  # here; by name, with why
    # The rest is about the check that failed, if one did.
    check: str = ""  # its name
    stage: int = 0  # whose check it is
    given: str = ""  # its input, if it called one function and not the whole agent
    sent: list[Any] = field(default_factory=list)  # the last messages to the model
    errors: list[str] = field(default_factory=list)  # that ended a turn
    caught: str = ""  # an exception that the code caught, and that may be the cause
    printed: str = ""
