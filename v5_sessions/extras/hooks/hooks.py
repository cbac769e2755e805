"""A hook is a rule that is a program. It is given each call as JSON, and may veto
it. A hook that breaks has not said yes, so that blocks the call too."""

import json
import threading
from pathlib import Path

from shared.commands import process
from shared.options import Options
from shared.text import both_ends, one_line
from shared.ui import UI

from ...tools import Request
from .. import Extended

TIMEOUT = 10  # seconds
BROKEN = "blocked, because the user's hook is broken. Tell the user."


def install(agent: Extended, options: Options) -> None:
    one_at_a_time = threading.Lock()  # even when the calls run side by side

    def check(request: Request) -> None:
        call = {
            "tool": request.tool.name,
            "arguments": request.arguments,
            "workspace": options.workspace,
        }
        with one_at_a_time:
            for command in options.settings["hooks"]:
                consult(command, json.dumps(call, default=str), agent.ui)

    agent.gate.checks.append(check)  # If no hook objects, the rules still apply.


def consult(command: str, call: str, ui: UI) -> None:
    """Return only if the hook clearly allows the call."""
    hook = process.shell(command, Path.cwd(), TIMEOUT, call.encode() + b"\n", ui)
    try:
        answer = json.loads(hook.output.encode()) if hook.status == 0 else None
    except (ValueError, RecursionError):
        answer = None
    match answer:
        case {"allow": True}:
            return
        case {"allow": False, **rest}:
            reason = one_line(str(rest.get("reason", "")), 1000)
            raise PermissionError(f"blocked by a hook. {reason}")
    how = f"ended with status {hook.status}"
    if hook.status is None:
        how = f"took over {TIMEOUT} s"
    elif hook.status == 0:
        how = 'did not print {"allow": true} or {"allow": false}'
    elif hook.status in (126, 127):
        how = "could not start. Check its path and mode, and that it has no CRLF"
    ui.notice(f"The hook `{command}` {how}. {both_ends(hook.output + hook.errors)}")
    raise PermissionError(BROKEN)
