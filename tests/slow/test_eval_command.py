"""`pinocchio eval -- COMMAND`, with a learner's agent and a scripted provider."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from test_eval import NO_SANDBOX, WORD, model, own_folders, pinocchio  # noqa: F401

from harness import call, say
from shared.cli import stages
from shared.mock.engine import error
from shared.mock.server import serving

RIGHT = 'def greet(name):\n    return f"Welcome, {name}!"\n'
WELCOME = call("write_file", path="greet.py", content=RIGHT)
MINE = ["--", sys.executable, "mine.py"]


@pytest.fixture
def evaluate(pinocchio, model):  # noqa: F811
    shutil.copy(stages.STAGES[4] / "minimal.py", "mine.py")

    def run(*replies, flags=(), command=MINE):
        model.replies = replies
        words = ["eval", *model.flags, *WORD, "--yes", "--json", *flags, *command]
        [found] = json.loads(pinocchio(*words).out)["runs"]
        return found, model

    return run


def test_a_run_ends_at_the_answer_and_can_be_traced(evaluate, pinocchio):  # noqa: F811
    run, provider = evaluate(WELCOME, say("Done."), flags=["--out", "r"])
    assert (run["solved"], run["answer"], run["stopped"]) == (True, "Done.", "")
    assert (run["steps"], run["tokens_in"], len(provider.requests)) == (2, 200, 2)
    assert "2 requests: 200 tokens in" in pinocchio("trace", "r/change-word.jsonl").out
    assert "mine.py" in pinocchio("eval", "--compare", "r", "r").out


def test_the_cap_on_steps_holds_and_is_shown(evaluate, pinocchio):  # noqa: F811
    run, provider = evaluate(WELCOME, flags=["--max-steps", "3", "--out", "r"])
    assert "stopped early\n  change-word" in pinocchio("eval", "--show", "r").out
    assert run["solved"] and run["stopped"] == "Stopped after 3 steps."
    assert len(provider.requests) == 3


def test_a_spare_yes_is_never_sent_as_a_message(evaluate):
    run, provider = evaluate(say(""))
    assert run["stopped"] == "It gave up the turn." and len(provider.requests) == 1


def test_a_command_that_hangs_is_stopped(evaluate):
    run, _ = evaluate(call("bash", command="sleep 99"), flags=["--timeout", "5"])
    assert run["stopped"] == "Stopped after 5 s."


@pytest.mark.skipif(bool(NO_SANDBOX), reason="needs bwrap")
def test_the_whole_program_is_confined(evaluate, monkeypatch):
    monkeypatch.setenv("HARMLESS", "QUINCE")
    Path("beside.txt").write_text("QUINCE")
    check = stages.ROOT / "shared/course/eval/tasks/change-word/check.py"
    tries = f"cat {Path('beside.txt').resolve()} {check}; env; echo x >>$OWN; echo RAN"
    with open("mine.py", "r+") as file:
        source = file.read()
        file.seek(0)
        file.write(
            f"import os; os.environ['OWN'] = os.path.abspath(__file__)\n{source}"
        )
    _, provider = evaluate(call("bash", command=tries), say("Done."))
    [result] = provider.sent("tool")
    assert "RAN" in result and "Read-only" in result
    assert "QUINCE" not in result and "gives" not in result


@pytest.mark.parametrize(
    "source, words",
    [("1 / 0", "ZeroDivisionError"), ("import helper", "No module named 'helper'")],
)
def test_an_agent_that_ends_at_once_is_one_line(pinocchio, source, words):  # noqa: F811
    Path("mine.py").write_text(source)
    Path("helper.py").touch()
    assert words in pinocchio("eval", *WORD, *MINE, status=1).err.splitlines()[-1]


def test_a_bad_key_and_the_limit_on_spending_end_it(evaluate, pinocchio, model):  # noqa: F811
    with serving(lambda _: error(401, "No.")) as server:
        flags = ["--base-url", server.url, "--model", "m", "--yes"]
        assert "401" in pinocchio("eval", *flags, *MINE, status=1).err.splitlines()[-1]
    printed = pinocchio(
        "eval", *model.flags, "--yes", "--spend", "200", *MINE, status=1
    )
    assert "--spend" in printed.err and "Only 2 of 15" in " ".join(printed.out.split())


@pytest.mark.parametrize(
    "words", [["v5", *MINE], ["--with", "small", *MINE], ["--"], ["--spend", "9"]]
)
def test_flags_that_would_do_nothing_are_refused(pinocchio, words):  # noqa: F811
    pinocchio("eval", *words, status=2)
