"""Server-sent events: from chunks of bytes, cut anywhere, to (kind, data) pairs."""

import time
from collections.abc import Iterable, Iterator

from shared.errors import ModelError

MAX_BYTES = 200_000_000  # A token costs a few hundred bytes in a stream.
MAX_SILENCE = 600  # seconds without data; keep-alive comments do not count


def events(chunks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """Yield "data" and "error" events, then a "body" if this was no stream at all."""
    kind = "data"
    data: list[str] = []
    other: list[str] = []
    heard = time.monotonic()
    for line in lines(chunks):
        field, _, value = line.partition(":")
        if field in ("data", "error"):
            data.append(value.removeprefix(" "))
            kind = "error" if field == "error" else kind
            heard = time.monotonic()
        elif field == "event":
            kind = "error" if value.strip() == "error" else "data"
        elif not line:
            if "".join(data).strip():
                yield kind, "\n".join(data)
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
    total = 0
    for chunk in chunks:
        total += len(chunk)
        if total > MAX_BYTES:
            raise ModelError("The reply passed 200 MB. Set max_tokens in --extra-body.")
        *ended, rest = chunk.split(b"\n")
        for piece in ended:
            line = b"".join([*unfinished, piece])
            yield line.removesuffix(b"\r").decode("utf-8-sig", "replace")
            unfinished = []
        unfinished.append(rest)
    yield b"".join(unfinished).decode("utf-8-sig", "replace").strip()
    yield ""  # The last event may lack its blank line.
