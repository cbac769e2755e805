"""A turn ends when the model says that it is done, and the model can be wrong.
So run the user's own check, and if it fails, send the model back to work."""

from shared.errors import Failure
from shared.options import Options
from shared.text import both_ends

from .. import Extended, Turn
from .watch import Watch

MAX_RETRIES = 2
TIMEOUT = 600  # seconds
NOT_STARTED = (126, 127)  # what a shell returns for a program that it cannot run
# A compaction keeps only the last request word for word, so this repeats the user's.
FEEDBACK = """The check `{command}` {problem}

My request was:
{request}

Fix the cause, and not the check."""


def install(agent: Extended, options: Options) -> None:
    command, watch = options.settings["verify"], Watch(agent)

    def checked_turn(turn: Turn, request: str) -> None:
        watch.reset()
        text = request
        for _ in range(1 + MAX_RETRIES):
            turn(text)
            if agent.ui.can_ask and watch.said_no:
                return agent.ui.notice("You said no, so the check was not run.")
            if agent.ui.can_ask and text == request and not watch.has_changed():
                return None  # It was only a question. Under -p, the check always runs.
            if not (problem := check(agent, command)):
                return agent.ui.notice("The check passed.")
            text = FEEDBACK.format(command=command, problem=problem, request=request)
        raise Failure(f"The check still fails after {MAX_RETRIES} retries: {command}")

    agent.wrappers["verify"] = lambda turn: lambda text: checked_turn(turn, text)


def check(agent: Extended, command: str) -> str:
    """What to tell the model, or nothing if the check passes."""
    agent.ui.notice(f"Checking: {command}")
    finished = agent.shell.run(command, TIMEOUT)
    if finished.status == 0:
        return ""
    how = "timed out" if finished.status is None else "failed"
    agent.ui.notice(f"The check {how}. {both_ends(finished.output)}")
    if finished.status in NOT_STARTED:
        raise Failure("The check could not be run. Look at --verify.")
    return f"{how}. The end of its output:\n{finished.output[-4000:]}"
