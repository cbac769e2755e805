"""The command line: flags, the environment, exit statuses and the workspace."""

import io
import json
import shutil
import socket
import subprocess
import sys

import pytest

from shared.cli import dispatch, flags, stages
from shared.course.player import child_environment, play
from shared.errors import Failure

URL = "http://127.0.0.1:9/v1"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*argv, typed=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        return dispatch.main(argv), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "command, advice",
    [
        ("v9", "v1 to v5"),
        ("demo v9", "v5"),
        ("v1 --provider nope", "deepseek"),
        ("v1 --provider deepseek", "DEEPSEEK_API_KEY"),
        ("v1 --provider ollama", "--model"),
        ("v1 --model gpt", "--provider"),
        ("v1 --model m --base-url localhost:8080", "http://"),
        ("v1 --model m --base-url http://localhost:99999", "http://"),
        ("v1 --model m --base-url http://a..b", "http://"),
        ("v1 --model m --base-url http://me:pw@localhost", "PINOCCHIO_API_KEY"),
        (f"v1 --model m --base-url {URL} --fault slow", "mock"),
        ("v1 --extra-body [1]", "object"),
        ("v1 --extra-body @nowhere", "@FILE"),
        ("v1 --prov mock", "--help"),
        ("v1 --yes", "--help"),
        ("v2 --cwd nowhere", "make it"),
        ("v3 --deny shell", "bash"),
        ("v4 --budget -5", "above 0"),
        ("v5 -c", "--continue"),
        ("v5 -c s.jsonl", "not both"),
    ],
)
def test_bad_input_gets_one_line_with_the_advice(run, command, advice):
    status, out, err = run(*command.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and advice in err


def test_a_mangled_key_is_refused_without_being_shown(run, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-secret\u201d")
    status, _, err = run("v1", "--provider", "deepseek")
    assert status == 2 and "secret" not in err


def test_print_puts_the_answer_alone_on_stdout(run, tmp_path):
    (tmp_path / "a").touch()
    assert run("v2_tools", "--cwd", ".", "-p", "list")[:2] == (0, "I see: a\n")
    assert run("v2", "-p", "list", "--max-steps", "1")[:2] == (1, "")
    assert "--yes" in run("v3", "-p", "run ls")[2]


def test_the_stage_with_no_gate_works_in_a_playground_unless_told(run, tmp_path):
    (tmp_path / "README.md").write_text("my own")
    assert run("v2", "-p", 'write README.md with "gone"')[0] == 0
    assert (tmp_path / "README.md").read_text() == "my own"
    assert "gone" in (tmp_path / "playground/v2_tools/README.md").read_text()


def test_piped_input_joins_the_prompt(run):
    _, out, _ = run("v1", "--json", "--wire", "-p", "a", typed=b"\xef\xbb\xbfb\xff")
    events = {event["type"]: event for event in map(json.loads, out.splitlines())}
    assert events["wire_request"]["body"]["messages"][-1]["content"] == "a\n\nb\ufffd"


def test_piped_lines_may_come_from_windows(run):
    typed = b"\xef\xbb\xbfwrite x\r\n\r\n/EXIT\r\n".replace(b"x\r\n", b"x\r\nY\r\n")
    status, out, _ = run("v3", typed=typed)
    assert status == 0 and "Wrote x" in out and "no rule" not in out


def test_flags_beat_the_environment(monkeypatch):
    for name, value in zip(flags.SETTINGS, ["groq", "m", URL], strict=True):
        monkeypatch.setenv(name, value)

    def chosen(*argv):
        options = flags.parse(stages.STAGES[0], argv)
        return options.provider, options.model, options.base_url

    assert chosen("--model", "n") == ("groq", "n", URL)
    assert chosen("--provider", "DeepSeek") == ("deepseek", "", "")
    assert chosen("--base-url", "http://b") == ("", "m", "http://b")


def test_in_the_checkout_the_workspace_is_a_playground(run, tmp_path):
    (tmp_path / "v1_loop").mkdir()
    (tmp_path / "pyproject.toml").touch()
    run("v2", "-p", "replace world with moon in greet.py")
    run("v2", "-p", "list")
    assert "moon" in (tmp_path / "playground/v2_tools/greet.py").read_text()


def python(*argv, cwd, typed="", **env):
    return subprocess.run(
        [sys.executable, *argv],
        cwd=cwd,
        env=child_environment() | env,
        input=typed.encode(),
        capture_output=True,
    )


def test_a_renamed_copy_runs_as_a_file_on_a_narrow_console(tmp_path):
    copy = shutil.copytree(stages.STAGES[1], tmp_path / "my agent.2")
    agent = copy / "agent.py"
    prompt = copy / "prompt.py"
    prompt.write_text(prompt.read_text().replace("Pinocchio", "Gepetto"))
    typed = "My name is \u674e\n"
    done = python(agent, "--wire", cwd=tmp_path, typed=typed, PYTHONIOENCODING="cp1252")
    assert done.returncode == 0 and b"Gepetto" in done.stdout, done.stderr
    assert rb"Nice to meet you, \u674e" in done.stdout


def test_help_is_light_and_ignores_a_projects_own_shared(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/__init__.py").write_text("raise SystemExit('not ours')")
    entry = str(stages.ROOT / "shared/cli/entry/__init__.py")
    code = (
        "import sys, runpy, contextlib\n"
        f"main = runpy.run_path({entry!r})['main']\n"
        "for sys.argv[1:] in [['--version'], ['--help'], ['v2', '--help']]:\n"
        "    with contextlib.suppress(SystemExit): main()\n"
        "assert not {'httpx', 'rich'} & set(sys.modules)"
    )
    done = python("-c", code, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert b"--cwd" in done.stdout and b"--yes" not in done.stdout


def test_the_demo_of_sessions_survives_a_real_kill(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PINOCCHIO_PROVIDER", "ignored")
    status, out, _ = run("demo", "v5")
    assert status == 0 and "outcome unknown" in out and not list(tmp_path.iterdir())


def test_the_demo_fails_if_the_agent_is_broken(tmp_path):
    copy = shutil.copytree(stages.STAGES[0], tmp_path / "forgetful")
    agent = copy / "agent.py"
    agent.write_text(agent.read_text().replace("*self.messages", "self.messages[-1]"))
    with pytest.raises(Failure, match="Your name is Ada"):
        list(play(copy, stages.load(copy, "script").DEMO))


def test_no_test_can_leave_loopback():
    # The hook is asked directly, so nothing is sent even if it has stopped working.
    with socket.socket() as unused, pytest.raises(pytest.fail.Exception):
        sys.audit("socket.connect", unused, ("example.invalid", 80))
