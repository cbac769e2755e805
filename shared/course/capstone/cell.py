"""A judge whose program is in the sandbox, where it can reach our server alone.

The sandbox has a network of its own. So a first small program listens on the server's
port in there, and hands us that socket before it becomes the student's command.
"""

import contextlib
import socket
import sys
import threading

from shared.cli import stages
from shared.commands import sandbox
from shared.course.capstone.judge import Judge
from shared.course.capstone.program import Process
from shared.course.capstone.trial import Trial
from shared.mock.server import Server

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
HIDDEN = [*stages.answers(), stages.ROOT / "shared"]


class Cell(Judge):
    def process(self, trial: Trial, server: Server) -> Process:
        home = self.folder.parent  # of the submission's copy and of each step's files
        path = home.parent / f"door-{trial.waits}-{trial.workspace.name}"
        door = socket.create_server(str(path), family=vars(socket)["AF_UNIX"])
        opened = [door]
        threading.Thread(target=let_in, args=[opened, server], daemon=True).start()
        trial.cleanup.callback(shut, opened)
        port = str(server.server_address[1])
        argv = [sys.executable, "-IS", "-c", DOORMAN, str(path), port, *self.command]
        fixed = [trial.workspace / "none", self.folder / "none"]  # in place, that is
        argv = sandbox.wrap(
            sandbox.with_few_processes(argv), home, [path], HIDDEN, fixed
        )
        return Process(argv, self.folder, self.env)


def let_in(opened: list[socket.socket], server: Server) -> None:
    with contextlib.suppress(OSError, IndexError):
        with opened[0].accept()[0] as door:
            fds = vars(socket)["recv_fds"](door, 1, 1)[1]  # Windows lacks that name.
            opened.append(socket.socket(fileno=fds[0]))
        while True:
            server.process_request(*opened[1].accept())


def shut(opened: list[socket.socket]) -> None:
    for each in opened:
        with contextlib.suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)  # This wakes the thread that waits on it.
