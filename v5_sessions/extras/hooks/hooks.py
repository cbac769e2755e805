"""A hook is a rule that is a program. It is given each call as JSON, and may veto
it. A hook that breaks has not said yes, so that blocks the call too."""

import json
from pathlib import Path

from shared import process
from shared.options import Options
from shared.text import both_ends, one_line
from shared.ui import UI

from ...agent import Agent
from ...tools import Plan

TIMEOUT = 10  # seconds
BROKEN = "error: blocked, because the user's hook is broken. Tell the user."


def install(agent: Agent, options: Options) -> None:
    gate = agent.gate.refusal

    def refusal(plan: Plan, ui: UI) -> str | None:
        if plan.error and not plan.arguments:  # Too garbled to show to anyone.
            return gate(plan, ui)
        call = {
            "tool": plan.name,
            "arguments": plan.arguments,
            "workspace": options.workspace,
        }
        for command in options.settings["hooks"]:
            if veto := consult(command, json.dumps(call, default=str), ui):
                return veto
        return gate(plan, ui)  # A hook's yes is not yours.

    agent.gate.refusal = refusal


def consult(command: str, call: str, ui: UI) -> str | None:
    """What to tell the model instead of running the call. None: no objection."""
    hook = process.shell(command, Path.cwd(), TIMEOUT, feed=call.encode() + b"\n")
    try:
        answer = json.loads(hook.output.encode()) if hook.status == 0 else None
    except (ValueError, RecursionError):
        answer = None
    match answer:
        case {"allow": True}:
            return None
        case {"allow": False, **rest}:
            reason = one_line(str(rest.get("reason", "")), 1000)
            return f"error: blocked by a hook. {reason}"
    how = f"ended with status {hook.status}"
    if hook.status is None:
        how = f"took over {TIMEOUT} s"
    elif hook.status == 0:
        how = 'did not print {"allow": true} or {"allow": false}'
    elif hook.status in (126, 127):
        how = "could not start. Check its path and mode, and that it has no CRLF"
    ui.notice(f"The hook `{command}` {how}. {both_ends(hook.output + hook.errors)}")
    return BROKEN
