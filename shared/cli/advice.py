"""What a user is told as a stage starts, if the setup will surprise them later."""

import os
import sys
from pathlib import Path
from typing import Any

from shared import rules
from shared.options import Options


def review(agent: Any, options: Options) -> None:
    """Refuse a rule that cannot work, and give a notice for what may not."""
    tools = [tool.name for tool in agent.tools.tools]
    root, given = options.workspace, rules.parse_rules(options.deny, options.allow)
    for rule in given:
        rules.check(rule, tools, root)
    for rule in given:
        for doubt in rules.doubts(rule, given, root):
            agent.ui.notice(doubt)
    if "bash" in tools and (theirs := shadowed_environment(root)):
        agent.ui.notice(
            f"Commands will use Pinocchio's virtual environment, and not {theirs.name} "
            f"in this project. Activate that one, and start {sys.argv[0]} by that path."
        )


def shadowed_environment(root: Path) -> Path | None:
    """The project's own, if ours is ahead of it on PATH.

    We do not switch to it: `ls` must not come to mean a program in a cloned folder.
    """
    ours = Path(sys.prefix).resolve()
    found = sorted(file.parent.resolve() for file in root.glob("*/pyvenv.cfg"))
    if not found or ours in found or sys.prefix == sys.base_prefix:
        return None
    for folder in os.get_exec_path():
        if (environment := Path(folder).resolve().parent) in [ours, *found]:
            return found[0] if environment == ours else None
    return None
