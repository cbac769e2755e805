"""Starts the servers in an `mcpServers` file, and makes their tools plain functions.

The official SDK is async, so it runs in a thread of its own, behind a portal.
"""

import json
import logging
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from shared.errors import UsageError
from shared.schema import Json
from shared.text import count, one_line
from shared.ui import UI

try:
    from anyio import CancelScope
    from anyio.from_thread import BlockingPortal, start_blocking_portal
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.types import TextContent
except ImportError:
    raise UsageError(
        '--mcp needs its SDK. In the clone: pip install -e ".[mcp]"'
    ) from None

START_TIMEOUT, CALL_TIMEOUT = 30, 60  # seconds for one answer
MAX_PAGES = 100


@dataclass
class Remote:
    server: str
    description: str
    schema: Json
    call: Callable[[Json], str]


def start_servers(file: Path, stack: ExitStack, ui: UI) -> dict[str, Remote]:
    """Each tool by SERVER/TOOL. The servers run until `stack` is closed."""
    servers = read_config(file)
    logging.getLogger("mcp").addHandler(logging.NullHandler())  # no tracebacks
    portal = stack.enter_context(start_blocking_portal())
    # Last of all, so that a start that Ctrl-C cut short is cleaned up too.
    stack.callback(portal.call, portal.stop, True)
    remotes: dict[str, Remote] = {}
    for name, config in servers.items():
        log = stack.enter_context(
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115
        )
        ui.notice(f"Starting the MCP server {name}.")
        try:
            transport = spawned(parameters(config), log)
            client = Client(transport, read_timeout_seconds=START_TIMEOUT)
            stack.enter_context(portal.wrap_async_context_manager(client))
            found = tools_of(name, client, portal)
        except Exception as error:
            log.seek(0)
            said = one_line(log.read(100_000)[-300:], 300)
            ui.notice(f"The server {name} is left out: {cause(error)}. {said}")
        else:
            remotes |= found
            ui.notice(f"The server {name} offers {count(len(found), 'tool')}.")
    return remotes


def read_config(file: Path) -> dict[str, Json]:
    cure = 'Write it like {"mcpServers": {"NAME": {"command": "...", "args": []}}}.'
    try:
        data = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {file}: {error}. {cure}") from None
    match data:
        case {"mcpServers": dict(servers)} if all(
            isinstance(config, dict) for config in servers.values()
        ):
            return {n: c for n, c in servers.items() if not c.get("disabled")}
    raise UsageError(f"{file} names no servers. {cure}")


def parameters(config: Json) -> StdioServerParameters:
    if "command" not in config:
        raise ValueError('it has no "command", and only stdio is supported')
    server = StdioServerParameters(**config)
    if sys.platform != "win32":
        # The SDK gives a server its own process group, but kills that only if the
        # server hangs. This shell also ends the jobs of one that exits.
        script = '"$@"; kill -s KILL -- -$$'
        server.args = ["-c", script, "mcp", server.command, *server.args]
        server.command = "/bin/sh"
    return server


@asynccontextmanager
async def spawned(server: StdioServerParameters, log: Any) -> AsyncIterator[Any]:
    """Cancelled in the middle of spawning, asyncio would kill the shell alone."""
    with CancelScope(shield=True) as scope:
        async with stdio_client(server, log) as streams:
            scope.shield = False
            yield streams


def tools_of(server: str, client: Client, portal: BlockingPortal) -> dict[str, Remote]:
    remotes, cursor = {}, None
    for _ in range(MAX_PAGES):
        page = portal.call(partial(client.list_tools, cursor=cursor))
        for tool in page.tools:
            run = partial(call, client, portal, tool.name)
            remote = Remote(server, tool.description or "", tool.input_schema, run)
            remotes[f"{server}/{tool.name}"] = remote
        if not (cursor := page.next_cursor):
            return remotes
    raise ValueError(f"its list of tools has over {MAX_PAGES} pages")


def call(client: Client, portal: BlockingPortal, name: str, arguments: Json) -> str:
    job = portal.start_task_soon(client.call_tool, name, arguments, CALL_TIMEOUT)
    try:
        result = job.result()
    except Exception as error:
        return f"error: the server gave no result: {cause(error)}"
    finally:
        job.cancel()  # After Ctrl-C, this tells the server to stop.
    texts = [
        part.text if isinstance(part, TextContent) else f"[{part.type} left out]"
        for part in result.content
    ]
    text = "\n".join(texts) or json.dumps(result.structured_content or {})
    return f"error: {text}" if result.is_error else text


def cause(error: Any) -> str:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return one_line(str(error) or type(error).__name__, 300)
