"""`pinocchio lab`: start an exercise, check it, and get help with it."""

from collections.abc import Callable, Sequence

from shared.cli.flags import Parser
from shared.course.lab.folder import DONE, find, usual_folders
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
    if args.action is None:
        return list_labs()
    from shared.course.lab.desk import Desk  # The book has no rich.

    desk = Desk(find(args.name))
    chosen = "watch" if vars(args).get("watch") else args.action
    chosen = "apply" if vars(args).get("apply") else chosen
    do: Callable[[], int | None] = getattr(desk, chosen)
    return do() or 0


def list_labs() -> int:
    from rich.text import Text  # The live book has the labs, and no rich.

    from shared.ui.terminal import Screen

    console = Screen().console
    rows = [(folder, folder.state()) for folder in usual_folders()]
    for folder, state in rows:
        style = {"solved": "green", "started": "yellow"}.get(state, "dim")
        name = f"v{folder.lab.number}  {folder.lab.name:<25}"
        console.print(
            Text.assemble((name, "bold"), (f"{state:<9}", style), folder.lab.title)
        )
    solved = sum(state == "solved" for _, state in rows)
    console.print(f"\n{solved} of {len(rows)} solved.")
    for folder, state in rows:
        if state not in DONE:
            action = "start" if state == "-" else "check"
            console.print(f"Next: {folder.command(action)}", markup=False)
            break
    return 0
