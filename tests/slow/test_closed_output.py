"""When nobody reads our output any more, finished work is saved and we go quietly."""

import json
import subprocess
import sys

import pytest

from harness import posix
from shared.course.player import child_environment

pytestmark = posix
# It ends only after the reader has left.
TASK = "run touch begun; until test -e left; do sleep 0.05; done; echo $((6*7))"
READER = "until test -e begun || ((SECONDS > 20)); do sleep 0.05; done; exec <&-; >left"


def run(folder, flags, redirection):
    argv = [sys.executable, "-m", "shared", "v5", "s.jsonl", "--yes", *flags]
    done = subprocess.run(
        ["bash", "-c", f'set -o pipefail; "$@" {redirection}', "bash", *argv],
        cwd=folder,
        env=child_environment() | {"PYTHONUNBUFFERED": ""},
        input="" if "-p" in flags else f"{TASK}\nrun touch later\n",
        capture_output=True,
        text=True,
        timeout=60,
    )
    records = map(json.loads, (folder / "s.jsonl").read_text().splitlines())
    return done, [r["content"] for r in records if r.get("role") == "tool"]


each_interface = pytest.mark.parametrize("flags", [[], ["--json"], ["-p", TASK]])


@each_interface
@pytest.mark.parametrize("streams", ["", "2>&1"])
def test_a_reader_leaves_while_a_command_runs(tmp_path, flags, streams):
    done, results = run(tmp_path, flags, f"{streams} | ({READER})")
    assert done.returncode == 1 and results == ["42\n"]
    assert "Error" not in done.stderr and "pinocchio:" not in done.stderr
    assert not (tmp_path / "later").exists()


@each_interface
def test_stdout_is_closed_from_the_start(tmp_path, flags):
    (tmp_path / "left").touch()
    done, results = run(tmp_path, flags, ">&-")
    assert done.returncode == 0 and results[0] == "42\n" and "Error" not in done.stderr
