"""A weak model often reads a file and replaces it in one reply. It has not yet seen
what the read will return, so the write would throw away text that it knows nothing of.
"""

from pathlib import Path

BLIND = "not run: you had not yet seen what you were replacing. Now call edit_file."
TRIFLE = 20  # bytes. A file this small, such as a counter, has little to lose.


class JustRead:
    """The files that the current reply has asked to read."""

    def __init__(self) -> None:
        self.paths: set[Path] = set()

    def clear(self) -> None:
        self.paths.clear()

    def check(self, tool: str, path: Path) -> None:
        if tool == "read_file":
            self.paths.add(path)
        is_blind = tool == "write_file" and path in self.paths
        if is_blind and path.is_file() and path.stat().st_size > TRIFLE:
            raise ValueError(BLIND)
