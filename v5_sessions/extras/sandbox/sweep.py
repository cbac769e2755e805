"""A mount cannot protect a link, or a name that does not exist yet, such as the .git
of a new folder. So when a command has ended, we undo what it did to those."""

import os
import tempfile
from pathlib import Path

from shared.commands.sandbox import outermost
from shared.text import one_line

from ...agent import Agent
from .survey import Survey


def sweep(before: Survey, agent: Agent) -> str:
    """Tell the user what was undone, and return the same for the model."""
    notes = []
    for link, target in before.aliases.links.items():
        if not (os.path.islink(link) and os.readlink(link) == target):
            notes.append(undo(link, before, target))
    new = Survey(agent, limited=False).reserved - before.reserved
    for path in outermost(new | set(filter(os.path.lexists, before.absent))):
        notes.append(undo(path, before))
    for note in notes:
        agent.ui.notice(note)
    return "".join(f"\n[{note}]" for note in notes)


def undo(path: Path, before: Survey, target: str = "") -> str:
    """Nothing is deleted: you may have made it yourself, while the command ran."""
    name = one_line(os.path.relpath(path, before.root), 200)
    note = f"A command may not {'change the link' if target else 'create'} {name}."
    try:
        unlock(path.parent)
        if os.path.lexists(path):
            unlock(path)
            aside = Path(tempfile.mkdtemp(prefix="blocked-", dir=before.store))
            path.rename(aside / path.name)
            note += f" It was moved to {os.path.relpath(aside, before.root)}."
        if target:
            path.symlink_to(target)
            note += " The link is back."
    except OSError as error:
        note += f" THIS COULD NOT BE UNDONE ({error.strerror}), so look at it now."
    return note


def unlock(path: Path) -> None:
    """The command may have taken away our right to move things."""
    if path.is_dir() and not path.is_symlink():
        path.chmod(path.stat().st_mode | 0o700)
