"""The shell tool. It can do whatever you can, in the workspace or out of it,
which is why it arrives together with the gate and not before."""

from pathlib import Path

from shared.commands import process
from shared.llm.providers import KEY_VARIABLES
from shared.ui import UI

from .tools import Action, Tool

TIMEOUT = {"type": "integer", "minimum": 1, "maximum": 600, "default": 60}
PROPERTIES = {"command": {"type": "string"}, "timeout": TIMEOUT}
SCHEMA = {"type": "object", "properties": PROPERTIES, "required": ["command"]}
ABOUT = """Run a {name} command, for `timeout` seconds at most. Each starts afresh in
the project's folder, so `cd` does not last. It gets no input, and leaves no jobs."""


class Shell:
    """Every command goes through `runner`, which starts it and ends all its jobs."""

    def __init__(self, workspace: Path, ui: UI) -> None:
        self.workspace, self.ui, self.runner = workspace, ui, process.run
        self.name, self.argv = process.find_shell()

    def tool(self) -> Tool:
        """One more Tool. A rule for it is compared with the command."""
        about = ABOUT.format(name=self.name)
        return Tool("bash", about, SCHEMA, self.plan, lambda given: given["command"])

    def plan(self, command: str, timeout: int) -> Action:
        """The preview is the whole command."""
        if not command.strip() or "\0" in command:
            raise ValueError("the command is empty, or holds a NUL")
        return Action(lambda: report(self.run(command, timeout)), command)

    def run(self, command: str, timeout: int) -> process.Finished:
        """It gets no provider's key, and `runner` masks the secrets that it prints."""
        env = {k: v for k, v in process.unattended().items() if k not in KEY_VARIABLES}
        argv = [*self.argv, command]
        return self.runner(argv, self.workspace, env, timeout, ui=self.ui)


def report(finished: process.Finished) -> str:
    """A status is not an error: `grep` ends with 1 when it finds nothing."""
    if finished.status is None:
        return f"error: timed out. Its output until then:\n{finished.output}"
    if finished.status != 0:
        return f"{finished.output}\n[exit status {finished.status}]"
    return finished.output
