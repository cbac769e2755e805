"""The shell tool. It can do whatever you can, in the workspace or out of it,
which is why it arrives together with the gate and not before."""

import os
from pathlib import Path

from shared import process
from shared.providers import KEY_VARIABLES

from .tools import Action, Tool

TIMEOUT = {"type": "integer", "minimum": 1, "maximum": 600, "default": 60}


def shell_tool(workspace: Path) -> Tool:
    name, shell = process.find_shell()

    def bash(command: str, timeout: int) -> Action:
        if not command.strip() or "\0" in command:
            raise ValueError("the command is empty, or holds a NUL")
        return Action(lambda: run([*shell, command], workspace, timeout), command)

    return Tool(
        "bash",
        f"Run a {name} command in the workspace, for `timeout` seconds at most. "
        "It gets no input, and background jobs end when it does.",
        {
            "type": "object",
            "properties": {"command": {"type": "string"}, "timeout": TIMEOUT},
            "required": ["command"],
        },
        bash,
    )


def run(argv: list[str], workspace: Path, timeout: int) -> str:
    # Whatever a command prints is sent to the model, so it must not see our keys.
    env = {k: v for k, v in os.environ.items() if k not in KEY_VARIABLES}
    finished = process.run(argv, workspace, env, timeout)
    if finished.status is None:
        return f"error: timed out after {timeout} s\n{finished.output}"
    if finished.status != 0:
        return f"error: exit status {finished.status}\n{finished.output}"
    return finished.output
