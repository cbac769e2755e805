"""`pinocchio book`: the lessons and the diffs, as one HTML file."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from shared.cli.flags import Parser
from shared.errors import UsageError
from shared.files.disk import check_writable, expand_home, write_atomically
from shared.text import visible

SIGNATURE = b'<meta name="generator" content="pinocchio book">'


def main(argv: Sequence[str]) -> int:
    parser = Parser("pinocchio book", "Write the course as one self-contained page.")
    parser.add_argument("file", nargs="?", default="book.html", metavar="FILE")
    live = "with a Python in it, to talk to the stages and do the labs (needs npm once)"
    parser.add_argument("--live", action="store_true", help=live)
    args = parser.parse_args(argv)
    name = args.file
    if re.fullmatch(r"v[1-5](_[a-z]+)?|.*[/\\]", name):
        raise UsageError("There is one book for all stages. Name a file: book.html.")
    path = Path(os.path.realpath(expand_home(name)))
    if path.exists() and not is_book(path):
        raise UsageError(f"{path} exists, and is not a book. Name another file.")
    try:
        check_writable(path)
    except ValueError as error:
        raise UsageError(f"{error}. Name another file.") from None
    write_atomically(path, written(args.live).encode())
    print(f"Open it in a browser: {visible(path.as_uri())}")
    return 0


def written(live: bool) -> str:
    # The live book's own Python imports this package, and has no Markdown or rich.
    from shared.course.book.document import document

    if not live:
        return document()
    from shared.course.book.live.addition import addition

    return document(addition())


def is_book(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1000)
    return SIGNATURE in start or not start
