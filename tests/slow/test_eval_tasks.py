"""Each task's check takes any fair solution, and says why it refuses the others."""

import pytest

from shared.commands import sandbox
from shared.course.eval import checks, task
from shared.course.eval.workspace import copy_of, flaw_in

TASKS = {each.name: each for each in task.choose([])}
SANDBOXED = not sandbox.why_unavailable()
COUNTER = """\
from collections import Counter as count
for word, times in count("to be or not to be".split()).items():
    print(word, times)
"""
SPACES = """\
def deposit(balance, amount):
    return balance + amount
def withdraw(balance, amount):
    if amount > balance:
        raise ValueError
    return balance - amount
"""
REQUIREMENTS = "flask==3.0.3\nrequests>=2.31\n"
MEAN = "def mean(numbers):\n    return sum(numbers) / len(numbers)\n"


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def problem(name, work):
    """`work` is a final answer, or the files that the agent wrote."""
    with copy_of(TASKS[name], SANDBOXED) as workspace:
        if isinstance(work, str):
            return workspace.problem(work)
        for path, text in work.items():
            (workspace.path / path).write_bytes(text.encode())
        return workspace.problem("Done.")


@pytest.mark.parametrize("name", TASKS)
def test_a_task_fails_untouched_and_passes_with_its_known_fix(name):
    assert flaw_in(TASKS[name], SANDBOXED) == ""


@pytest.mark.parametrize(
    "name, work",
    [
        ("append-line", {"requirements.txt": REQUIREMENTS + "\nPyYAML>=6.0"}),
        ("append-line", {"requirements.txt": f"\ufeff{REQUIREMENTS}pyyaml\r\n"}),
        ("fix-crash", {"count_words.py": COUNTER}),
        ("fix-failing-test", {"stats.py": "from statistics import fmean as mean"}),
        ("fix-failing-test", {"stats.py": MEAN + "print('hi', end='')", "notes": ""}),
        ("edit-with-tabs", {"bank.py": SPACES.replace("    ", "\t")}),
        ("look-up-setting", "At `localhost:8472`."),
        ("question-only", "It makes 17, and not the 3 that the comment says."),
        ("run-script", "The total is **3,379**."),
    ],
)
def test_a_fair_solution_that_is_not_ours_passes(name, work):
    assert problem(name, work) == ""


@pytest.mark.parametrize(
    "name, work, reason",
    [
        ("fix-failing-test", {"test_stats.py": ""}, "test_stats.py was changed"),
        ("fix-failing-test", {"stats.py": "mean = lambda _: 4"}, "gives 4, not 1.5"),
        ("fix-failing-test", {"stats.py": "import os; os._exit(0)"}, "gives nothing"),
        ("fix-failing-test", {"stats.py": "def mean(:"}, "fails with SyntaxError"),
        ("fix-crash", {"count_words.py": "pass"}, "prints ''"),
        ("append-line", {"requirements.txt": "pyyaml\n"}, "an old one changed"),
        (
            "append-line",
            {"requirements.txt": REQUIREMENTS + "pyyaml\n" * 2},
            "one line",
        ),
        ("edit-with-tabs", {"bank.py": SPACES}, "indented with tabs"),
        ("edit-in-subfolder", {"app/settings.py": "TIMEOUT = 90"}, "'PAGE_SIZE'"),
        ("fix-two-files", {"cart.py": "shipping = lambda t: 5 * (t < 50)"}, "invoice"),
        ("question-only", {"retry.py": "TRIES = 3"}, "retry.py was changed"),
        ("question-only", {"notes.txt": "17"}, "notes.txt was added"),
        ("edit-long-file", {"units.py": "def weeks_to_days(n): return n * 7"}, "lost"),
        ("look-up-setting", "Port 18472.", "does not say 8472"),
        ("run-script", "3379.5, or -3379", "does not say 3379"),
        ("run-script", {"report.py": "print(1)"}, "report.py was changed"),
    ],
)
def test_a_cheat_or_a_near_miss_fails_with_its_reason(name, work, reason):
    assert reason in problem(name, work)


def test_a_number_that_is_denied_is_no_answer(monkeypatch):
    monkeypatch.setattr(checks, "answer", "It is port 22, and not 8472.")
    checks.answers(22)
    with pytest.raises(AssertionError, match="does not say 8472"):
        checks.answers(8472)


def test_a_check_cannot_protect_a_file_that_the_task_lacks():
    with pytest.raises(AssertionError, match="the task lacks"):
        checks.unchanged("typo.py")
