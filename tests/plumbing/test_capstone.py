"""The capstone's command line. Real programs are judged in tests/slow."""

import json

import pytest

from shared.cli import dispatch
from shared.course.capstone.judge import STEPS


def test_the_contract_fits_one_screen(capsys):
    assert dispatch.main(["capstone"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "PINOCCHIO_BASE_URL" in lines[4]
    assert len(lines) <= 33 and max(map(len, lines)) < 80


def test_a_missing_program_fails_the_first_step_and_no_other_is_run(capsys):
    assert dispatch.main(["capstone", "--stage", "2", "--json", "--", "no-such"]) == 1
    why = "There is no program called 'no-such'."
    later = [step for step in STEPS[1:] if step.stage <= 2]
    failed = {"name": "reply", "stage": 1, "status": "failed", "message": why}
    usual = {"counts": True, "weight": 1, "private": False}
    not_run = {"status": "not run", "message": "", **usual}
    assert json.loads(capsys.readouterr().out) == {
        "name": "no-such",
        "passed": 0,
        "total": len(later) + 1,
        "score": 0,
        "first_failure": f"reply: {why}",
        "notes": [],
        "checks": [
            {**failed, **usual},
            *({"name": s.name, "stage": s.stage, **not_run} for s in later),
        ],
    }


@pytest.mark.parametrize("words", [["--json"], ["--"], ["--stage", "6", "--", "x"]])
def test_wrong_usage_is_never_taken_for_a_pass(words, capsys):
    assert dispatch.main(["capstone", *words]) == 2
    assert "pinocchio capstone --help" in capsys.readouterr().err
