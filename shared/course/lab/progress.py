"""The list of labs: those that the lessons set, then the rest, and which is next."""

from rich.text import Text

from shared.course.lab.folder import DONE, Folder, usual_folders
from shared.text import visible
from shared.ui.terminal import Screen

STYLES = {"solved": "green", "started": "yellow"}


def list_labs() -> None:
    console, folders = Screen().console, usual_folders()
    path = [folder for folder in folders if folder.lab.on_path]
    others = [folder for folder in folders if not folder.lab.on_path]
    groups = {"The lessons' labs": path, "More labs, if you want them": others}
    for heading, group in groups.items():
        solved = sum(folder.state() == "solved" for folder in group)
        console.print(Text(f"{heading}: {solved} of {len(group)} solved", "bold cyan"))
        for folder in group:
            console.print(row(folder))
        console.print()
    console.print(Text(what_next(path)))


def row(folder: Folder) -> Text:
    lab, state = folder.lab, folder.state()
    return Text.assemble(
        (f"v{lab.number}  {lab.name:<25}", "bold"),
        (f"{state:<9}", STYLES.get(state, "dim")),
        visible(lab.title),
    )


def what_next(path: list[Folder]) -> str:
    for folder in path:
        if folder.state() not in DONE:
            action = "start" if folder.state() == "-" else "check"
            return f"Next: {folder.command(action)}"
    return "The lessons' labs are done. For another: pinocchio lab start NAME"
