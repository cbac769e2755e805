"""Drawings that take the place of the text diagrams in the Markdown.

Each file in `drawings/` has the fingerprint of the text that it draws, in `data-draws`.
When that text changes, the book shows the text until the drawing is brought up to date.
"""

import functools
import hashlib
import re
from pathlib import Path

FOLDER = Path(__file__).parent / "drawings"


def figure(text: str) -> str | None:
    path = drawings().get(fingerprint(text))
    return f"<figure>{path.read_text(encoding='utf-8')}</figure>" if path else None


def fingerprint(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]


@functools.cache
def drawings() -> dict[str, Path]:
    found = {}
    for path in FOLDER.glob("*.svg"):
        for mark in re.findall(r'data-draws="(\w+)"', path.read_text(encoding="utf-8")):
            found[mark] = path
    return found
