"""What worked with release 0.1.0 still does. Never change the fixtures.

The archive holds that release's stage folders and library example, and its five build
labs as they were started. The two sessions were written by it.
"""

import json
import shutil
import subprocess
import sys
import tarfile

import pytest

from shared.cli import dispatch, extras, stages
from shared.course.lab.catalogue import all_labs
from shared.course.lab.isolation import judge
from shared.course.player import child_environment, play

FIXTURES = stages.ROOT / "tests/fixtures"
EXTRAS = ["hooks", "mcp", "parallel", "project", "subagents", "tree", "verify"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released").resolve()
    with tarfile.open(FIXTURES / "release-0.1.0.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    for name in stages.NAMES:  # as a learner would have them
        (folder / name).rename(folder / f"my {name}")
    return folder


def turns_ended(events):
    return [event["ok"] for event in events if event["type"] == "done"]


@pytest.mark.parametrize("name", stages.NAMES)
def test_a_copy_of_a_released_stage_plays_its_demo(released, name):
    folder = released / f"my {name}"
    ended = turns_ended(play(folder, stages.load(folder, "script").DEMO))
    assert ended and all(ended)


@pytest.mark.parametrize("name", EXTRAS)
def test_a_copy_of_a_released_extra_plays_its_demo(released, name):
    folder = released / "my v5_sessions"
    assert extras.names(folder) == EXTRAS
    script = stages.load(folder, f"extras.scripts.{name}")
    ended = turns_ended(play(folder, script.DEMO, getattr(script, "FILES", None)))
    assert ended and all(ended)


def test_the_released_library_example_runs(released, tmp_path):
    argv = [sys.executable, released / "docs/examples/own_tool.py"]
    output = subprocess.check_output(argv, cwd=tmp_path, env=child_environment())
    assert b"'content': 'Done. 3'" in output


@pytest.mark.parametrize("name", ["session-v1.jsonl", "session-v1-branched.jsonl"])
def test_a_released_session_opens_whole(bench, name):
    file = bench.dir / name
    shutil.copy(FIXTURES / name, file)
    before = file.read_bytes()
    agent = bench.talk("What is my name?", session=file)
    assert agent.messages[:-2] == [json.loads(x) for x in before.splitlines()][1:]
    assert bench.answer == "Your name is Ada, says the summary."
    assert "Edited greet.py." in bench.results and "Bob" not in bench.sent
    assert file.read_bytes().startswith(before) and not bench.notices


@pytest.mark.parametrize("number", range(1, 6))
def test_a_released_lab_is_never_failed_for_the_code_that_came_with_it(
    released, number
):
    folder = released / f"work/build-v{number}"
    assert judge(folder, all_labs()[folder.name]).stage == number
    for path in (released / f"my {stages.NAMES[number - 1]}").glob("*.py"):
        shutil.copy(path, folder)  # the answer of its day
    verdict = judge(folder, all_labs()[folder.name])
    assert verdict.passed and not verdict.problem, verdict.check


def test_a_released_lab_is_told_how_to_move_on(released, monkeypatch, capsys):
    monkeypatch.chdir(released)
    dispatch.main(["lab", "hint", "build-v2"])
    assert "lab reset build-v2" in " ".join(capsys.readouterr().out.split())
