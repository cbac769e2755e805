"""`pinocchio lab` never loses a learner's work. tests/slow proves the labs."""

import io

import pytest

from shared.cli import dispatch
from shared.course.lab.catalogue import all_labs


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(action, *more, typed=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        status = dispatch.main(["lab", action, "build-v1", *more])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def attempt(lab, tmp_path):
    lab("start")
    (tmp_path / "work/build-v1/agent.py").write_text("mine")
    return tmp_path / "work/build-v1/agent.py"


def kept(attempt):
    return [p.read_text() for p in attempt.parents[1].glob("*.attempt-*/agent.py")]


def test_start_never_overwrites(lab, attempt):
    assert "left as it is" in lab("start")[1]
    assert attempt.read_text() == "mine"


def test_reset_asks_and_keeps_a_copy(lab, attempt):
    assert lab("reset")[0] == 1 and attempt.read_text() == "mine"
    lab("reset", typed="Yes\n")
    assert "TODO" in attempt.read_text() and kept(attempt) == ["mine"]


def test_the_solution_is_a_diff_until_it_is_applied(lab, attempt):
    assert "- mine" in lab("solution")[1] and attempt.read_text() == "mine"
    lab("solution", "--apply")
    assert kept(attempt) == ["mine"]
    assert "Ada" in lab("run", "-p", "My name is Ada.")[1]


def test_hints_come_one_at_a_time(lab, attempt):
    assert "Hint 2" not in lab("hint")[1]
    assert "Hint 2" in lab("hint")[1]


def test_a_lab_that_was_not_started_says_how(lab):
    status, out = lab("check")
    assert status == 2 and "pinocchio lab start build-v1" in out


def test_inside_a_labs_folder_its_name_can_be_left_out(attempt, monkeypatch):
    assert dispatch.main(["lab", "hint"]) == 2
    monkeypatch.chdir(attempt.parent)
    assert dispatch.main(["lab", "hint"]) == 0 and (attempt.parent / ".hints").exists()


def test_every_starter_still_fits_its_stage():
    for lab in all_labs().values():
        assert lab.starter() != lab.solution() and 2 <= len(lab.hints) <= 3
