"""`pinocchio trace`: where the tokens of a session went."""

import json
from collections.abc import Sequence
from pathlib import Path

from shared.cli.flags import Parser, home_path
from shared.course.trace import drawing
from shared.course.trace.entries import read
from shared.course.trace.findings import Findings
from shared.errors import UsageError
from shared.files.disk import open_private
from shared.sessions.records import MAX_SIZE
from shared.text import visible


def main(argv: Sequence[str]) -> int:
    parser = Parser("pinocchio trace", "Show where the tokens of a session went.")
    add = parser.add_argument
    add("session", type=home_path, metavar="SESSION", help="one of ours, or of pi's")
    add("--html", type=home_path, metavar="FILE", help="also write a page with a chart")
    add("--json", action="store_true", help="print everything as one JSON object")
    args = parser.parse_args(argv)
    found = findings_in(args.session)
    if args.html:
        make_way(args.html)
        with open_private(args.html) as file:
            file.write(drawing.page(found, args.session.name).encode())
    print(json.dumps(found.as_json()) if args.json else drawing.text(found))
    if args.html and not args.json:
        print(f"\nThe page is at {visible(args.html.absolute().as_uri())}")
    return 0


def findings_in(path: Path) -> Findings:
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Stage 5 says where it saves.")
    if not path.stat().st_size:
        why = "A run that got no reply from the model records nothing."
        raise UsageError(f"{path} is empty, and so is not a session. {why}")
    if path.stat().st_size > MAX_SIZE:
        raise UsageError(f"{path} is over {MAX_SIZE // 10**6} MB, which is our limit.")
    with path.open("rb") as file:
        return Findings(*read(file))


def make_way(path: Path) -> None:
    """The page holds the session's text, so it is always a new and private file."""
    if path.exists():
        with path.open("rb") as file:
            if not drawing.SIGNATURE.encode().startswith(file.read(80)):
                raise UsageError(f"{path} exists, and is not a trace. Name another.")
    path.unlink(missing_ok=True)
