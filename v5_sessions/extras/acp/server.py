"""Answers the editor's requests. The SDK finds each handler by its name."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, cast

from shared import __version__
from shared.errors import Failure, UsageError
from shared.options import Options
from shared.schema import Json
from shared.ui.base import Outcome

from .channel import Channel
from .prompts import read_prompt
from .sdk import PROTOCOL_VERSION, Client, RequestError, StreamEvent, run_agent
from .sessions import Session, new_id, options_for
from .stdio import private_stdio

INVALID, FAILED, NOT_FOUND = -32602, -32603, -32002  # the protocol's error codes
PATIENCE = 10  # seconds for a session to end what it started


def serve(flags: Options) -> None:
    with private_stdio() as line:
        asyncio.run(Server(flags).run(line))


class Server:
    client: Client

    def __init__(self, flags: Options) -> None:
        self.flags = flags
        self.sessions: dict[str, Session] = {}

    async def run(self, line: socket.socket) -> None:
        """Until the editor goes away, or a signal comes. Nothing outlives it."""
        reader, writer = await asyncio.open_connection(sock=line)
        try:
            with closing(writer):
                await run_agent(cast(Any, self), writer, reader, observers=[self.saw])
        finally:
            for session in self.sessions.values():
                session.ui.close()
            for session in self.sessions.values():
                session.thread.join(PATIENCE)

    def on_connect(self, client: Client) -> None:
        self.client = client

    def saw(self, event: StreamEvent) -> None:
        """A new session's notices wait until the editor has been sent its id."""
        match event.message:
            case {"result": {"sessionId": str(name)}} if name in self.sessions:
                self.sessions[name].ui.editor.known.set()

    async def initialize(self, **_: Any) -> Json:
        return {
            "protocolVersion": PROTOCOL_VERSION,
            "agentInfo": {"name": "pinocchio", "version": __version__},
            "agentCapabilities": {
                "loadSession": True,
                "promptCapabilities": {"embeddedContext": True},
                "sessionCapabilities": {"close": {}},
            },
        }

    async def new_session(self, cwd: str, mcp_servers: Any = None, **_: Any) -> Json:
        with as_errors():
            name = new_id()
            options = options_for(self.flags, cwd, name)
            await self.start(options, mcp_servers, Channel(self.client, name))
        return {"sessionId": name}

    async def load_session(
        self, cwd: str, session_id: str, mcp_servers: Any = None, **_: Any
    ) -> Json:
        """An editor may load what it already has open. Then the session starts over."""
        with as_errors():
            options = options_for(self.flags, cwd, session_id)
            if not (options.session and options.session.is_file()):
                raise RequestError(NOT_FOUND, f"There is no {options.session}.")
            while session_id in self.sessions:
                await self.idle(session_id)
                await self.close_session(session_id)
            editor = Channel(self.client, session_id)
            editor.known.set()
            await self.start(options, mcp_servers, editor)
        return {}

    async def start(self, options: Options, servers: Any, editor: Channel) -> None:
        session = Session(options, servers or [], editor)
        self.sessions[editor.session_id] = session
        await finished(session)

    async def prompt(self, session_id: str, prompt: list[Any], **_: Any) -> Json:
        with as_errors():
            session = await self.idle(session_id, queue=True)
            if session.ui.closed:
                raise Failure("This session has ended. Load it, or start a new one.")
            session.prompt = read_prompt(prompt, session.options.workspace)
            session.ui.begin(session.prompt.text)
            outcome = await finished(session)
            if session.ui.stopping:
                return {"stopReason": "cancelled"}
            if outcome.error:
                raise Failure(outcome.error)
        return {"stopReason": session.ui.stop_reason}

    async def cancel(self, session_id: str, **_: Any) -> None:
        if session_id in self.sessions:
            self.sessions[session_id].ui.cancel()

    async def close_session(self, session_id: str, **_: Any) -> Json:
        session = self.find(session_id)
        session.ui.close()
        await asyncio.to_thread(session.thread.join, PATIENCE)
        if self.sessions.get(session_id) is session:
            del self.sessions[session_id]
        return {}

    def find(self, session_id: str) -> Session:
        if session_id not in self.sessions:
            raise RequestError(NOT_FOUND, "No such session is open. Load it first.")
        return self.sessions[session_id]

    async def idle(self, session_id: str, queue: bool = False) -> Session:
        """One thing at a time. A prompt waits: it may have overtaken its cancel."""
        while not (session := self.find(session_id)).ui.finished.done():
            if not (queue or session.ui.stopping):
                raise UsageError("This session is busy. Wait, or cancel its turn.")
            with suppress(Exception):
                await finished(session)
        return session


async def finished(session: Session) -> Outcome:
    try:
        return await asyncio.shield(asyncio.wrap_future(session.ui.finished))
    except asyncio.CancelledError:  # The editor has withdrawn its request.
        session.ui.cancel()
        raise


@contextmanager
def as_errors() -> Iterator[None]:
    try:
        yield
    except (Failure, OSError) as error:
        code = INVALID if isinstance(error, UsageError) else FAILED
        raise RequestError(code, str(error)) from None
