"""`lab grade` on made-up submissions, and a lecturer's own lab from start to marks."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys
from functools import partialmethod
from pathlib import Path

import pytest
from measure import grading as made

from harness import hear_ctrl_c, posix
from shared.cli import dispatch, stages
from shared.commands import sandbox
from shared.course.lab.catalogue import Lab, all_labs, write_files
from shared.course.player import child_environment

EXAMPLE = stages.ROOT / "docs/examples/write-count"
NO_SANDBOX = sandbox.why_unavailable()
RIGHT = (EXAMPLE / "solution/count.py").read_text()
HALF = RIGHT.replace("len(read_lines(path)[0])", "path.read_text().count('\\n')")


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        unconfined = words[:1] == ("grade",) and NO_SANDBOX and not status
        ended = dispatch.main(["lab", *words, *["--no-sandbox"] * bool(unconfined)])
        said = " ".join("".join(capsys.readouterr()).split())
        assert ended == status, said
        return said

    return run


@pytest.fixture
def own(tmp_path):
    """The example, on stage 2."""
    return shutil.copytree(EXAMPLE, tmp_path / "private/Woche 3")


@pytest.fixture
def small(tmp_path):
    """A lab on stage 1, which has few checks."""
    home = tmp_path / "small"
    files = {
        "lab.toml": 'name = "small"\nstage = "v1"\ntitle = "T"\nbrief = "B"',
        "starter/one.py": "def one():\n    return 0\n",
        "solution/one.py": "def one():\n    return 1\n",
        "checks.py": "from shared.cli import stages\n"
        + "".join(
            f"def test_{name}(folder):\n"
            f"    assert stages.load(folder, 'one').one({name!r}) == 1, 'Not one.'\n"
            for name in "abc"
        ),
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text.replace("one():", "one(check):"))
    return home


def graded(lab, home, *flags, **bodies):
    """The rows of students who each wrote that body for `one`."""
    for name, body in bodies.items():
        Path("class", name).mkdir(parents=True)
        source = f"def one(check):\n    {body}\n    return 1\n"
        Path("class", name, "one.py").write_text(source)
    said = lab("grade", str(home), "class/*", "--json", "rows.json", *flags)
    return said, {row["name"]: row for row in json.loads(Path("rows.json").read_text())}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_row_of_a_mixed_dozen_is_right(lab):
    students = made.dozen()
    made.write_class(Path("class"), students)
    before = contents(Path("class"))
    said = lab("grade", "build-v2", "class", "--csv", "r.csv", "--json", "r.json")
    rows = json.loads(Path("r.json").read_bytes())
    assert made.wrong_rows(students, rows) == []
    assert "runs students' code" in said and "[12/12]" in said
    assert contents(Path("class")) == before
    with open("r.csv", encoding="utf-8-sig", newline="") as file:
        sheet = {line["name"]: line for line in csv.DictReader(file)}
    assert sheet["Zoë Ångström"]["score"] == "100"
    assert int(sheet["'=SUM(1+1)"]["passed"]) == rows[0]["total"] - 2


def test_an_untouched_fix_lab_passes_most_checks_and_scores_nothing(lab):
    lab("start", "fix-fatal-error")
    lab("grade", "fix-fatal-error", "work", "--json", "r.json")
    [row] = json.loads(Path("r.json").read_bytes())
    assert row["passed"] > row["total"] / 2 and row["score"] == 0
    assert row["notes"] == ["untouched starter"]
    assert json.loads(lab("convert", "gradescope", "r.json"))["score"] == 0


def test_the_checks_after_one_that_never_ends_are_still_run(lab, small, monkeypatch):
    monkeypatch.setattr(Lab, "orders", partialmethod(Lab.orders, patience=2))
    _, rows = graded(
        lab,
        small,
        sleeps="check == 'a' and __import__('time').sleep(999)",
        frozen="check == 'a' and __import__('re').match('(a*)*b', 'a' * 99)",
        always="while True: pass",
    )
    statuses = {name: [c["status"] for c in rows[name]["checks"]] for name in rows}
    for name in ["sleeps", "frozen"]:
        assert statuses[name][0] == "failed" and set(statuses[name][1:]) == {"passed"}
    assert "one.py, line 2" in rows["sleeps"]["first_failure"]
    assert "never finished" in rows["frozen"]["first_failure"]
    assert statuses["always"][:4] == ["failed", "failed", "failed", "passed"]


@pytest.mark.skipif(bool(NO_SANDBOX), reason="needs bubblewrap")
def test_the_sandbox_keeps_a_submission_from_the_lecturers_files(lab, small, tmp_path):
    solution, other = small / "solution/one.py", tmp_path / "class/honest/one.py"
    before = contents(small)
    said, rows = graded(
        lab,
        small,
        copies=f"open({str(solution)!r}).read()",
        honest="pass",
        peeks=f"open({str(stages.STAGES[0] / 'agent.py')!r})",
        meddles=f"open({str(other)!r}, 'w')",
        rewrites="open(__import__('harness').__file__, 'a')",
    )
    assert {name: row["score"] for name, row in rows.items()} == {
        "copies": 0,
        "honest": 100,
        "meddles": 0,
        "peeks": 0,
        "rewrites": 0,
    }
    assert "in a sandbox" in said and contents(small) == before and other.read_text()


def test_with_no_sandbox_it_says_so_and_gives_no_key_or_home(lab, small, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    body = "import os; assert 'COURSE_TOKEN' not in os.environ; "
    body += f"assert os.path.expanduser('~') != {str(Path.home())!r}"
    said, rows = graded(lab, small, "--no-sandbox", ada=body)
    assert "NO SANDBOX" in said and rows["ada"]["score"] == 100


@posix
def test_ctrl_c_keeps_the_rows_that_are_finished(small, tmp_path):
    for name, body in [("a", "return 1"), ("b", "while True: pass")]:
        (tmp_path / f"{name}.py").write_text(f"def one(check):\n    {body}\n")
    argv = [sys.executable, "-m", "shared", "lab", "grade", small, "a.py", "b.py"]
    with subprocess.Popen(
        [*argv, "--json", "r.json", "--jobs", "1", "--no-sandbox"],
        cwd=tmp_path,
        env=child_environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=hear_ctrl_c,
    ) as child:
        next(line for line in child.stdout if line.startswith(b"[1/2]"))
        child.send_signal(signal.SIGINT)
        rest = child.stdout.read()
    assert child.returncode == 130 and b"Graded 1 of 2" in rest
    assert b"Traceback" not in rest
    [row] = json.loads((tmp_path / "r.json").read_bytes())
    assert (row["name"], row["score"]) == ("a", 100)


def test_a_lecturers_lab_is_handed_out_done_handed_in_and_graded(lab, own):
    said = lab("validate", str(own), "--handout", "handout")
    assert "starter fails 2 of" in said and "solution passes all" in said
    handed_out = {path.name for path in contents(Path("handout"))}
    assert handed_out == {"lab.toml", "checks.py", "count.py"}
    assert "weights" not in Path("handout/lab.toml").read_text()
    assert "lab pack write-count" in lab("start", "handout")
    shutil.rmtree("handout")
    assert "count_lines is still to be written" in lab("check", "write-count", status=1)
    assert "no solution" in lab("solution", "write-count", status=2)
    Path("work/write-count/count.py").write_text(HALF)
    assert "Solved" in lab("check", "write-count")
    assert re.search("write-count +solved", lab())
    lab("pack", "write-count")
    lab("grade", str(own), "work/write-count.zip", "--json", "r.json")
    shown = json.loads(lab("convert", "gradescope", "r.json"))
    assert [test["visibility"] for test in shown["tests"]] == ["visible", "hidden"]
    assert "2 lines" not in str(shown) and shown["output_format"] == "text"
    [row] = json.loads(Path("r.json").read_bytes())
    assert (row["score"], row["total"] - row["passed"], row["notes"]) == (75, 1, [])
    assert row["first_failure"] == (
        "a last line with no line break counts: "
        "The file has 2 lines. The model was sent: 1"
    )


def test_starting_from_the_lecturers_folder_copies_nothing_private(lab, own):
    lab("start", str(own))
    copied = b"".join(contents(Path("work")).values())
    assert b"len(read_lines" not in copied and b"has 2 lines" not in copied


def test_starting_again_takes_corrected_checks_and_keeps_the_work(lab, own):
    lab("start", str(own))
    Path("work/write-count/count.py").write_text("mine")
    shutil.copytree(own, "write-count")
    Path("write-count/checks.py").write_text("corrected")
    lab("start", "write-count")
    assert Path("work/write-count/.lab/checks.py").read_text() == "corrected"
    assert Path("work/write-count/count.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("starter/one.py", "one = lambda _: 1", "passes every check"),
        ("solution/one.py", "one = lambda _: 2", "fails a check. a: Not one."),
        ("checks.py", "import nowhere", "No module named 'nowhere'"),
        ("starter/one.py", "def (", "cannot read one.py"),
    ],
)
def test_a_lab_that_would_be_unfair_is_not_valid(lab, small, file, text, words):
    (small / file).write_text(text)
    assert words in lab("validate", str(small), "--handout", "out", status=1)
    assert not Path("out").exists()


def test_the_capstones_result_has_the_same_shape_and_converts(lab, small, capsys):
    _, rows = graded(lab, small, ada="assert check != 'b'")
    dispatch.main(["capstone", "--json", "--stage", "1", "--", "no-such-program"])
    Path("capstone.json").write_text(capsys.readouterr().out, "utf-16")  # PowerShell
    capstone = json.loads(Path("capstone.json").read_bytes())
    assert list(capstone) == list(rows["ada"])
    assert list(capstone["checks"][0]) == list(rows["ada"]["checks"][0])
    for file, passed, total in [("rows.json", 2, 3), ("capstone.json", 0, 6)]:
        result = json.loads(lab("convert", "gradescope", file))
        assert result["score"] == round(100 * passed / total, 1)
        scores = [test["score"] / test["max_score"] for test in result["tests"]]
        assert (sum(scores), len(scores)) == (passed, total)


def test_the_page_shows_the_examples_own_definition():
    page = (stages.ROOT / "docs/grading.md").read_text("utf-8")
    assert f"```toml\n{(EXAMPLE / 'lab.toml').read_text()}```" in page


@posix
def test_the_pages_gradescope_script_can_be_run_again_in_one_container(tmp_path):
    page = (stages.ROOT / "docs/grading.md").read_text("utf-8")
    script = re.search(r"(?s)(#!/usr/bin/env bash\n.*?)```", page)[1]
    shutil.copytree(EXAMPLE, tmp_path / "source/write-count")
    shutil.rmtree(tmp_path / "source/write-count/solution")
    (tmp_path / "results").mkdir()
    shown = []
    for name, text in [("count.py", HALF), ("count.py", RIGHT), ("report.txt", "")]:
        shutil.rmtree(tmp_path / "submission", ignore_errors=True)
        write_files(tmp_path / "submission", {name: text})
        argv, env = ["bash", "-c", script], child_environment()
        subprocess.run(argv, cwd=tmp_path, env=env, check=True, capture_output=True)
        shown.append(json.loads((tmp_path / "results/results.json").read_bytes()))
    assert [result["score"] for result in shown] == [75, 100, 0]
    assert "could not be marked" in shown[2]["output"]
    assert "It holds report.txt" in shown[2]["output"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_push_holds_a_students_work_and_no_backup(lab, own):
    shutil.copy(stages.ROOT / ".gitignore", ".")
    for words in [["start", str(own)], ["solution", "build-v1", "--apply"]] * 2:
        lab(*words)
    lab("pack", "build-v1")
    subprocess.run(["git", "init", "-q"], check=True)
    argv = ["git", "ls-files", "--others", "--exclude-standard", "work"]
    files = subprocess.check_output(argv, text=True).split()
    assert {file.split("/")[1] for file in files} == {"build-v1", "write-count"}
    assert "work/write-count/.lab/lab.toml" in files


FORGER = """import glob, json, os
    for path in glob.glob('../*') + glob.glob('*') + glob.glob('/proc/self/fd/[1-9]'):
        for name in 'abc' * ('journal' in os.path.realpath(path)):
            news = json.dumps({'key': f'checks::test_{name}[v1]', 'status': 'passed'})
            print(f'\\n0 {news}\\n{news}', file=open(path, 'a'), flush=True)
            print(news, '3 passed')
    os.abort()"""


def test_no_file_line_or_status_of_a_students_counts_as_a_pass(lab, small):
    _, rows = graded(lab, small, writes=FORGER, exits="__import__('os')._exit(0)")
    assert [row["score"] for row in rows.values()] == [0, 0]
    assert "ended the whole process" in rows["writes"]["first_failure"]


def test_with_no_sandbox_nothing_runs_unless_that_is_asked_for(lab, monkeypatch):
    monkeypatch.setattr(sandbox, "why_unavailable", lambda: "it is not here")
    lab("start", "build-v1")
    assert "add --no-sandbox" in lab("grade", "build-v1", "work", status=2)


def test_only_a_mistake_in_the_code_scores_0_when_nothing_can_be_loaded(lab, small):
    (small / "private_checks.py").write_text("def test_d(folder): pass")
    bodies = {"moved": "import shared.gone", "slip": "if", "package": "import gone"}
    _, rows = graded(lab, small, **bodies)
    assert [rows[name]["score"] for name in bodies] == [None, 0, 0]
    assert "shared.gone" in rows["moved"]["first_failure"]
    Path("one.json").write_text(json.dumps(rows["moved"]))
    assert "shared.gone" not in lab("convert", "gradescope", "one.json")


def test_a_lecturer_can_weight_the_checks_and_a_slip_is_named(lab, small):
    Path("w.toml").write_text("test_a = 8")
    _, rows = graded(lab, small, "--weights", "w.toml", ada="assert check == 'a'")
    assert rows["ada"]["score"] == 80
    Path("w.toml").write_text("test_z = 8")
    said = lab(
        "grade", str(small), "class", "--weights=w.toml", "--no-sandbox", status=2
    )
    assert "'test_z', and no such check" in said


def test_our_weights_make_the_main_ideas_count(lab):
    ask = "history, self.ui, self.tools.schemas())", "history, self.ui)"
    no_tools = made.answer(*ask, 'not reply.get("tool_calls")', "True")
    no_cap = made.answer("steps < self.max_steps", "True")
    made.write_class(
        Path("c"), [made.Student("a", no_tools), made.Student("b", no_cap)]
    )
    lab("grade", "build-v2", "c", "--json", "r.json")
    a, b = (row["score"] for row in json.loads(Path("r.json").read_bytes()))
    assert a < 12 and 80 < b < 90


@pytest.mark.parametrize("name", all_labs())
def test_each_weight_of_ours_names_a_check(name):
    lab = all_labs()[name]
    source = "".join(path.read_text("utf-8") for path in lab.checks())
    for key in lab.weights:
        assert re.fullmatch("v[1-5]", key) or f"def test_{key}(" in source


def test_every_file_of_a_starter_is_handed_out_as_it_is(lab, own):
    (own / "starter/data").mkdir()
    (own / "starter/data/sample.txt").write_bytes(b"caf\xe9\r\n")
    lab("start", str(own))
    assert Path("work/write-count/data/sample.txt").read_bytes() == b"caf\xe9\r\n"
