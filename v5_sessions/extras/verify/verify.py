"""A turn ends when the model says that it is done, and the model can be wrong.
So run the user's own check, and if it fails, send the model back to work."""

from shared import process
from shared.errors import Failure
from shared.options import Options
from shared.text import both_ends

from ...agent import Agent

MAX_RETRIES = 2
TIMEOUT = 600  # seconds
NOT_STARTED = (126, 127)  # what a shell returns for a program that it cannot run
# A compaction keeps only the last request word for word, so this repeats the user's.
FEEDBACK = """The check `{command}` {how}. The end of its output:
{output}

My request was:
{request}

Mend the cause, and not the check."""


def install(agent: Agent, options: Options) -> None:
    turn, command = agent.turn, options.settings["verify"]

    def checked_turn(text: str) -> None:
        request = text
        for _ in range(1 + MAX_RETRIES):
            turn(text)
            agent.ui.notice(f"Checking: {command}")
            check = process.shell(command, options.workspace, TIMEOUT)
            if check.status == 0:
                agent.ui.notice("The check passed.")
                return
            how = "timed out" if check.status is None else "failed"
            agent.ui.notice(f"The check {how}. {both_ends(check.output)}")
            if check.status in NOT_STARTED:
                raise Failure("The check could not be run. Look at --verify.")
            output = check.output[-4000:]
            text = FEEDBACK.format(
                command=command, how=how, output=output, request=request
            )
        raise Failure(f"The check still fails after {MAX_RETRIES} retries: {command}")

    agent.turn = checked_turn
