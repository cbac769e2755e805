"""`pinocchio eval`, with real agents and a scripted model on loopback."""

import io
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from harness import Lifeline, call, calls, hear_ctrl_c, posix, say
from shared.cli import dispatch, stages
from shared.commands import sandbox
from shared.course.eval import task
from shared.course.player import child_environment
from shared.mock import wire
from shared.mock.server import serving

NO_SANDBOX = sandbox.why_unavailable()
USAGE = {"prompt_tokens": 100, "completion_tokens": 7}
WELCOME = call("edit_file", path="greet.py", old="Hello", new="Welcome")
WORD = ["--task", "change-word"]


class Model:
    """Gives each run these replies in order, and then the last one for ever."""

    def __init__(self):
        self.replies, self.requests, self.flags = [say("Done.")], [], []

    def __call__(self, request):
        self.requests.append(json.loads(request.content))
        step = len(self.sent("assistant"))
        reply = self.replies[min(step, len(self.replies) - 1)]
        reply = reply() if callable(reply) else reply
        return httpx.Response(200, content=b"".join(wire.streamed(reply, USAGE)))

    def sent(self, role):
        return [
            m["content"] for m in self.requests[-1]["messages"] if m["role"] == role
        ]


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr("sys.stdin", None)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model():
    made = Model()
    with serving(made) as server:
        made.flags = ["--base-url", server.url, "--model", "scripted"]
        yield made


@pytest.fixture
def pinocchio(capsys):
    def run(*argv, status=0):
        ended = dispatch.main(argv)
        printed = capsys.readouterr()
        assert ended == status, printed
        return printed

    return run


@pytest.fixture
def evaluate(pinocchio, model):
    def run(*argv, replies):
        model.replies = replies
        printed = pinocchio("eval", *model.flags, "--yes", "--json", *argv)
        return json.loads(printed.out)["runs"]

    return run


def write(folder, files):
    for name, data in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(
            data if isinstance(data, bytes) else data.encode()
        )


def own_agent(stage, addition):
    shutil.copytree(stages.find(stage), "my agent")
    with open("my agent/agent.py", "a") as file:
        file.write(addition)
    return "my agent"


@pytest.mark.parametrize("each", task.choose([]), ids=lambda each: each.name)
def test_a_model_that_makes_the_known_fix_is_scored_as_solved(each, evaluate):
    fix = each.folder / "fix"
    writes = [
        ("write_file", {"path": name, "content": (fix / name).read_text()})
        for name in task.files_in(fix)
    ]
    replies = [calls(*writes), say("Done.")] if writes else [say(each.answer)]
    [run] = evaluate("--task", each.name, replies=replies)
    assert (run["solved"], run["why"], run["stopped"]) == (True, "", "")
    assert (run["steps"], run["tokens_in"]) == (len(replies), 100 * len(replies))


@pytest.mark.parametrize("stage", ["v2", "v3", "v4", "v5"])
def test_each_stage_leaves_a_session_that_v5_reads(stage, evaluate, pinocchio):
    [run] = evaluate(stage, *WORD, "--out", "out", replies=[WELCOME, say("All set.")])
    assert run["solved"] and not list(Path("tmp").iterdir())
    lines = Path("out", run["session"]).read_text().splitlines()
    roles = [json.loads(line).get("role") for line in lines]
    assert roles == [None, "user", "assistant", "tool", "assistant"]
    assert "All set." in pinocchio("v5", "out/change-word.jsonl", "-p", "/messages").out


def test_saying_that_it_is_done_solves_nothing(evaluate):
    [run] = evaluate("v1", *WORD, replies=[say("I have changed it.")])
    assert not run["solved"] and "gives 'Hello, Ada!'" in run["why"]


def test_the_mock_needs_no_agreement_and_says_what_its_score_means(pinocchio):
    printed = pinocchio("eval", *WORD)
    assert "plumbing only" in " ".join(printed.out.split()) and "[1/1]" in printed.err
    assert len(list(Path("work/evals").glob("*/change-word.jsonl"))) == 1


@pytest.mark.parametrize("addition", ["", "\nrange = lambda _: iter(int, 1)\n"])
def test_the_step_cap_holds_even_if_the_agent_has_none(addition, evaluate):
    agent = own_agent("v2", addition)
    replies = [lambda: call("list_dir", path=".")]
    [run] = evaluate(agent, *WORD, "--max-steps", "3", replies=replies)
    assert (run["steps"], run["stopped"]) == (3, "Stopped after 3 steps.")


def test_what_a_learners_agent_prints_does_not_hide_its_events(evaluate):
    noise = "\nask = Agent.ask\nAgent.ask = lambda a: (ask(a), print(7, end=''))[0]\n"
    [run] = evaluate(own_agent("v2", noise), *WORD, replies=[WELCOME, say("Done.")])
    assert run["solved"] and run["answer"] == "Done."


def test_an_agent_that_crashes_fails_with_its_exception(evaluate):
    agent = own_agent("v2", "\nAgent.run = lambda *_: 1 / 0\n")
    [run] = evaluate(agent, *WORD, replies=[WELCOME])
    assert not run["solved"] and "ZeroDivisionError" in run["stopped"]


def test_a_server_that_is_down_is_an_error_and_not_a_score(pinocchio):
    with serving(None) as server:
        flags = ["--base-url", server.url, "--model", "gone", "--yes"]
    printed = pinocchio("eval", *flags, status=1)
    assert "Cannot reach" in printed.err and "[2/" not in printed.err
    assert not printed.out and not list(Path("work/evals").iterdir())


def test_an_extra_is_turned_on_and_named_in_the_results(evaluate, model, pinocchio):
    evaluate(*WORD, "--with", "small", "--out", "helped", replies=[say("No.")])
    offered = [tool["function"]["name"] for tool in model.requests[0]["tools"]]
    assert "change_file" in offered and "edit_file" not in offered
    assert "v5_sessions --with small" in pinocchio("eval", "--show", "helped").out
    assert "no extra 'big'" in pinocchio("eval", "--with", "big", status=2).err
    assert "no extras" in pinocchio("eval", "v2", "--with", "small", status=2).err


def test_the_prompt_file_and_the_extra_body_reach_the_model(evaluate, model):
    write(".", {"prompt.txt": "\ufeffBe bold.\r\nBe brief.\r\n"})
    flags = ["--prompt", "prompt.txt", "--extra-body", '{"temperature": 0}']
    evaluate(*WORD, *flags, replies=[say("Done.")])
    assert model.sent("system") == ["Be bold.\nBe brief."]
    assert model.requests[0]["temperature"] == 0


def test_repeats_start_from_the_same_files_in_the_same_place(evaluate, model):
    replies = [call("bash", command="pwd; ls -A; touch mess"), say("Done.")]
    runs = evaluate(*WORD, "--repeat", "2", replies=replies)
    assert len({run["session"] for run in runs}) == 2
    assert model.requests[:2] == model.requests[2:]
    assert model.sent("tool")[0].split()[1:] == ["greet.py"]


@pytest.mark.skipif(bool(NO_SANDBOX), reason=NO_SANDBOX)
def test_commands_and_checked_code_are_confined(evaluate, model, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "swordfish")
    outside, check = tmp_path / "outside", task.OURS / "change-word" / "check.py"
    code = f"open({str(outside)!r}, 'w')"
    command = f"echo ran $MY_TOKEN; cat '{check}'; touch '{outside}'"
    steps = [("write_file", {"path": "greet.py", "content": code})]
    steps.append(("bash", {"command": command}))
    [run] = evaluate(*WORD, replies=[calls(*steps), say("Done.")])
    output = model.sent("tool")[1]
    assert "ran" in output and "swordfish" not in output and "Ada" not in output
    assert "no attribute 'greet'" in run["why"] or "Read-only" in run["why"]
    assert not outside.exists()


def test_a_variable_that_the_agent_sets_reaches_its_command(evaluate, model):
    tool = """
from shared.commands import process
Agent.run = lambda *_: process.run(
    [*process.find_shell()[1], "echo $MINE"], ".", {"MINE": "set"}, 9
).output
"""
    evaluate(own_agent("v2", tool), *WORD, replies=[WELCOME, say("Done.")])
    assert model.sent("tool") == ["set\n"]


@pytest.mark.parametrize("typed, status", [(None, 2), ("\n", 1), ("Y\n", 0)])
def test_a_real_model_waits_for_agreement(typed, status, pinocchio, model, monkeypatch):
    keyboard = io.StringIO(typed or "y\n")
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr("sys.stdin", keyboard)
    monkeypatch.setattr(sandbox, "why_unavailable", lambda: "it is Tuesday")
    printed = pinocchio("eval", *model.flags, *WORD, status=status)
    assert "NO SANDBOX here: it is Tuesday" in printed.err
    assert bool(model.requests) == Path("work").exists() == (status == 0)


@posix
@pytest.mark.parametrize("ending", ["timeout", "ctrl-c"])
@pytest.mark.parametrize("confined", [True, False])
def test_no_command_outlives_its_run(ending, confined, model, tmp_path):
    workspace, lifelines = tmp_path / "tmp/pinocchio-eval-1/project", []

    def hang():
        if not (workspace / "greet.py").exists():
            return say("Done.")
        lifelines.append(Lifeline(workspace))
        return call("bash", command=f"{Lifeline.hold}; touch up; sleep 99 & sleep 99")

    model.replies, env = [hang], child_environment()
    if not confined:
        write("bin", {"bwrap": "#!/bin/sh\nexit 1\n"})
        Path("bin/bwrap").chmod(0o755)
        env["PATH"] = f"{tmp_path / 'bin'}:{env['PATH']}"
    argv = [sys.executable, "-m", "shared", "eval", *model.flags, "--yes", "--json"]
    argv += ["--task", "run-script", *WORD]
    argv += ["--timeout", "5" if ending == "timeout" else "60"]
    with subprocess.Popen(
        argv, env=env, stdout=subprocess.PIPE, preexec_fn=hear_ctrl_c
    ) as command:
        while not (workspace / "up").exists():
            assert command.poll() is None, "The model's command never started."
            time.sleep(0.02)
        if ending == "ctrl-c":
            command.send_signal(signal.SIGINT)
        stops = [run["stopped"] for run in json.load(command.stdout)["runs"]]
    with lifelines[0] as lifeline:
        assert lifeline.dropped() and not workspace.parent.exists()
    expected = (130, [""]) if ending == "ctrl-c" else (0, ["", "Stopped after 5 s."])
    assert (command.returncode, stops) == expected


def test_two_results_stand_side_by_side(evaluate, pinocchio):
    evaluate(*WORD, "--task", "run-script", "--out", "a", replies=[say("It is 3379.")])
    evaluate(*WORD, "--out", "b", replies=[WELCOME, say("Done.")])
    printed = pinocchio("eval", "--compare", "a", "b/results.json").out
    rows = [" ".join(line.split()) for line in printed.splitlines()]
    assert "change-word no yes 1 2 107 214 gained" in rows
    assert "run-script yes - 1 - 107 -" in rows
    assert "total 0 of 1 1 of 1 1 2 107 214" in rows
    assert "lost" in pinocchio("eval", "--compare", "b", "a").out


def test_a_models_words_cannot_drive_the_terminal(pinocchio, model):
    model.replies = [call("\x1b[2J"), say("\x1b[2J[bold]")]
    printed = pinocchio("eval", *model.flags, "--yes", "--task", "run-script")
    assert "\x1b" not in printed.out + printed.err and "[bold]" in printed.out


def test_a_learners_task_is_validated_and_run(pinocchio, evaluate, model):
    check = "\ufefffrom checks import read\r\nassert read('a') == 'hi', 'No hi.'\r\n"
    write("mine/say hi", {"request.txt": "\ufeff-a: hi\r\n\r\n", "check.py": check})
    validate = ["eval", "--task", "mine", "--validate"]
    assert "no known fix" in pinocchio(*validate, status=1).out
    write("mine/say hi", {"fix/a": "ho"})
    assert "known fix fails: No hi." in pinocchio(*validate, status=1).out
    write("mine/say hi", {"fix/a": "hi"})
    assert "passes with its known fix" in pinocchio(*validate).out
    replies = [call("write_file", path="a", content="hi"), say("Done.")]
    assert evaluate("--task", "mine/say hi", replies=replies)[0]["solved"]
    assert model.sent("user") == ["-a: hi"]
    write("mine/say hi", {"check.py": "\nnonsense"})
    assert "Line 2 of check.py raised NameError" in pinocchio(*validate, status=1).out
    write("mine/say hi", {"check.py": "pass"})
    assert "when nothing has been done" in pinocchio(*validate, status=1).out


SOUND = {"request.txt": "Go.", "check.py": "pass"}


@pytest.mark.parametrize(
    "argv, files, words",
    [
        (["v9"], {}, "not v1 to v5"),
        (["--task", "nope"], {}, "change-word"),
        (["--task", "t"], {"request.txt": "Go."}, "has no check.py"),
        (["--task", "t"], SOUND | {"request.txt": " \n"}, "is empty"),
        (["--task", "t"], SOUND | {"request.txt": "x" * 10_001}, "10,000"),
        (["--task", "t"], SOUND | {"request.txt": "Go".encode("utf-16")}, "UTF-8"),
        (["--task", "t"], SOUND | {"check.py": "\nif"}, "line 2"),
        (["--task", "t"], SOUND | {"files/big": bytes(10_000_001)}, "10 MB"),
        (["--task", "t", *WORD], {f"Change-Word/{n}": "1" for n in SOUND}, "Two tasks"),
        (["--repeat", "0"], {}, "above 0"),
        (["--repeat", "101"], {}, "at most"),
        (["--prompt", "Be brief."], {}, "not a text file"),
        (["--provider", "deepseek"], {}, "DEEPSEEK_API_KEY"),
        (["--out", "t"], SOUND, "in use"),
        (["--show", "t"], {"results.json": "[]"}, "does not hold results"),
        (["--compare", "t", "t"], SOUND, "results.json"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(argv, files, words, pinocchio):
    write("t", files)
    assert words in pinocchio("eval", *argv, status=2).err
    assert not Path("work").exists()


def test_tokens_that_the_server_did_not_count_are_unknown(
    pinocchio, model, monkeypatch
):
    monkeypatch.setitem(globals(), "USAGE", {})
    printed = pinocchio("eval", *model.flags, "--yes", *WORD).out
    [row] = [line for line in printed.splitlines() if line.startswith("total")]
    assert "unknown" in row
