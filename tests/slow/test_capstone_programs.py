"""Whatever a judged program does, the message is plain and no process is left."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import hear_ctrl_c
from shared.cli import dispatch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read /proc")
POST = """\
import os, urllib.request
def post(body, path="/chat/completions"):
    headers = {"Authorization": "Bearer " + os.environ["PINOCCHIO_API_KEY"]}
    url = os.environ["PINOCCHIO_BASE_URL"] + path
    urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
"""
# It ignores polite signals, and has a child in its own session and one in another.
STUBBORN = """\
import os, pathlib, signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGINT, signal.SIG_IGN)
children = [subprocess.Popen(["sleep", "60"], start_new_session=n) for n in (0, 1)]
pids = [os.getpid(), *(child.pid for child in children)]
pathlib.Path("pids").write_text(" ".join(map(str, pids)))
time.sleep(60)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failure(capsys, *words):
    assert dispatch.main(["capstone", *words]) == 1
    return " ".join(capsys.readouterr().out.split())


def eventually(is_so):
    deadline = time.monotonic() + 20
    while not is_so() and time.monotonic() < deadline:
        time.sleep(0.02)
    return is_so()


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except OSError:
        return True


def all_ended():
    pids = Path("pids").read_text().split()
    return len(pids) == 3 and eventually(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("pass", "It exited with status 0 while we waited for a request"),
        ("while True: print('x' * 999)", "It printed more than 5 MB"),
        (POST + "post(b'{')", "Its body is not a JSON object"),
        (POST + "post(b'[]')", "Its body is not a JSON object"),
        (POST + "post(b'{}')", 'The body must be like {"messages"'),
        (POST + 'post(b\'{"messages": [1, {"tool_calls": 2}]}\')', "at index 0"),
        (POST + "post(b'{}', '/completions')", "HTTP 404. POST your JSON to"),
        (POST + "post(b' ' * 5_000_000)", "over 4 MB"),
    ],
)
def test_a_program_that_goes_wrong_is_told_how(source, words, capsys):
    said = failure(capsys, "--", sys.executable, "-c", source)
    assert words in said and "Expected:" in said and "Hint:" in said
    assert len(said) < 5000


def test_a_command_that_cannot_start_is_told_what_to_type(capsys):
    Path("agent.py").write_text("print()")
    assert "Put its interpreter first" in failure(capsys, "./agent.py")
    assert "without quotes" in failure(capsys, "python agent.py")
    Path("agent.py").chmod(0o755)
    said = failure(capsys, "./agent.py")
    assert "could not be started" in said and "Hint:" not in said


def test_a_programs_output_cannot_drive_the_terminal(capsys):
    said = failure(capsys, sys.executable, "-c", r"print('a\x1b[2Jb\u202ec')")
    assert r"ab\u202ec" in said


def test_no_key_or_proxy_reaches_the_program(monkeypatch, capsys):
    names = ["DEEPSEEK_API_KEY", "PINOCCHIO_API_KEY", "HF_TOKEN", "https_proxy"]
    for name in [*names, "OPENAI_BASE_URL", "HARMLESS"]:
        monkeypatch.setenv(name, "mine")
    source = "import json, os; json.dump(dict(os.environ), open('env', 'w'))"
    failure(capsys, sys.executable, "-c", source)
    given = json.loads(Path("env").read_text())
    assert [name for name in given if given[name] == "mine"] == ["HARMLESS"]
    assert not Path(given["PINOCCHIO_WORKSPACE"]).parent.exists()


def test_a_program_that_hangs_is_ended_with_its_children(capsys):
    said = failure(capsys, "--timeout", "3", sys.executable, "-c", STUBBORN)
    assert "We waited 3 s for a request" in said
    assert all_ended()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_judge_ends_the_program_and_its_children(sent):
    words = ["capstone", "--", sys.executable, "-c", STUBBORN]
    with subprocess.Popen(
        [sys.executable, "-m", "shared", *words],
        stderr=subprocess.PIPE,
        preexec_fn=hear_ctrl_c,
    ) as judge:
        assert eventually(lambda: Path("pids").exists() and Path("pids").read_text())
        judge.send_signal(sent)
        assert judge.communicate(timeout=20)[1] == b""
    assert judge.returncode == 128 + sent
    assert all_ended()
