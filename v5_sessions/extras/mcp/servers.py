"""Starts MCP servers, and makes their tools plain functions.

The official SDK is async, so it runs in a thread of its own, behind a portal.
"""

import json
import logging
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from shared.errors import NotInstalled
from shared.schema import Json, decoded
from shared.text import both_ends, count
from shared.ui import UI

from .config import KEYS, entries_in, launch_of

try:
    from anyio import CancelScope
    from anyio.from_thread import BlockingPortal, start_blocking_portal
    from mcp import Client, MCPError, StdioServerParameters, stdio_client
    from mcp.types import EmbeddedResource, ResourceLink, TextContent
except ImportError:
    raise NotInstalled("mcp") from None

START_TIMEOUT, CALL_TIMEOUT = 30, 60  # seconds for one answer
MAX_PAGES = 100
# The SDK gives a server its own process group, but kills that only if the server
# hangs while we close it. This shell kills it when either the server or we have ended.
KEEPER = """
(while kill -0 $PPID; do sleep 1; done; kill -s KILL -- -$$) >/dev/null 2>&1 &
{env} "$@"; kill -s KILL -- -$$
"""


@dataclass
class Remote:
    description: str
    schema: Json
    call: Callable[[Json], str]


def start_servers(
    source: Path | Json, owner: ExitStack, ui: UI
) -> dict[str, dict[str, Remote]]:
    """Each server's tools: none, if it failed. They run until `owner` is closed.

    `source` is an mcpServers file, or its entries.
    """
    entries = source if isinstance(source, dict) else entries_in(source)
    logging.getLogger("mcp").addHandler(logging.NullHandler())  # no tracebacks
    stack = ExitStack()
    # Closed without being shown our exception, which the SDK would wrap in a group.
    owner.callback(stack.close)
    portal = stack.enter_context(start_blocking_portal())
    # So that a start which Ctrl-C cut short is cleaned up too.
    stack.callback(portal.call, portal.stop, True)
    tools: dict[str, dict[str, Remote]] = {}
    for name, entry in entries.items():
        log = stack.enter_context(tempfile.TemporaryFile("a+b"))  # noqa: SIM115
        server, tools[name] = Server(name, portal, log, ui), {}
        try:
            tools[name] = server.start(entry, stack)
            ui.notice(f"The server {name} offers {count(len(tools[name]), 'tool')}.")
        except Exception as error:
            ui.notice(f"The server {name} is left out: {cause(error)}. {server.said()}")
    return tools


@dataclass
class Server:
    name: str
    portal: BlockingPortal
    log: Any  # a file, for its stderr
    ui: UI

    def start(self, entry: Any, stack: ExitStack) -> dict[str, Remote]:
        launch = StdioServerParameters(**launch_of(entry))
        unknown = ", ".join(sorted(entry.keys() - KEYS))
        unknown = unknown and f" Unknown, and so ignored: {unknown}."
        self.ui.notice(f"Starting the MCP server {self.name}.{unknown}")
        if sys.platform != "win32":
            keep(launch)
        client = Client(self.spawned(launch), read_timeout_seconds=START_TIMEOUT)
        stack.enter_context(self.portal.wrap_async_context_manager(client))
        tools = {}
        for tool in self.listed(client):
            run = partial(self.call, client, tool.name)
            tools[tool.name] = Remote(tool.description or "", tool.input_schema, run)
        return tools

    def listed(self, client: Client) -> Iterator[Any]:
        """An empty cursor is a cursor, though some servers use it for "no more"."""
        cursor, tried_empty = None, False
        for _ in range(MAX_PAGES):
            try:
                page = self.portal.call(partial(client.list_tools, cursor=cursor))
            except MCPError:
                if cursor == "":
                    return
                raise
            yield from page.tools
            tried_empty, cursor = tried_empty or cursor == "", page.next_cursor
            if cursor is None or (cursor == "" and tried_empty):
                return
        raise ValueError(f"its list of tools has over {MAX_PAGES} pages")

    @asynccontextmanager
    async def spawned(self, launch: StdioServerParameters) -> AsyncIterator[Any]:
        """Cancelled in the middle of spawning, asyncio would kill the shell alone."""
        with CancelScope(shield=True) as scope:
            async with stdio_client(launch, self.log) as streams:
                scope.shield = False
                yield streams

    def call(self, client: Client, tool: str, arguments: Json) -> str:
        job = self.portal.start_task_soon(
            client.call_tool, tool, arguments, CALL_TIMEOUT
        )
        try:
            result = self.ui.wait_for(job)  # A cancel tells the server to stop.
        except Exception as error:
            advice = "If it has died, only a restart of Pinocchio brings it back."
            self.ui.notice(f"The server {self.name} failed. {advice} {self.said()}")
            return f"error: the server gave no result: {cause(error)}"
        parts, data = list(map(text_of, result.content)), result.structured_content
        if data is not None and not repeats(data, parts):
            parts.append(json.dumps(data, ensure_ascii=False))
        text = "\n".join(parts) or "{}"
        return f"error: {text}" if result.is_error else text

    def said(self) -> str:
        """The end of its stderr. That is for the user, and not for the model."""
        self.log.seek(max(self.log.seek(0, os.SEEK_END) - 2000, 0))
        return both_ends(self.log.read(2000).decode(errors="replace"))


def keep(launch: StdioServerParameters) -> None:
    """Run it under the keeper. A shell drops a variable such as MY-KEY, so `env` sets
    those again. They travel in other variables, since `ps` would show arguments."""
    env = launch.env or {}
    odd = [name for name in env if not (name.isascii() and name.isidentifier())]
    carriers = {f"MCP_ENV_{n}": f"{name}={env[name]}" for n, name in enumerate(odd)}
    words = "".join(f' "${carrier}"' for carrier in carriers)
    script = KEEPER.format(env=words and f"/usr/bin/env --{words}")
    launch.args = ["-c", script, "sh", launch.command, *launch.args]
    launch.command, launch.env = "/bin/sh", env | carriers


def text_of(part: Any) -> str:
    if isinstance(part, ResourceLink):
        return f"[link to {part.name}: {part.uri}] {part.description or ''}".strip()
    if isinstance(part, EmbeddedResource):
        return getattr(part.resource, "text", f"[{part.resource.uri} left out]")
    return part.text if isinstance(part, TextContent) else f"[{part.type} left out]"


def repeats(data: Any, parts: list[str]) -> bool:
    """Whether the text says it all already. SDKs wrap a bare value as "result"."""
    values = list(map(decoded, parts))
    bare = data["result"] if isinstance(data, dict) and [*data] == ["result"] else data
    return data in values or bare in [*parts, *values, parts, values]


def cause(error: BaseException) -> str:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return both_ends(str(error) or type(error).__name__)
