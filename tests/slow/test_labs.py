"""Each starter fails for its stated reason, and each solution passes."""

import functools
import io
import tempfile
from pathlib import Path

import pytest
from rich.console import Console

from shared.cli import dispatch
from shared.course import demo
from shared.course.lab.catalogue import all_labs, write_files
from shared.course.lab.isolation import judge
from shared.course.player import play
from shared.errors import Failure
from shared.ui.terminal import Screen

LABS = all_labs()


def scene(lab, folder):
    out = io.StringIO()
    try:
        demo.show(play(folder, lab.scene(), lab.files), Screen(Console(file=out)))
    except Failure as error:
        out.write(str(error))
    return out.getvalue()


@functools.cache
def verdict_on(files, name):
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), dict(files))
        return judge(Path(folder), LABS[name])


@pytest.mark.parametrize("name", LABS)
def test_the_starter_fails_and_the_solution_passes(name, tmp_path):
    lab = LABS[name]
    write_files(tmp_path, lab.starter())
    assert judge(tmp_path, lab).check == lab.fails
    solved = verdict_on(tuple(lab.solution().items()), name)
    assert solved.passed and not solved.problem


@pytest.mark.parametrize("name", [name for name in LABS if name.startswith("fix")])
def test_the_bug_can_be_seen_and_is_gone_in_the_stage(name, tmp_path):
    lab = LABS[name]
    write_files(tmp_path, lab.starter())
    assert lab.symptom in scene(lab, tmp_path)
    assert lab.symptom not in scene(lab, lab.stage)[-500:]


ASK = "        messages = [system(self.prompt), *self.messages]\n"


@pytest.mark.parametrize(
    "written, words",
    [
        ("        if\n", "cannot read agent.py, line 28"),
        ("        while True: pass\n", "endless loop?\nagent.py, line 28, in ask"),
        ("        print('here'); self.mesages\n", "AttributeError"),
        ("        raise SystemExit\n", "SystemExit"),
        ("        import os; os._exit(0)\n", "ended from inside"),
    ],
)
def test_the_check_survives_broken_code(tmp_path, written, words):
    files = LABS["build-v1"].solution()
    files["agent.py"] = files["agent.py"].replace(ASK, written)
    write_files(tmp_path, files)
    verdict = judge(tmp_path, LABS["build-v1"])
    assert words in verdict.problem
    assert verdict.printed == ("here" if "print" in written else "")


NEAR_MISSES = [
    (1, "agent.py", "self.remember(user(text))", "self.remember(text)", "is a str"),
    (
        1,
        "agent.py",
        "[system(self.prompt), *self.messages]",
        "[*self.messages, system('')]",
        "come first",
    ),
    (2, "agent.py", "return action.run()", "action.run()", "Does run() return"),
    (
        3,
        "permissions.py",
        'if answer.lower() in ("a", ',
        'if answer.lower() in ("y", "a", ',
        "remembered",
    ),
    (3, "permissions.py", 'in ("a", "always")', 'in ("always",)', "also a yes"),
    (
        4,
        "agent.py",
        "paired(view(self.messages))",
        "paired(self.messages)",
        "the view first",
    ),
    (
        4,
        "agent.py",
        'over the budget.")\n                break',
        'over the budget.")\n            break',
        "was not enough",
    ),
    (5, "session.py", ' + b"\\n"\n        self', "\n        self", "End each line"),
]


@pytest.mark.parametrize("number, file, right, wrong, words", NEAR_MISSES)
def test_a_near_miss_is_caught_and_explained(
    tmp_path, number, file, right, wrong, words
):
    files = LABS[f"build-v{number}"].solution()
    assert right in files[file]
    write_files(tmp_path, files | {file: files[file].replace(right, wrong)})
    assert words in judge(tmp_path, LABS[f"build-v{number}"]).problem


def test_a_solution_unlike_ours_passes_even_as_windows_saves_it(tmp_path):
    files = LABS["build-v1"].solution()
    mine = (
        "        if self.messages[0]['role'] != 'system':\n"
        "            self.messages.insert(0, system('Be nice.'))\n"
        "        messages = self.messages\n"
    )
    source = files["agent.py"].replace(ASK, mine)
    write_files(tmp_path, {"agent.py": "\ufeff" + source.replace("\n", "\r\n")})
    assert judge(tmp_path, LABS["build-v1"]).problem == ""


def test_watch_checks_again_at_each_save_until_solved(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    dispatch.main(["lab", "start", "build-v1"])
    folder = tmp_path / "work/build-v1"

    class Clock:
        def sleep(_):
            write_files(folder, LABS["build-v1"].solution())

    monkeypatch.setattr("shared.course.lab.desk.time", Clock)
    assert dispatch.main(["lab", "check", "build-v1"]) == 1
    assert dispatch.main(["lab", "check", "build-v1", "--watch"]) == 0
    dispatch.main(["lab"])
    out = capsys.readouterr().out
    assert out.count("is still to be written") == 2 and "1 of 18 solved" in out
