"""The capstone's command line. Real programs are judged in tests/slow."""

import json

import pytest

from shared.cli import dispatch
from shared.course.capstone import crash
from shared.course.capstone.judge import STEPS
from shared.course.capstone.language import Language, language_of


def test_the_contract_fits_one_screen(capsys):
    assert dispatch.main(["capstone"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "PINOCCHIO_BASE_URL" in lines[4]
    assert len(lines) <= 38 and max(map(len, lines)) < 80
    assert '"content" can be null' in " ".join(lines) and ".env" in " ".join(lines)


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


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--step torn_line -- x", "Did you mean torn-line?"),
        ("--step 7 -- x", "The steps are reply, history,"),
        ("--step gate --stage 2 -- x", "--stage 2 leaves out the step gate"),
        ("--step retry --core -- x", "--core leaves out the step retry"),
        ("--step gate", "name the command"),
        ("--seed 0", "name the command"),
        ("--seed -1 -- x", "use a whole number"),
    ],
)
def test_a_wrong_step_or_seed_is_explained(words, said, capsys):
    assert dispatch.main(["capstone", *words.split()]) == 2
    assert said in " ".join(capsys.readouterr().err.split())


def test_a_step_can_be_added_to_a_lessons_flags_and_is_listed_alone(capsys):
    words = ["capstone", "--stage=3", "--core", "--step=shell", "--list"]
    assert dispatch.main(words) == 0
    heading, first, *rest = capsys.readouterr().out.splitlines()
    assert heading == "Stage 3: Permissions" and first.split()[0] == "shell"
    assert all(line.startswith(" " * 10) for line in rest)


def test_steps_go_by_name_so_the_core_list_has_no_gap(capsys):
    assert dispatch.main(["capstone", "--stage=2", "--core", "--list"]) == 0
    lines = capsys.readouterr().out.splitlines()
    starts = [line.split()[0] for line in lines if line[:2] == "  " and line[2] != " "]
    assert starts[:4] == ["reply", "history", "end-of-input", "read"]


@pytest.mark.parametrize(
    ("command", "language"),
    [
        ("/usr/bin/python3.12 -m mine", Language.PYTHON),
        (r"C:\Python\python.exe mine", Language.PYTHON),
        ("uv run mine.py", Language.PYTHON),
        ("env A=1 node mine", Language.NODE),
        ("./mine.mjs", Language.NODE),
        ("npm.cmd start", Language.NODE),
        ("deno run mine.ts", Language.OTHER),
        ("ruby mine.rb notes.py", Language.OTHER),
        ("/home/python/node/mine", Language.OTHER),
    ],
)
def test_a_commands_language_is_read_from_its_words(command, language):
    assert language_of(command.split()) is language


# What comes before the error, the error, and what comes after it.
TRACES = {
    "python": (
        'Traceback (most recent call last):\n  File "a.py", line 1\n    x\n'
        "KeyError: 'a'\n\nDuring handling of the above exception, another:\n\n"
        'Traceback (most recent call last):\n  File "a.py", line 3\n    y\n    ^\n',
        "httpx.HTTPStatusError: Client error '400 Bad Request'",
        "\nFor more information check the status.\n",
    ),
    "node": (
        'a.js:1\nthrow new Error("x")\n^\n\n',
        "Error [ERR_X]: Cannot find module 'x'",
        "\nRequire stack:\n- a.js\n    at a.js:1:7 {\n  code: 1\n}\n\nNode.js v20\n",
    ),
    "java": (
        'Exception in thread "main" java.lang.Exception: x\n\tat A.f(A.java:1)\n',
        "Caused by: java.io.IOException: closed",
        "\n\tat A.g(A.java:2)\n\t... 1 more\n",
    ),
    "go": (
        "",
        "panic: assignment to entry in nil map",
        "\n\ngoroutine 1 [running]:\nmain.main()\n\ta.go:5 +0x2c\nexit status 2\n",
    ),
    "rust": (
        "thread 'main' panicked at a.rs:1:9:\n",
        "called `Option::unwrap()` on a `None` value",
        "\nnote: run with `RUST_BACKTRACE=1` environment variable\n",
    ),
    "ruby": ("", "a.rb:1:in `f': oops (RuntimeError)", "\n\tfrom a.rb:2:in `<main>'\n"),
}


@pytest.mark.parametrize(("before", "error", "after"), TRACES.values(), ids=TRACES)
def test_a_crash_is_quoted_by_its_error_and_not_its_last_line(before, error, after):
    why = crash.ending(1, f"debugging\n{before}{error}{after}", "at once")
    assert str(why) == f"It crashed at once. The error: {error}"


def test_a_program_that_chose_to_exit_is_not_said_to_have_crashed():
    why = crash.ending(3, "debugging\nSet the key.\n\n", "at once")
    assert str(why) == "It exited with status 3 at once. Its stderr ends: Set the key."
