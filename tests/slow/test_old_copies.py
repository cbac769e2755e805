"""A learner's copy of a stage belongs to the version that it came from."""

import shutil
import subprocess
import sys

import pytest

from shared.cli import stages


@pytest.mark.parametrize(
    "line, is_ours",
    [
        ("from shared.llm import connect", True),
        ("import shared.just_read", True),
        ("import no_such_package", False),
    ],
)
def test_a_copy_that_cannot_load_is_told_what_to_do(tmp_path, line, is_ours):
    agent = shutil.copytree(stages.STAGES[0], tmp_path / "mine") / "agent.py"
    source = agent.read_text().replace("from shared.opt", f"{line}\nfrom shared.opt")
    agent.write_text(source)
    done = subprocess.run([sys.executable, agent], capture_output=True, text=True)
    assert done.returncode == 1 and agent.read_text() == source
    assert ("changelog.md" in done.stderr) == is_ours != ("Traceback" in done.stderr)
