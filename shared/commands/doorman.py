"""Lets a program in the sandbox reach one server of ours, and nothing else.

The sandbox has a network of its own. So a first small program listens on the server's
port in there, and hands us that socket before it becomes the real command.
"""

import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from socketserver import TCPServer

from shared.commands import sandbox

DOORMAN = """\
import os, resource, socket, sys
with socket.socket(socket.AF_UNIX) as door:
    door.connect(sys.argv[1])
    port = socket.create_server(("127.0.0.1", int(sys.argv[2])))
    socket.send_fds(door, [b"."], [port.fileno()])
resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9, 4 * 10**9))
resource.setrlimit(resource.RLIMIT_FSIZE, (2 * 10**8, 2 * 10**8))
try:
    os.execvp(sys.argv[3], sys.argv[3:])
except OSError as error:
    sys.exit(f"{sys.argv[3]}: {error.strerror}")
"""


def with_door(
    command: Sequence[str], path: Path, server: TCPServer, cleanup: ExitStack
) -> list[str]:
    """For `sandbox.wrap`, which must also make the new socket at `path` readable."""
    opened = [socket.create_server(str(path), family=vars(socket)["AF_UNIX"])]
    threading.Thread(target=let_in, args=[opened, server], daemon=True).start()
    cleanup.callback(shut, opened)
    port = str(server.server_address[1])
    argv = [sys.executable, "-IS", "-c", DOORMAN, str(path), port, *command]
    return sandbox.with_few_processes(argv)


def let_in(opened: list[socket.socket], server: TCPServer) -> None:
    with suppress(OSError, IndexError):
        with opened[0].accept()[0] as door:
            fds = vars(socket)["recv_fds"](door, 1, 1)[1]  # Windows lacks that name.
            opened.append(socket.socket(fileno=fds[0]))
        while True:
            server.process_request(*opened[1].accept())


def shut(opened: list[socket.socket]) -> None:
    for each in opened:
        with suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)  # This wakes the thread that waits on it.
