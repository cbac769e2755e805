"""All the steps in order, and the running of one."""

from collections.abc import Sequence
from dataclasses import dataclass

from shared.course.capstone import compaction, loop, permissions, sessions, tools
from shared.course.capstone.step import Step, Unmet
from shared.course.capstone.trial import Trial

STAGES = [loop.STAGE, tools.STAGE, permissions.STAGE, compaction.STAGE, sessions.STAGE]
STEPS = [step for stage in STAGES for step in stage.steps]


@dataclass
class Failed:
    step: Step
    why: Unmet
    trial: Trial


def judge(step: Step, command: Sequence[str], timeout: float) -> Failed | None:
    """Each step has a new process, server and workspace."""
    trial = Trial(command, timeout)
    try:
        with trial.prepared():
            step.play(trial)
    except Unmet as why:
        return Failed(step, why, trial)
    return None
