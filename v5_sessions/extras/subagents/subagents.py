"""A subagent is a tool whose function is another agent. The child starts with an
empty list, and all that it reads stays there: only its answer comes back."""

from copy import copy

from shared.errors import Cancelled, Failure
from shared.options import Options
from shared.rules import Rule

from ...compaction import Context
from ...permissions import Refused
from ...session import Session
from ...tools import Action, Tool, Toolbox
from ...view import Entry, view
from .. import Extended

ABOUT = (
    "Give a job to a helper that has your other tools, and get back only its answer. "
    "It sees none of this conversation, so `prompt` must say all that it needs."
)
PARAMETERS = {
    "type": "object",
    "properties": {"prompt": {"type": "string"}},
    "required": ["prompt"],
}


def install(agent: Extended, options: Options) -> None:
    def task(prompt: str) -> Action:
        if not prompt.strip():
            raise ValueError("the prompt is empty")
        return Action(lambda: run_child(agent, prompt), prompt)

    agent.tools.tools.append(Tool("task", ABOUT, PARAMETERS, task))
    # Starting a child changes nothing. The gate judges each call that it makes.
    agent.gate.rules.append(Rule("allow", "task"))


class Unsaved(Session):
    """A child's messages stay out of the file, or a resume would load them."""

    def append(self, entry: Entry) -> None:
        pass


def run_child(parent: Extended, prompt: str) -> str:
    child = copy(parent)  # It shares the parent's model, screen, shell and gate.
    others = [tool for tool in parent.tools.tools if tool.name != "task"]
    child.tools = Toolbox(parent.tools.workspace, others)
    child.messages, child.session = [], Unsaved(parent.session.path, parent.ui)
    child.context = Context(parent.context.budget)
    child.wrappers = {}  # They are for turns that the user began.
    refusals = parent.gate.refusals
    answer = answer_of(child, prompt)
    if parent.gate.refusals > refusals:  # A no to the child stops the parent's reply.
        raise Refused(f"the user refused a call of the subagent's. It said: {answer}")
    return answer


def answer_of(child: Extended, prompt: str) -> str:
    child.ui.notice("A subagent starts, with an empty history.")
    try:
        child.turn(prompt)
    except Failure as error:
        return f"error: the subagent failed and is gone. Check its work. ({error})"
    except KeyboardInterrupt:  # What the child's command printed is not this call's.
        raise Cancelled from None
    finally:
        child.ui.notice("The subagent has ended.")
    answer = view(child.messages)[-1]
    return answer["content"] + ("\n[Cut short.]" if answer.get("cut_short") else "")
