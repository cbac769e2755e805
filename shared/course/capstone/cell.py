"""A judge whose program is in the sandbox, where it can reach our server alone."""

from shared.cli import stages
from shared.commands import sandbox
from shared.commands.doorman import with_door
from shared.course.capstone.judge import Judge
from shared.course.capstone.program import Process
from shared.course.capstone.trial import Trial
from shared.mock.server import Server

HIDDEN = [*stages.answers(), stages.ROOT / "shared"]


class Cell(Judge):
    def process(self, trial: Trial, server: Server) -> Process:
        home = self.folder.parent  # of the submission's copy and of each step's files
        door = home.parent / f"door-{trial.waits}-{trial.workspace.name}"
        argv = with_door(self.command, door, server, trial.cleanup)
        fixed = [trial.workspace / "none", self.folder / "none"]  # in place, that is
        argv = sandbox.wrap(argv, home, [door], HIDDEN, fixed)
        return Process(argv, self.folder, self.env)
