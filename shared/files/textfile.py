"""A file as the model sees it, with LF line ends and no BOM, and the way back."""

import codecs
import re
from collections import Counter
from pathlib import Path

from shared.errors import FileError
from shared.files.diffs import matching
from shared.files.disk import contents, write_atomically
from shared.files.encoded import encoded_runs

LINE_END = re.compile(r"\r\n|\r|\n")
NOT_UTF_8 = re.compile("[\udc80-\udcff]")
# What a model is shown in place of text that it is not given.
STAND_IN = re.compile(
    r"\[([\d,]+ characters of encoded data left out"
    r"|value of \w+ hidden|line cut here)\]"
)
USE_EDIT = "which a rewrite would lose. Use edit_file on the text around that."


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class TextFile:
    """Whatever a change does not touch keeps its bytes, even if they are not UTF-8."""

    def __init__(self, path: Path, may_be_new: bool = False) -> None:
        self.path = path
        self.data = None if may_be_new and not path.exists() else contents(path)
        data = self.data or b""
        self.bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self.raw = data.removeprefix(self.bom).decode(errors="surrogateescape")
        self.text = with_lf(self.raw)

    def replaced(self, start: int, end: int, new: str) -> bytes:
        """The file's bytes, with `new` in place of `self.text[start:end]`."""
        if not new.isascii() and NOT_UTF_8.search(self.text):
            raise ValueError("this file is not UTF-8, so `new` must be plain ASCII")
        self.refuse_stand_ins(new)
        return self.spliced(start, end, new)

    def rewritten(self, content: str) -> bytes:
        """Content that has a CR or a BOM of its own is taken at its word."""
        if NOT_UTF_8.search(self.text):
            raise FileError(self.path, f"has bytes that are not UTF-8, {USE_EDIT}")
        if not set(encoded_runs(self.text)) <= set(encoded_runs(with_lf(content))):
            raise FileError(self.path, f"has encoded data, {USE_EDIT}")
        self.refuse_stand_ins(content)
        if "\r" in content or content.startswith("\ufeff"):
            return content.encode()
        return self.spliced(0, len(self.text), content)

    def refuse_stand_ins(self, new: str) -> None:
        for found in STAND_IN.finditer(new):
            if found[0] not in self.text:
                raise ValueError(
                    f"{found[0]} only stands for the real text, {USE_EDIT}"
                )

    def save(self, data: bytes) -> None:
        write_atomically(self.path, data)

    def spliced(self, start: int, end: int, new: str) -> bytes:
        new.encode()  # which refuses a lone surrogate, before it can pass for a byte
        text = self.text[:start] + with_lf(new) + self.text[end:]
        if "\r" in self.raw:
            ends = LINE_END.findall(self.raw)
            first = self.text.count("\n", 0, start)
            last = first + self.text.count("\n", start, end)
            usual = Counter(ends[first : last + 1] or ends).most_common(1)[0][0]
            old_lines, new_lines = self.text[start:end].split("\n"), LINE_END.split(new)
            ends[first:last] = ends_for(new_lines, old_lines, ends[first:last], usual)
            text = "".join(map(str.__add__, text.split("\n"), [*ends, ""]))
        return self.bom + text.encode(errors="surrogateescape")


def ends_for(new: list[str], old: list[str], ends: list[str], usual: str) -> list[str]:
    """A line keeps its end, and so does its replacement. The last has none."""
    new, old = new[:-1], old[:-1]
    if len(set(ends)) < 2:
        return (ends[:1] or [usual]) * len(new)
    chosen: list[str] = []
    done = 0  # old lines
    for at_old, at_new, length in [*matching(old, new), (len(old), len(new), 0)]:
        changed = at_new - len(chosen)
        chosen += (ends[done:at_old] + [usual] * changed)[:changed]
        done = at_old + length
        chosen += ends[at_old:done]
    return chosen
