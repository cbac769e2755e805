"""Each row of a run sheet does what it says: its quoted words appear, in order."""

import io
import re
import shlex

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
    assert len(ROWS) == len(re.findall(r"(?m)^\|.*\?[^|\]]*\|.*\|$", PAGE)) == 12


@pytest.mark.parametrize("command, typed, happens", ROWS, ids=[r[0] for r in ROWS])
def test_a_row_shows_what_it_promises(run, command, typed, happens):
    status, output = run(command, CODE.findall(typed))
    promised = [re.escape(words) for words in CODE.findall(happens)]
    assert status == 0 and promised
    assert re.search(".*".join(promised), output), output
    if command.startswith("lab start"):
        lab = command.split()[-1]
        assert not all_labs()[lab].needs_shell, "The room has only a browser."
        assert run(f"lab check {lab}")[0] == 1


def test_the_plan_names_real_labs_and_the_rubric_adds_up():
    assert set(re.findall(r"`((?:build|write|fix)-[\w-]+)`", PAGE)) <= set(all_labs())
    rubric = PAGE[PAGE.index("### A rubric") : PAGE.index("## The workshop")]
    marks = [int(mark) for mark in re.findall(r"\| (\d+) \|", rubric)]
    assert sum(marks) == 100 and marks[0] == 2 * len(STEPS)
    assert f"the {len(STEPS)} steps" in rubric
