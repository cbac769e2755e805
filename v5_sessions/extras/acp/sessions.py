"""One conversation of the editor's: its options, and the thread that runs its agent."""

import copy
import os
import re
import threading
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from shared.cli import advice
from shared.errors import Failure, NotInstalled, StepCap, UsageError
from shared.launch import suggestion
from shared.llm.endpoint import connect
from shared.options import Options
from shared.sessions.choosing import FOLDER

from ...agent import Agent, build, main
from .. import Turn, installed
from ..mcp.config import Verbatim, entries_in
from .acp import EditorUI
from .cancellable import cancellable
from .channel import Channel
from .prompts import Prompt, with_attachments


def new_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{os.urandom(4).hex()}"


def options_for(flags: Options, cwd: str, session_id: str) -> Options:
    """An id is the name of a file in the workspace's folder of sessions."""
    if not os.path.isabs(cwd) or not os.path.isdir(cwd):
        raise UsageError(f"cwd must be the whole path of a folder, and not {cwd!r}.")
    if not re.fullmatch(r"[\w-]{1,100}", session_id):
        raise UsageError("A session's id has only letters, digits, - and _.")
    options = copy.deepcopy(flags)
    options.workspace = Path(cwd).resolve()
    options.session = options.workspace / FOLDER / f"{session_id}.jsonl"
    return options


class Session:
    def __init__(self, options: Options, servers: Sequence[Any], editor: Channel):
        self.options, self.servers, self.prompt = options, servers, Prompt()
        self.ui = options.ui = EditorUI(options, editor)
        self.thread = threading.Thread(target=self.run, daemon=True)
        self.thread.start()

    def run(self) -> None:
        try:
            self.converse()
        except BaseException as error:  # Whoever is waiting must hear of it.
            self.ui.closed = True
            failure = error if isinstance(error, Exception) else Failure("Cancelled.")
            if not self.ui.finished.done():
                self.ui.finished.set_exception(failure)

    def converse(self) -> None:
        """What `pinocchio v5` does, with our UI and a model that we can interrupt."""
        options = self.options
        self.add_servers()
        model = options.client = connect(options)
        with model.http as http:
            model.http = cancellable(http, self.ui)
            plain = build(options)
            with closing(plain.session), installed(plain, options) as agent:
                agent.wrappers["acp"] = lambda turn: partial(self.turn, agent, turn)
                advice.review(agent, options)
                if words := suggestion(options):
                    self.ui.notice(f"This is a script, not a real model. Try: {words}")
                main(agent)

    def turn(self, agent: Agent, turn: Turn, text: str) -> None:
        try:
            turn(with_attachments(agent, self.prompt, text))
        except StepCap as cap:  # To the protocol, this is no error.
            self.ui.stop_reason = "max_turn_requests"
            self.ui.notice(str(cap))

    def add_servers(self) -> None:
        """The editor's MCP servers join those of --mcp, which win a clash of names."""
        if not self.servers:
            return
        try:
            import_module("..mcp.servers", __package__)
        except NotInstalled as missing:
            self.ui.notice(f"The editor's MCP servers are left out. {missing}")
            return
        options = self.options
        entries = {s.name: entry_of(s, options.workspace) for s in self.servers}
        if "mcp" in options.extras:
            entries |= entries_in(options.settings["mcp"])
        else:
            options.extras.append("mcp")
        options.settings["mcp"] = entries


def entry_of(server: Any, workspace: Path) -> dict[str, Any]:
    if not hasattr(server, "command"):
        return {"url": ""}  # The mcp extra says that it takes only stdio servers.
    return {
        "command": Verbatim(server.command),
        "args": [Verbatim(word) for word in server.args],
        "env": {variable.name: Verbatim(variable.value) for variable in server.env},
        "cwd": Verbatim(workspace),
    }
