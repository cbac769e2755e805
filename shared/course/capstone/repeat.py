"""The command that plays a step again, with the same words, names and budget."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from shared.course.capstone.step import Step


@dataclass(frozen=True)
class Repeat:
    command: Sequence[str]  # as it was typed
    seed: int
    timeout: int | None = None  # only if it was given

    def of(self, step: Step) -> str:
        return self.with_flags("--step", step.name, "--seed", str(self.seed))

    def with_flags(self, *flags: str) -> str:
        words = ["pinocchio", "capstone", *flags]
        if self.timeout is not None:
            words += ["--timeout", str(self.timeout)]
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join([*words, "--", *self.command])
