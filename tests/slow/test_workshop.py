"""Every command in the run sheet runs, in order, in one folder."""

import io
import re
import shlex

from shared.cli import dispatch, stages


def test_the_run_sheets_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stages.copy_sample(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    sheet = (stages.ROOT / "docs/workshop.md").read_text("utf-8")
    commands = re.findall(r"(?m)(?:`|^)pinocchio ([^`\n]+)", sheet)
    assert len(commands) > 25
    for command in commands:
        if command != "serve" and "--watch" not in command:  # They would never end.
            assert dispatch.main(shlex.split(command)) == ("bad-key" in command), (
                command
            )
