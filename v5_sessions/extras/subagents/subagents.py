"""A subagent is a tool whose function is another agent. The child starts with an
empty list, and all that it reads stays there: only its answer comes back."""

from dataclasses import replace

from shared.errors import Failure
from shared.options import Options

from ...agent import Agent
from ...compaction import view
from ...permissions import Rule
from ...tools import Action, Tool

ABOUT = (
    "Give a job to a helper that has your other tools, and get back only its answer. "
    "It sees none of this conversation, so `prompt` must say all that it needs."
)
PARAMETERS = {
    "type": "object",
    "properties": {"prompt": {"type": "string"}},
    "required": ["prompt"],
}


def install(agent: Agent, options: Options) -> None:
    def task(prompt: str) -> Action:
        if not prompt.strip():
            raise ValueError("the prompt is empty")
        return Action(lambda: run_child(agent, prompt), prompt)

    agent.tools.tools.append(Tool("task", ABOUT, PARAMETERS, task))
    # Starting a child changes nothing. The gate judges each call that it makes.
    agent.gate.rules.append(Rule("allow", "task"))


def run_child(parent: Agent, prompt: str) -> str:
    others = [tool for tool in parent.tools.tools if tool.name != "task"]
    # A copy, with the parent's own model, screen and gate.
    child = replace(parent, messages=[], tools=replace(parent.tools, tools=others))
    # Its messages must stay out of the parent's file, or a resume would load them.
    child.remember = lambda message: child.messages.append(message)
    parent.ui.notice("A subagent starts, with an empty history.")
    try:
        child.turn(prompt)
    except Failure as error:
        return f"error: the subagent failed and is gone. Check its work. ({error})"
    finally:
        parent.ui.notice("The subagent has ended.")
    answer = view(child.messages)[-1]
    return answer["content"] + ("\n[Cut short.]" if answer.get("cut_short") else "")
