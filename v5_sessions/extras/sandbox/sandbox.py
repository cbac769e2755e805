"""The gate guesses from a command's text what it will do. A sandbox need not guess:
the kernel shows the command a smaller machine, where your secrets do not exist."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from shared.commands import process, sandbox
from shared.errors import UsageError
from shared.options import Options
from shared.rules import Rule
from shared.sessions.choosing import FOLDER, make_folder
from shared.ui import UI

from .. import Extended
from .survey import Survey
from .sweep import sweep

# Any other variable may hold a secret, whatever its name.
VARIABLES = r"PATH|LANG|LC_[A-Z]+|TZ|USER|LOGNAME|VIRTUAL_ENV|PYTHONDONTWRITEBYTECODE"
ABOUT = """
It runs in a sandbox with no network. It can write only in the project, and in a /tmp
that is emptied afterwards. Secrets cannot be opened, and .git is read-only."""


def install(agent: Extended, options: Options) -> None:
    refuse_unless_possible(agent)
    unconfined = agent.shell.runner

    def confined(
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        timeout: float,
        stdin: IO[bytes] | None = None,
        ui: UI | None = None,
    ) -> process.Finished:
        make_folder(agent.gate.root / FOLDER)  # or a command could forge a session
        found = Survey(agent)  # each time, since a secret may be new
        argv = sandbox.wrap(argv, found.root, hidden=found.hidden, frozen=found.frozen)
        try:
            finished = unconfined(argv, cwd, harmless(env), timeout, stdin, ui)
        finally:
            undone = sweep(found, agent)
        finished.output += undone
        return finished

    agent.shell.runner = confined  # --verify and subagents use this one too.
    agent.gate.rules.append(Rule("allow", "bash"))  # Each deny is ahead of it.
    for tool in agent.tools.tools:
        if tool.name == "bash":
            tool.description += ABOUT


def refuse_unless_possible(agent: Extended) -> None:
    """To warn and carry on would leave commands with no question and no sandbox."""
    root = agent.gate.root
    if why := sandbox.why_unavailable(root):
        raise UsageError(f"The sandbox cannot start: {why}.")
    if Path.home().resolve().is_relative_to(root):
        raise UsageError(
            "The sandbox cannot protect a home folder that is in the workspace. "
            "Name one project's folder with --cwd."
        )
    Survey(agent)  # It refuses a workspace that is too large.


def harmless(env: Mapping[str, str]) -> dict[str, str]:
    kept = {name: env[name] for name in env if re.fullmatch(VARIABLES, name)}
    return kept | process.UNATTENDED
