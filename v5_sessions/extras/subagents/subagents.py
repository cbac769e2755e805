"""A subagent is a tool whose function is another agent. The child starts with an
empty list, and all that it reads stays there: only its answer comes back."""

from dataclasses import replace

from shared.errors import Failure
from shared.options import Options
from shared.rules import Rule
from shared.ui.base import Event

from ...compaction import Context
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
    others = [tool for tool in parent.tools.tools if tool.name != "task"]
    child = replace(  # a copy, with the parent's own model, screen, shell and gate
        parent,
        messages=[],
        tools=Toolbox(parent.tools.workspace, others),
        context=Context(parent.context.budget),
        session=Unsaved(parent.session.path, parent.ui),
        wrappers={},  # They are for turns that the user began.
    )
    noes: list[bool] = []

    def listen(event: Event) -> None:
        noes.append(parent.gate.said_no)

    parent.ui.listeners.append(listen)
    parent.ui.notice("A subagent starts, with an empty history.")
    try:
        child.turn(prompt)
    except Failure as error:
        return f"error: the subagent failed and is gone. Check its work. ({error})"
    finally:
        parent.ui.listeners.remove(listen)
        parent.gate.said_no = any(noes)  # A no to the child stops the parent's reply.
        parent.ui.notice("The subagent has ended.")
    answer = view(child.messages)[-1]
    return answer["content"] + ("\n[Cut short.]" if answer.get("cut_short") else "")
