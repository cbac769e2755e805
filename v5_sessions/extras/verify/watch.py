"""Whether a turn changed the workspace, and whether the user said no in it."""

import os

from ...tools import Request
from .. import Extended

READ_ONLY = {"read_file", "list_dir"}
IGNORED = {".git", ".pinocchio", "__pycache__", ".pytest_cache", ".mypy_cache"}
MAX_FILES = 20_000  # Past this, any call that is not a read counts as a change.
Snapshot = dict[str, tuple[int, int, int]]


class Watch:
    def __init__(self, agent: Extended) -> None:
        self.agent = agent
        agent.gate.checks.append(self.before_call)
        self.checked: Snapshot | None = None  # None: only reads since the last check
        self.reset()

    def reset(self) -> None:
        self.refusals = self.agent.gate.refusals
        self.before: Snapshot | None = None

    def before_call(self, request: Request) -> None:
        if request.tool.name not in READ_ONLY and not (self.before and self.checked):
            now = self.snapshot()
            self.before, self.checked = self.before or now, self.checked or now

    def said_no(self) -> bool:
        return self.agent.gate.refusals > self.refusals

    def changed_in_this_turn(self) -> bool:
        return self.differs_from(self.before)

    def changed_since_a_check(self) -> bool:
        return self.differs_from(self.checked)

    def differs_from(self, then: Snapshot | None) -> bool:
        return then is not None and (len(then) > MAX_FILES or then != self.snapshot())

    def snapshot(self) -> Snapshot:
        found: Snapshot = {}
        for folder, folders, files in os.walk(self.agent.tools.workspace):
            folders[:] = [name for name in folders if name not in IGNORED]
            found[folder] = (0, 0, 0)
            for path in (os.path.join(folder, name) for name in files):
                if os.path.lexists(path) and path != str(self.agent.session.path):
                    stat = os.lstat(path)
                    found[path] = (stat.st_size, stat.st_mtime_ns, stat.st_mode)
            if len(found) > MAX_FILES:
                break
        return found
