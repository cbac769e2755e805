"""A turn ends when the model says that it is done, and the model can be wrong.
So run the user's own check, and if it fails, send the model back to work."""

from shared import process
from shared.errors import Failure
from shared.options import Options
from shared.text import one_line

from ..agent import Agent

MAX_RETRIES = 2
TIMEOUT = 600  # seconds
FEEDBACK = """{output}

The check `{command}` {how}. Its output is above. Mend the cause, not the check."""


def install(agent: Agent, options: Options) -> None:
    turn, command = agent.turn, options.verify

    def checked_turn(text: str) -> None:
        for _ in range(1 + MAX_RETRIES):
            turn(text)
            agent.ui.notice(f"Checking: {command}")
            check = process.shell(command, options.workspace, TIMEOUT)
            if check.status == 0:
                agent.ui.notice("The check passed.")
                return
            how = "timed out" if check.status is None else "failed"
            agent.ui.notice(f"The check {how}. {one_line(check.output[-200:], 200)}")
            text = FEEDBACK.format(output=check.output, command=command, how=how)
        raise Failure(f"The check still fails after {MAX_RETRIES} retries: {command}")

    agent.turn = checked_turn
