"""`pinocchio lab`: start an exercise, check it, and get help with it."""

from collections.abc import Callable, Sequence

from shared.cli.flags import Parser
from shared.course.lab.folder import find
from shared.launch import run_stage

ACTIONS = {
    "start": "write the lab's files to work/NAME/, and show its brief",
    "show": "play a fix lab's bug, or a demo, on your code",
    "run": "talk to your own agent; a stage's options may follow",
    "check": "run the stage's checks and all earlier ones; --watch keeps at it",
    "hint": "show one more hint",
    "solution": "show our version; --apply takes it, and keeps a copy of yours",
    "reset": "start again; it asks first, and keeps a copy of yours",
    "pack": "write a zip of your folder beside it, to hand in",
}
FOR_LECTURERS = {
    "grade": "run every check on each student's submission",
    "validate": "prove that a lab's starter fails and that its solution passes",
    "convert": "turn one result into Gradescope's format",
}


def main(argv: Sequence[str]) -> int:
    if argv and argv[0] == "run" and list(argv[1:]) not in (["-h"], ["--help"]):
        named = len(argv) > 1 and not argv[1].startswith("-")
        return run_stage(find(argv[1] if named else None).started(), argv[1 + named :])
    if argv and argv[0] in FOR_LECTURERS:
        from shared.course.lab import grading

        return grading.main(argv[0], FOR_LECTURERS[argv[0]], argv[1:])
    parser = Parser("pinocchio lab", "With no action, list the labs and your progress.")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.add_parser("list", help="list the labs and your progress")
    for name, about in ACTIONS.items():
        action = actions.add_parser(name, help=about, description=about)
        which = "a lab, or the path of its folder (default: the one that you are in)"
        action.add_argument("name", metavar="NAME", nargs="?", help=which)
        if name in ("check", "solution"):
            action.add_argument(
                "--watch" if name == "check" else "--apply", action="store_true"
            )
    for name, about in FOR_LECTURERS.items():
        actions.add_parser(name, help=about)
    args = parser.parse_args(argv)
    from shared.course.lab.desk import Desk  # The book has no rich.
    from shared.course.lab.progress import list_labs

    if args.action in (None, "list"):
        list_labs()
        return 0
    desk = Desk(find(args.name))
    chosen = "watch" if vars(args).get("watch") else args.action
    chosen = "apply" if vars(args).get("apply") else chosen
    do: Callable[[], int | None] = getattr(desk, chosen)
    return do() or 0
