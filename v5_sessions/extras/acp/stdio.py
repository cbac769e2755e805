"""The protocol needs stdin and stdout to itself: one stray print would break it."""

import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

SIZE = 65_536


@contextmanager
def private_stdio() -> Iterator[socket.socket]:
    """A socket that leads to the editor. asyncio can wait on one on every system.

    From now on, whatever else writes to stdout, in any language, reaches stderr, and
    whatever reads stdin finds it empty.
    """
    source, sink = os.dup(0), os.dup(1)
    empty, unused = os.pipe()
    os.close(unused)
    os.dup2(empty, 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inner, outer = socket.socketpair()
    threading.Thread(target=pump_in, args=[source, outer], daemon=True).start()
    writer = threading.Thread(target=pump_out, args=[outer, sink], daemon=True)
    writer.start()
    try:
        yield inner
    finally:
        inner.close()
        writer.join(2)  # for the last messages, if the editor is still reading


def pump_in(source: int, outer: socket.socket) -> None:
    with suppress(OSError):
        while data := os.read(source, SIZE):
            outer.sendall(data)
    with suppress(OSError):
        outer.shutdown(socket.SHUT_WR)


def pump_out(outer: socket.socket, sink: int) -> None:
    with suppress(OSError), open(sink, "wb") as file:
        while data := outer.recv(SIZE):
            file.write(data)
            file.flush()
    with suppress(OSError):  # An editor that has stopped reading has gone.
        outer.shutdown(socket.SHUT_WR)
