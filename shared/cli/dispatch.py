"""The `pinocchio` command. It imports only what the chosen subcommand needs."""

import importlib
import sys
from collections.abc import Sequence

from shared import __version__
from shared.cli import stages
from shared.errors import UsageError
from shared.launch import as_program, run_stage

# Each is a module of shared.course with a `main(argv)`.
COMMANDS = [
    "demo",
    "serve",
    "capstone",
    "diff",
    "lab",
    "trace",
    "eval",
    "book",
    "doctor",
]
HELP = """\
Pinocchio: build a coding agent in five small steps, with no key or network.

Begin with `pinocchio demo`, then read lesson 1:
  {lesson}

  pinocchio serve -- CMD  talk to an agent of your own, on the mock or a model
  pinocchio capstone      check that agent, in any language
  pinocchio v1 ... v5     talk to a careful stage: loop, tools, permissions,
                          compaction, sessions
  pinocchio demo [STAGE]  watch the stages at work
  pinocchio diff A [B]    see what a stage adds
  pinocchio lab           find a bug in a stage, and have your fix checked
  pinocchio trace FILE    see where a session's tokens went
  pinocchio eval -- CMD   measure that agent, or a stage, on small tasks
  pinocchio book          the course as one web page
  pinocchio doctor        find out why something does not work
{extras}
Add --help to any of them. --version prints the version.
"""


def main(argv: Sequence[str] | None = None) -> int:
    return as_program(lambda: run_command(sys.argv[1:] if argv is None else argv))


def run_command(argv: Sequence[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        rows = [f"  pinocchio {n:<14}{text}\n" for n, text in stages.commands().items()]
        lesson = stages.STAGES[0] / "README.md"
        print(HELP.format(lesson=lesson, extras="".join(rows)), end="")
        return 0
    name, *rest = argv
    if name == "--version":
        print(f"pinocchio {__version__}")
        return 0
    if name in COMMANDS:
        return int(importlib.import_module(f"shared.course.{name}").main(rest))
    try:
        folder = stages.find(name)
    except UsageError:
        if name in stages.commands():
            command = stages.load(stages.STAGES[-1], f"extras.{name}.command")
            return int(command.main(rest))
        choices = ", ".join(["v1 to v5", *COMMANDS, *stages.commands()])
        raise UsageError(f"'{name}' is no stage or command. Use {choices}.") from None
    return run_stage(folder, rest)
