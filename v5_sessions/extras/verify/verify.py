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
            is_idle = text == request and not watch.changed_in_this_turn()
            if agent.ui.can_ask and (watch.said_no() or is_idle):  # never under -p
                if watch.changed_since_a_check():  # Tell the user, and not the model.
                    check(agent, command, watch)
                return
            if not (problem := check(agent, command, watch)):
                return
            text = FEEDBACK.format(command=command, problem=problem, request=request)
        raise Failure(f"The check still fails after {MAX_RETRIES} retries: {command}")

    agent.wrappers["verify"] = lambda turn: lambda text: checked_turn(turn, text)


def check(agent: Extended, command: str, watch: Watch) -> str:
    """What to tell the model, or nothing if the check passes."""
    agent.ui.notice(f"Checking: {command}")
    finished = agent.shell.run(command, TIMEOUT)
    watch.checked = None
    if finished.status == 0:
        agent.ui.notice("The check passed.")
        return ""
    how = "timed out" if finished.status is None else "failed"
    agent.ui.notice(f"The check {how}. {both_ends(finished.output)}")
    if finished.status in NOT_STARTED:
        raise Failure("The check could not be run. Look at --verify.")
    return f"{how}. The end of its output:\n{finished.output[-4000:]}"
