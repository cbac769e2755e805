"""The real program on a pseudo-terminal of 80 by 24, read through an emulator."""

import contextlib
import os
import re
import select
import signal
import sys
import time

import pyte
import pytest

from harness import Lifeline, posix
from shared.cli import stages
from shared.course.player import child_environment

pytestmark = posix


class Terminal:
    def __init__(self, folder, argv, env):
        import pty

        env = child_environment() | {"TERM": "xterm-256color"} | env
        env |= {"COLUMNS": "80", "LINES": "24", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.pid, self.fd = pty.fork()
        if not self.pid:
            os.chdir(folder)
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
            os.execve(sys.executable, [sys.executable, "-m", "shared", *argv], env)
        self.screen, self.raw = pyte.Screen(80, 24), b""
        self.stream = pyte.ByteStream(self.screen)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).strip()

    def type(self, keys, until):
        os.write(self.fd, keys.encode())
        deadline = time.monotonic() + 30
        while not re.search(until, self.text, re.DOTALL):
            assert time.monotonic() < deadline, f"No {until!r} in:\n{self.text}"
            if select.select([self.fd], [], [], 0.1)[0]:
                data = os.read(self.fd, 65536)
                self.raw += data
                self.stream.feed(data)


@pytest.fixture
def start(tmp_path):
    stages.copy_sample(tmp_path)
    started = []

    def start(*argv, **env):
        started.append(Terminal(tmp_path, argv, env))
        started[-1].type("", until="you>$")
        return started[-1]

    yield start
    for terminal in started:
        with contextlib.suppress(ProcessLookupError):
            os.kill(terminal.pid, signal.SIGKILL)
        os.close(terminal.fd)
        os.waitpid(terminal.pid, 0)


def interrupt_and_go_on(terminal):
    terminal.type("\x03", until="Interrupted.*you>$")
    terminal.type("call me Ada\r", until="meet you, Ada")


def test_ctrl_c_while_streaming(start):
    terminal = start("v1", "--fault", "slow")
    terminal.type("ramble\r", until="I am a")
    interrupt_and_go_on(terminal)
    assert "--provider" not in terminal.text


def test_ctrl_c_at_a_question(start, tmp_path):
    terminal = start("v3")
    terminal.type("write x\r", until=r"\[N\]o>$")
    interrupt_and_go_on(terminal)
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize("how", ["ctrl-c", "SIGTERM", "timeout"])
def test_a_running_command_ends_with_all_its_children(start, bench, tmp_path, how):
    with Lifeline(bench.dir if how == "timeout" else tmp_path) as lifeline:
        command = f"{lifeline.hold}; sleep 60 & sleep 60"
        if how == "timeout":
            assert "timed out" in bench.use("bash", command=command, timeout=1)
        else:
            terminal = start("v5", "--yes")
            terminal.type(f"run {command}\r", until="running")
            assert select.select([lifeline.end], [], [], 30)[0]
            if how == "SIGTERM":
                os.kill(terminal.pid, signal.SIGTERM)
            else:
                interrupt_and_go_on(terminal)
        assert lifeline.dropped()


def test_a_yes_typed_too_early_is_no_answer(start, tmp_path):
    terminal = start("v3", "--fault", "slow")
    terminal.type("write x\r", until="This")
    terminal.type("y\r", until=r"\[N\]o>")
    terminal.type("n\r", until="not done")
    assert not (tmp_path / "x").exists()


def test_a_paste_is_one_message_and_can_be_recalled(start):
    terminal = start("v1")
    terminal.type(
        "\x1b[200~Traceback\r  File x\rError\x1b[201~\r", until="tokens.*you>$"
    )
    terminal.type("\x1b[A", until="tokens.*you> Traceback")
    terminal.type("\x03", until="Ctrl-D.*you>$")
    terminal.type("/messages\r", until="2 assistant.*you>$")
    assert "1 user      Traceback File x Error" in terminal.text
    assert "3 user" not in terminal.text


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_diff_is_coloured_unless_no_color_is_set(start, env, coloured):
    terminal = start("v3", **env)
    terminal.type("replace world with moon in greet.py\r", until=r"\[N\]o>$")
    assert (b"\x1b[32m+" in terminal.raw) == coloured
    assert bool(re.search(rb"\x1b\[[\d;]*\b[39][0-8][\d;]*m", terminal.raw)) == coloured
