"""Each row of a run sheet does what it says: its quoted words appear, in order."""

import io
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from shared.cli import dispatch, stages
from shared.course.capstone.judge import STEPS
from shared.course.lab.catalogue import all_labs

PAGE = (stages.ROOT / "docs/teaching.md").read_text("utf-8")
CODE = re.compile("`([^`]+)`")
ROWS = re.findall(
    r"(?m)\|[^|]*`pinocchio ([^`]+)`([^|]*)\|[^|]*\?[^|]*\|([^|]*)\|$", PAGE
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    stages.copy_sample(tmp_path)

    def run(command, lines=()):
        typed = io.BytesIO("\n".join(lines).encode())
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(typed, "utf-8"))
        status = dispatch.main(shlex.split(command))
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


def test_every_question_is_in_a_row_that_is_run():
    assert len(ROWS) == len(re.findall(r"(?m)^\|.*\?[^|\]]*\|.*\|$", PAGE)) == 11


@pytest.mark.parametrize("command, typed, happens", ROWS, ids=[r[0] for r in ROWS])
def test_a_row_shows_what_it_promises(run, command, typed, happens):
    status, output = run(command, CODE.findall(typed))
    promised = [re.escape(words) for words in CODE.findall(happens)]
    assert status == 0 and promised
    assert re.search(".*".join(promised), output), output


@pytest.mark.parametrize("number", range(1, 6))
def test_the_hunks_that_the_plan_names_come_in_its_order(run, number):
    command = f"diff v{number} --minimal --step"
    table = PAGE.partition(f"`pinocchio {command}`.\n\n")[2].partition("\n\n")[0]
    named = CODE.findall(" ".join(row.split("|")[1] for row in table.splitlines()))
    shown = re.findall(r"== minimal.py: ([\w ]+) \(", run(command)[1])
    assert named and named == [name for name in shown if name in named]
    assert set(named) <= set(shown)


@pytest.mark.parametrize("number", range(1, 6))
def test_each_change_fails_the_step_that_the_plan_says(tmp_path, number):
    change = r"Change `(.+?)` to `(.+?)`, and run .* -k v%d.*The step `(.+?)` fails"
    old, new, step = re.search(change % number, PAGE).groups()
    for name in ["shared", "tests", *stages.NAMES]:
        shutil.copytree(stages.ROOT / name, tmp_path / name)
    shutil.copy(stages.ROOT / "pyproject.toml", tmp_path)
    file = tmp_path / stages.NAMES[number - 1] / "minimal.py"
    assert file.read_text("utf-8").count(old) == 1
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
    test = f"tests/test_minimal.py::test_it_passes_the_capstone[v{number}-{step}]"
    argv = [sys.executable, "-m", "pytest", test]
    assert subprocess.run(argv, cwd=tmp_path, capture_output=True).returncode == 1


def test_the_plan_counts_the_labs_and_the_rubric_adds_up():
    assert len(all_labs()) - len(stages.STAGES) == 14 and "fourteen further" in PAGE
    rubric = PAGE[PAGE.index("### A rubric") : PAGE.index("## The workshop")]
    marks = [int(mark) for mark in re.findall(r"\| (\d+) \|", rubric)]
    assert sum(marks) == 100 and marks[0] == 2 * len(STEPS)
    assert f"the {len(STEPS)} steps" in rubric
