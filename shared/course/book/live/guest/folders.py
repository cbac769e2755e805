"""A folder as the page holds it: each file's text, by its path."""

import io
import os
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

Texts = dict[str, str]


def texts_in(folder: Path) -> Texts:
    """A session's lock belongs to its process, so it is left out."""
    texts = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.name.endswith(".jsonl.lock"):
            text = path.read_bytes().decode(errors="surrogateescape")
            texts[path.relative_to(folder).as_posix()] = text
    return texts


def fill(folder: Path, texts: Texts, enter: bool = False) -> Path:
    """Make the folder hold these files and no others."""
    os.chdir(Path.home())  # We may be standing in it.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))
    if enter:
        os.chdir(folder)
    return folder


def zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)  # with a fixed date, so that builds agree
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, files[name])
    return packed.getvalue()
