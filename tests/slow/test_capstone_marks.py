"""`pinocchio capstone --grade`, on a made-up class."""

import csv
import json
import sys
from pathlib import Path

import pytest
from measure.grading import zipped

from shared.cli import dispatch, stages
from shared.commands import sandbox
from shared.mock.engine import Mock
from shared.mock.server import serving

pytestmark = pytest.mark.skipif(bool(sandbox.why_unavailable()), reason="needs bwrap")
ANSWER = stages.STAGES[4] / "minimal.py"
OURS = ANSWER.read_text()
RIGHT = OURS.replace("agent>", "me>")


@pytest.fixture
def grade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, *flags, program=sys.executable, status=0):
        for name, text in files.items():
            Path("class", name).parent.mkdir(parents=True, exist_ok=True)
            Path("class", name).write_bytes(
                text if name[-3:] == "zip" else text.encode()
            )
        words = ["capstone", "--grade", "class", "--core", "--csv", "m.csv", *flags]
        assert dispatch.main([*words, "--", program, "mine.py"]) == status
        if Path("m.csv").exists():
            rows = csv.DictReader(Path("m.csv").read_text("utf-8-sig").splitlines())
            return {row["name"]: row for row in rows}

    return run


def test_each_submission_costs_only_its_own_row(grade):
    Path("r.csv").write_text("name,id\nAda Byron,101\nEve Away,102\n")
    files = {
        "101.zip": zipped({"week 5/mine.py": RIGHT}),
        "copies/other name.py": f"# Mine\n{OURS}",
        "damaged.zip": zipped({"mine.py": RIGHT})[:99],
        "helped/aux.py": "",
        "helped/mine.py": f"import aux\n{RIGHT}",
        "floods/mine.py": "while True: print('x' * 999)",
        "hangs/mine.py": "import time; time.sleep(999)",
        "lacks/report.txt": "",
    }
    rows = grade(files, "--stage=1", "--timeout=5", "--roster=r.csv")
    assert {name: row["score"] for name, row in rows.items()} == {
        "Ada Byron": "100",
        "copies": "100",
        "damaged": "",
        "helped": "100",
        "floods": "0",
        "hangs": "0",
        "lacks": "",
        "Eve Away": "",
    }
    assert "equals our answer" in rows["copies"]["notes"]
    assert "no mine.py" in rows["lacks"]["first_failure"]


def test_a_submission_reaches_neither_our_files_nor_our_ports(grade, tmp_path):
    (tmp_path / "precious").write_text('{"a": 1}\n')
    link = f"import os\nos.symlink({str(tmp_path / 'precious')!r}, str(SESSION) + 'x')"
    link += "\nos.replace(str(SESSION) + 'x', SESSION)\n"
    with serving(Mock().handle) as other:
        files = {
            "answer/mine.py": f"exec(open({str(ANSWER)!r}).read())",
            "links/mine.py": RIGHT + link,
            "port/mine.py": f"import httpx\nhttpx.get({other.url!r})\n{RIGHT}",
            "writes/mine.py": f"open({str(tmp_path / 'precious')!r}, 'w')\n{RIGHT}",
        }
        rows = grade(files)
    assert [rows[name]["score"] for name in ("answer", "port", "writes")] == ["0"] * 3
    assert rows["links"]["first_failure"].startswith("resume: There is no file")
    assert (tmp_path / "precious").read_text() == '{"a": 1}\n'


def test_an_interpreter_that_the_sandbox_cannot_see_marks_nobody(
    grade, tmp_path, capsys
):
    (tmp_path / "python").symlink_to(sys.executable)
    assert not grade({"a/mine.py": RIGHT}, program=str(tmp_path / "python"), status=2)
    assert "cannot see" in capsys.readouterr().err


@pytest.mark.skipif(not sandbox.with_few_processes([]), reason="needs prlimit")
def test_a_submission_has_a_limit_on_processes_that_it_cannot_raise(grade):
    look = "import resource as r\nassert r.getrlimit(r.RLIMIT_NPROC) == (500, 500)\n"
    [row] = grade({"mine.py": look + RIGHT}, "--stage=1").values()
    assert row["score"] == "100"


def test_a_class_is_marked_on_one_step_with_one_seed(grade):
    wrong = "import sys; sys.exit(input())"  # Its last words are the made-up ones.
    files = {"a/mine.py": wrong, "b/mine.py": wrong, "c/mine.py": RIGHT}
    rows = grade(files, "--step=reply")
    assert [rows[name]["score"] for name in "abc"] == ["0", "0", "100"]
    said = rows["a"]["first_failure"]
    assert said == rows["b"]["first_failure"] and "Say something about" in said
    assert "pinocchio capstone --step reply --seed " in said


def test_steps_after_a_submissions_time_is_up_are_not_run(grade, monkeypatch):
    monkeypatch.setattr("shared.course.capstone.marking.MAX_SECONDS", -1)
    grade({"mine.py": RIGHT}, "--stage=1", "--json=m.json")
    [row] = json.loads(Path("m.json").read_text())
    assert [c["status"] for c in row["checks"]] == ["failed", "not run", "not run"]
