"""Server-sent events: from chunks of bytes, cut anywhere, to (kind, data) pairs."""

import re
import time
from collections.abc import Iterable, Iterator

from shared.errors import ModelError
from shared.llm.outgoing import is_object

MAX_BYTES = 200_000_000  # A token costs a few hundred bytes in a stream.
MAX_SILENCE = 600  # seconds without data; comments and pings do not count
CUT_OFF = "The stream ended before the reply did."
GARBLED = "The stream was cut or garbled."
LINE_END = re.compile(rb"\r\n|\r|\n")


def events(chunks: Iterable[bytes], named: bool = False) -> Iterator[tuple[str, str]]:
    """Yield "data" and "error" events, then a "body" if this was no stream at all.

    `named` is for an API that gives every event a name. All but pings are then data.
    """
    kind = "data"
    data: list[str] = []
    other: list[str] = []
    heard = time.monotonic()
    for line in lines(chunks):
        field, _, value = line.partition(":")
        if field in ("data", "error"):
            data.append(value.removeprefix(" "))
            kind = "error" if field == "error" else kind
        elif field == "event":
            kind = "data" if value.strip() in ("", "message") else value.strip()
        elif not line:
            text = "\n".join(data)
            # An event of another kind, such as a ping, is ours only if it looks so.
            ours = text.strip() == "[DONE]" or ('"choices"' in text and is_object(text))
            ours = ours or (named and kind not in ("ping", "keepalive"))
            if text.strip() and (kind in ("data", "error") or ours):
                yield "error" if kind == "error" else "data", text
                heard = time.monotonic()
            kind, data = "data", []
        elif field not in ("", "id", "retry"):
            other.append(line)
        if time.monotonic() - heard > MAX_SILENCE:
            raise ModelError(f"The server sent nothing for {MAX_SILENCE} s. Try later.")
    if other:
        yield "body", "\n".join(other)


def lines(chunks: Iterable[bytes]) -> Iterator[str]:
    """Split bytes, not text: httpx's `iter_lines` takes U+2028 for a line end."""
    unfinished: list[bytes] = []
    total, after_cr = 0, False
    for chunk in filter(None, chunks):
        total += len(chunk)
        if total > MAX_BYTES:
            raise ModelError("The reply passed 200 MB. Ask for less.")
        # A line ends at CRLF, LF or CR, and a chunk may end between CR and LF.
        *ended, rest = LINE_END.split(chunk.removeprefix(b"\n") if after_cr else chunk)
        after_cr = chunk.endswith(b"\r")
        for piece in ended:
            yield b"".join([*unfinished, piece]).decode("utf-8-sig", "replace")
            unfinished = []
        unfinished.append(rest)
    yield b"".join(unfinished).decode("utf-8-sig", "replace").strip()
    yield ""  # The last event may lack its blank line.
