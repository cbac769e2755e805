"""`pinocchio lab` never loses a learner's work. tests/slow proves the labs."""

import ast
import io
import re
import shutil
from dataclasses import replace

import pytest

from harness import posix
from shared.cli import dispatch, stages
from shared.course.lab.catalogue import all_labs
from shared.course.lab.folder import Folder
from shared.course.lab.staged import without_advice
from shared.course.lab.verdict import Verdict
from shared.llm.server_errors import refusal


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(action, *more, name="build-v1", typed=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        status = dispatch.main(["lab", action, *([name] if name else []), *more])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def attempt(lab, tmp_path):
    lab("start")
    (tmp_path / "work/build-v1/agent.py").write_text("mine")
    return tmp_path / "work/build-v1/agent.py"


@pytest.fixture
def judged(monkeypatch):
    """The folders that were handed to the checks. Those pass, and take no time."""
    folders = []

    def run(supervisor, folder, orders):
        folders.append((folder, supervisor.lab.name))
        return Verdict()

    monkeypatch.setattr("shared.course.lab.supervisor.Supervisor.run", run)
    return folders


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


def test_a_check_judges_the_very_folder_that_it_is_given(
    lab, attempt, judged, tmp_path, monkeypatch
):
    for path in ["other/build-v1", "my copy", "work/renamed"]:
        copy = shutil.copytree(attempt.parent, tmp_path / path).resolve()
        assert lab("check", name=path)[0] == 0
        with monkeypatch.context() as inside:
            (copy / "notes").mkdir()
            inside.chdir(copy / "notes")
            assert "lab solution .." in lab("check", name=None)[1]
        assert judged[-2:] == [(copy, "build-v1")] * 2
    assert not (attempt.parent / ".solved").exists()


def test_a_folder_that_is_missing_or_is_no_lab_is_an_error(lab, attempt, judged):
    for path in ["no/such/build-v1", "work", str(attempt), str(stages.STAGES[0]), ""]:
        assert dispatch.main(["lab", "check", path]) == 2
    shutil.copytree(attempt.parent, "build-v1")
    assert "could mean" in lab("check")[1] and not judged


def test_an_applied_solution_passes_and_is_not_counted_as_solved(
    lab, attempt, judged, capsys
):
    def solved():
        dispatch.main(["lab"])
        return "1 of" in capsys.readouterr().out

    lab("solution", "--apply")
    attempt.write_text(attempt.read_text() + "# all my own work\n")
    status, out = lab("check")
    assert status == 0 and "Solved" not in out and not solved()
    attempt.write_text("mine")
    assert "Solved" in lab("check")[1] and solved()


@posix
@pytest.mark.parametrize("action", [["solution", "--apply"], ["reset"]])
@pytest.mark.parametrize("linked", ["file", "hard", "folder"])
def test_nothing_is_written_through_a_link_and_no_link_is_lost(
    lab, tmp_path, action, linked
):
    folder = tmp_path / "work/build-v2"
    lab("start", name=folder.name)
    text = (folder / "agent.py").read_text() + "# my note\n"
    (folder / "agent.py").write_text(text)
    link = folder if linked == "folder" else folder / "agent.py"
    real = link.rename(tmp_path / "mine")
    link.hardlink_to(real) if linked == "hard" else link.symlink_to(real)
    assert lab(*action, name=folder.name, typed="y\n")[0] == 0
    assert (real / "agent.py" if linked == "folder" else real).read_text() == text
    assert (folder / "agent.py").read_text() != text
    assert kept(folder / "agent.py") == [text]


def test_every_starter_still_fits_its_stage():
    for lab in all_labs().values():
        assert lab.starter() != lab.solution() and 2 <= len(lab.hints) <= 3


def test_no_check_can_fail_without_saying_why():
    files = {path for lab in all_labs().values() for path in lab.checks()}
    for path in [*files, stages.bundled("tests") / "harness.py"]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            assert not isinstance(node, ast.Assert) or node.msg, (path, node.lineno)


PATH = ["fix-fatal-error", "fix-unanswered-call", "fix-chained-command"]
PATH += ["fix-broken-cache", "fix-torn-line"]


def test_the_list_sets_the_lessons_labs_apart(lab, capsys):
    status, out = lab("list", name=None)
    first, others, _ = (re.findall(r"(?m)^v(\d) +(\S+)", x) for x in out.split("\n\n"))
    assert status == 0 and first == list(zip("12345", PATH, strict=True))
    assert {name for _, name in others} == all_labs().keys() - set(PATH)
    assert dispatch.main(["lab"]) == 0 and capsys.readouterr().out == out


def test_each_lesson_sets_its_own_stages_lab():
    for stage, name in zip(stages.STAGES, PATH, strict=True):
        assert f"lab start {name}" in (stage / "README.md").read_text("utf-8")
        assert all_labs()[name].stage == stage


def test_the_next_lab_is_the_next_lessons(lab, attempt):
    for name in PATH:
        assert f"Next: pinocchio lab start {name}\n" in lab("list", name=None)[1]
        lab("solution", "--apply", name=name)
    assert "labs are done" in lab("list", name=None)[1]


@pytest.mark.parametrize("status", [400, 402, 404, 405, 413])
def test_a_staged_error_keeps_its_cause_and_loses_its_advice(status):
    text = without_advice(str(refusal(status, "staged", {})))
    assert text == f"The server sent HTTP {status}: staged."


def test_a_folder_with_a_later_stage_stays_on_it_until_it_is_reset(lab, tmp_path):
    cache = replace(all_labs()["fix-broken-cache"], stage=stages.STAGES[4])
    Folder(cache, tmp_path / "work" / cache.name).begin(cache.starter())
    out = lab("solution", name=cache.name)[1]
    assert "datetime.now()" in out and "session.py" not in out
    lab("solution", "--apply", name=cache.name)
    agent = tmp_path / "work" / cache.name / "agent.py"
    assert agent.read_text() == cache.solution()["agent.py"]
    assert kept(agent) == [cache.starter()["agent.py"]]
    lab("reset", name=cache.name, typed="y\n")
    assert agent.read_text() == all_labs()[cache.name].starter()["agent.py"]
    assert not agent.with_name("session.py").exists()


def test_a_helper_with_the_name_of_a_later_stages_file_changes_no_stage():
    first = all_labs()["build-v1"]
    assert first.as_worked_on(b"from .tools import mine\n") is first
