"""Each starter fails for its stated reason, each solution passes, and so on for the
answers that a student might give."""

import io
import json
from dataclasses import replace

import pytest
from lab_attempts import RIGHT, WRONG, attempt
from rich.console import Console

from shared.cli import dispatch, stages
from shared.course import demo
from shared.course.lab.catalogue import Lab, all_labs, write_files
from shared.course.lab.checker import Trial
from shared.course.lab.folder import Folder
from shared.course.lab.supervisor import Supervisor
from shared.course.lab.verdict import Verdict
from shared.course.player import play
from shared.errors import Failure
from shared.ui.terminal import Screen

LABS = all_labs()
FIRST = LABS["build-v1"]


@pytest.fixture
def trial(tmp_path_factory, monkeypatch):
    """Judges files as a learner would have them, with no process to start."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(lab, files, quick=False):
        folder = tmp_path_factory.mktemp("lab")
        write_files(folder, files)
        lab = WithoutEarlierStages(**vars(lab)) if quick else lab
        return in_process(folder, lab, tmp_path_factory.mktemp("scratch"))

    return run


def in_process(folder, lab, scratch):
    verdict = Verdict()
    Trial(folder, lab.orders(), verdict.take).run(scratch)
    for each in verdict.outcomes.values():  # Our own pytest adds to a failed assert.
        each.message = each.message.partition("\nassert ")[0]
    return verdict


def judge(folder, lab, **more):
    return Supervisor(lab).run(folder, lab.orders(**more))


def said(verdict):
    return verdict.problem + (verdict.failure.caught if verdict.failure else "")


class WithoutEarlierStages(Lab):
    def checks(self):
        checks = super().checks()
        return checks[: -self.number] + checks[-1:]


def each(attempts):
    return [
        pytest.param(LABS[name], changes, id=f"{name}-{number}")
        for name in attempts
        for number, changes in enumerate(attempts[name])
    ]


def scene(lab, folder):
    out = io.StringIO()
    try:
        demo.show(play(folder, lab.scene(), lab.files), Screen(Console(file=out)))
    except Failure as error:
        out.write(str(error))
    return out.getvalue()


@pytest.mark.parametrize("name", LABS)
def test_the_starter_fails_at_its_stated_check(trial, name):
    lab = LABS[name]
    assert trial(lab, lab.starter(), quick=bool(lab.symptom)).failure.check == lab.fails


@pytest.mark.parametrize(
    "name", ["build-v5", *(n for n in LABS if "write" in n), "fix-broken-cache"]
)
def test_the_solution_passes(trial, name):
    """The other solutions are the stages themselves, which the class suite checks."""
    verdict = trial(LABS[name], LABS[name].solution())
    assert (
        verdict.having("passed")
        and not verdict.having("not run")
        and not verdict.problem
    )


@pytest.mark.parametrize("name", [name for name in LABS if name.startswith("fix")])
def test_the_bug_can_be_seen_and_is_gone_in_the_stage(name, tmp_path):
    lab = LABS[name]
    write_files(tmp_path, lab.starter())
    assert lab.symptom in scene(lab, tmp_path)
    assert lab.symptom not in scene(lab, lab.stage)[-500:]


@pytest.mark.parametrize(
    "name, words", [("write-search", "greet.py:"), ("write-stream", "Edited greet.py")]
)
def test_what_is_written_in_a_lab_works_in_a_real_agent(name, words, tmp_path):
    lab = LABS[name]
    write_files(tmp_path, lab.solution())
    events = play(tmp_path, lab.scene() or demo.script_of(lab.stage))
    assert any(words in e["text"] for e in events if e["type"] == "result")


@pytest.mark.parametrize("lab, changes", each(WRONG))
def test_a_wrong_answer_is_caught_and_explained(trial, lab, changes):
    words, *changes = changes
    verdict = trial(lab, attempt(lab, *changes), quick=True)
    if words not in said(verdict):  # An earlier stage may say it.
        verdict = trial(lab, attempt(lab, *changes))
    assert words in said(verdict), verdict.problem


@pytest.mark.parametrize("lab, changes", each(RIGHT))
def test_a_right_answer_unlike_ours_passes(trial, lab, changes):
    assert trial(lab, attempt(lab, *changes), quick=True).problem == ""


def test_an_error_that_the_code_is_meant_to_raise_is_not_blamed(trial):
    lab = LABS["build-v3"]
    verdict = trial(lab, attempt(lab, "They said: {answer}", ""), quick=True)
    assert "as it was typed" in verdict.problem and not verdict.failure.caught


@pytest.mark.parametrize(
    "written, words",
    [
        ("if", "cannot read agent.py, line LINE"),
        ("while True: pass", "endless loop?\nagent.py, line LINE, in ask"),
        ("print('here'); self.mesages", "AttributeError"),
        ("raise SystemExit", "SystemExit"),
        ("import os; os.abort()", "ended the whole process"),
        ("input()", "not from input().\nagent.py, line LINE, in ask"),
        ("return self.ask()", "ask calls itself without end.\nagent.py, line LINE"),
        ("import v2_tools.agent", "earns nothing"),
        ("import pytest; pytest.skip()", "fails a check"),
    ],
)
def test_the_check_survives_broken_code(tmp_path, written, words):
    right = "messages = [system(self.prompt), *self.messages]"
    write_files(tmp_path, attempt(FIRST, right, written))
    verdict = judge(tmp_path, FIRST, patience=1)
    line = FIRST.solution()["agent.py"].partition(right)[0].count("\n") + 1
    assert words.replace("LINE", str(line)) in verdict.problem
    assert "print" not in written or verdict.failure.printed == "here"


def test_a_solution_passes_as_windows_saves_it(tmp_path):
    source = FIRST.solution()["agent.py"]
    write_files(tmp_path, {"agent.py": "\ufeff" + source.replace("\n", "\r\n")})
    assert judge(tmp_path, FIRST).problem == ""


def test_one_process_can_judge_a_folder_again_after_it_has_changed(tmp_path_factory):
    folder, problems = tmp_path_factory.mktemp("lab"), []
    for files in (FIRST.starter(), FIRST.solution()):
        write_files(folder, files)
        problems.append(in_process(folder, FIRST, tmp_path_factory.mktemp("s")).problem)
    assert problems[0] and not problems[1]


def test_watch_checks_again_at_each_save_until_solved(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    dispatch.main(["lab", "start", "build-v1"])

    class Clock:
        def sleep(_):
            write_files(tmp_path / "work/build-v1", FIRST.solution())

    monkeypatch.setattr("shared.course.lab.desk.time", Clock)
    assert dispatch.main(["lab", "check", "build-v1", "--watch"]) == 0
    dispatch.main(["lab"])
    out = capsys.readouterr().out
    assert out.count("is still to be written") == 1
    assert f"1 of {len(LABS) - 5} solved" in out


@pytest.mark.parametrize("action", ["check", "run", "show"])
@pytest.mark.parametrize("line", ["from shared.llm import gone", "import shared.gone"])
def test_a_lab_that_cannot_import_shared_is_told_why_and_is_left_alone(
    action, line, tmp_path, capfd, monkeypatch
):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    files = FIRST.solution() | {".solved": "yes"}
    Folder(FIRST, tmp_path).begin(files | {"agent.py": f"{line}\n{files['agent.py']}"})
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert dispatch.main(["lab", action, str(tmp_path)]) == (action != "show")
    said = " ".join("".join(capfd.readouterr()).split())
    assert "Line 1 of agent.py" in said and "gone" in said and "changelog.md" in said
    assert "Traceback" not in said
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_staged_error_comes_with_no_advice_about_the_server(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    dispatch.main(["lab", "start", "fix-fatal-error"])
    assert "the API key is invalid.\n" in capsys.readouterr().out
    assert dispatch.main(["lab", "check", "fix-fatal-error"]) == 1
    out = capsys.readouterr().out
    assert "HTTP 400: staged by this check.\n\n" in out and "--model" not in out


def test_a_staged_error_that_the_code_prints_or_raises_has_no_advice_either(trial):
    right = "        except Interrupted as stop:"
    wrong = "        except Exception as e: print(e); raise KeyError(str(e))\n"
    failure = trial(FIRST, attempt(FIRST, right, wrong + right)).failure
    assert "staged by this check" in failure.message
    assert "staged by this check" in failure.printed
    assert "--model" not in str(failure)


ON_STAGE_5 = replace(LABS["fix-broken-cache"], stage=stages.STAGES[4])


def test_the_cache_lab_can_be_checked_on_stage_5s_code(tmp_path, capsys):
    Folder(ON_STAGE_5, tmp_path).begin(ON_STAGE_5.starter())
    assert dispatch.main(["lab", "check", str(tmp_path)]) == 1
    assert "the cache is lost" in " ".join(capsys.readouterr().out.split())
    write_files(tmp_path, ON_STAGE_5.solution())
    assert dispatch.main(["lab", "check", str(tmp_path)]) == 0


def test_a_submission_is_graded_as_the_stage_that_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = LABS["fix-fatal-error"]
    later = replace(first, stage=stages.STAGES[1])
    write_files(tmp_path / "ada", {"agent.py": later.solution()["agent.py"]})
    write_files(tmp_path / "ben", later.starter())
    write_files(tmp_path / "cy", first.solution())
    argv = ["lab", "grade", first.name, "ada", "ben", "cy", "--json", "rows.json"]
    assert dispatch.main([*argv, "--no-sandbox"]) == 0
    ada, ben, cy = json.loads((tmp_path / "rows.json").read_bytes())
    assert [row["score"] for row in (ada, ben, cy)] == [100, 0, 100]
    assert ben["notes"] == ["untouched starter", "judged as stage 2, whose code it has"]
    assert ada["total"] > cy["total"]
