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
            for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)  # A background job ignores them.
            command = [sys.executable, "-m", "shared", *argv]
            if script := env.get("AS_A_JOB"):
                signal.signal(signal.SIGTSTP, signal.SIG_DFL)
                command = ["/bin/sh", "-mc", script, "sh", *command]
            os.execve(command[0], command, env)
        self.folder = folder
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


@pytest.mark.parametrize("how", ["ctrl-c", "SIGTERM", "SIGHUP", "SIGQUIT", "timeout"])
def test_a_running_command_ends_with_all_its_children(start, bench, tmp_path, how):
    with Lifeline(bench.dir if how == "timeout" else tmp_path) as lifeline:
        # `set -m` gives each job a process group of its own, as `timeout` does.
        command = f"sleep 60 & set -m; {lifeline.hold}; sleep 60 & sleep 60 | tail"
        if how == "timeout":
            assert "timed out" in bench.use("bash", command=command, timeout=1)
        else:
            terminal = start("v5", "--yes")
            terminal.type(f"run {command}\r", until="running")
            assert select.select([lifeline.end], [], [], 30)[0]
            if how.startswith("SIG"):
                os.kill(terminal.pid, getattr(signal, how))
            else:
                interrupt_and_go_on(terminal)
        assert lifeline.dropped()


def test_a_yes_typed_too_early_is_no_answer(start, tmp_path):
    terminal = start("v3", "--fault", "slow")
    terminal.type("write x\r", until="This")
    terminal.type("y\r", until=r"\[N\]o>")
    terminal.type("n\r", until="not done")
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize("ahead", ["one\r", "half a", "one\rtwo\rthr", "木偶 x\x7fy"])
def test_typing_waits_at_the_prompt_after_a_question(start, tmp_path, ahead):
    terminal = start("v3", "--fault", "slow")
    terminal.type("write x\r", until="This")
    terminal.type(ahead, until=r"\[N\]o>$")
    lines = ahead.replace("x\x7f", "").split("\r")
    terminal.type("y\r", until=r"tokens.*you> " + r"\s*".join(lines) + "$")
    assert (tmp_path / "x").exists()
    terminal.type("\r", until="tokens.*tokens.*you>$")
    terminal.type("/messages\r", until=f"5 user +{' '.join(lines).strip()}\n")


def test_the_end_of_a_line_that_was_begun_before_a_question_is_no_answer(start):
    terminal = start("v3", "--fault", "slow")
    terminal.type("write x\r", until="This")
    terminal.type("tr", until=r"\* write_file")
    terminal.type("y\r", until=r"\[N\]o>$")
    terminal.type("n\r", until="not done.*you> try$")


def test_without_line_editing_typing_is_kept_too(start):
    terminal = start("v3", "--fault", "slow", TERM="dumb")
    terminal.type("write x\r", until="This")
    terminal.type("call me Ada\rcall me", until=r"\[N\]o>$")
    terminal.type("n\r", until="meet you, Ada.*you> call me$")
    terminal.type(" Bo\r", until="meet you, Bo")


def test_typing_leaves_no_spinner_behind(start):
    terminal = start("v3", "--yes")
    terminal.type("run sleep 4\r", until="running, [23] s")
    terminal.type("call me Ada\r", until="meet you, Ada.*you>$")
    assert "Ctrl-C stops it" not in terminal.text


def test_ctrl_c_keeps_what_was_typed(start):
    terminal = start("v1", "--fault", "slow")
    terminal.type("ramble\r", until="I am a")
    terminal.type("call me Ada\r\x03", until="Interrupted.*you> call me Ada$")


@pytest.mark.parametrize(
    "keys, term", [("\\\r", "xterm"), ("\x1b\r", "xterm"), ("\\\r", "dumb")]
)
def test_a_message_can_have_several_lines(start, keys, term):
    terminal = start("v1", "--wire", TERM=term)
    terminal.type(f"one{keys}two\r", until=r'"one\\ntwo"')


def test_a_command_is_seen_while_it_runs_and_leaves_its_last_lines(start, tmp_path):
    import termios

    terminal = start("v3", "--yes")
    command = "seq 101 130; until test -e go; do sleep 0.1; done; echo $((700+66)) ok"
    terminal.type(f"run {command}\r", until="  129\n  130\n. running")
    assert "122" not in terminal.text
    terminal.type("/result\r", until="running")
    (tmp_path / "go").touch()
    terminal.type("", until=r"\n129\n130\n766 ok\s+you>$")
    assert b"23 earlier lines" in terminal.raw
    terminal.type("/exit\r", until="/exit")
    with contextlib.suppress(OSError):
        while os.read(terminal.fd, 65536):
            pass
    modes = termios.tcgetattr(terminal.fd)[3]
    assert modes & termios.ECHO and modes & termios.ICANON
    assert not modes & termios.NOFLSH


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


def test_ctrl_z_at_a_spinner_gives_the_shell_its_echo_and_cursor(start):
    import termios

    def echoes():
        return bool(termios.tcgetattr(terminal.fd)[3] & termios.ECHO)

    terminal = start("v3", "--yes", AS_A_JOB='"$@"; echo in the shell; read x; fg')
    terminal.type("run echo up; until test -e go; do sleep 0.1; done\r", until="  up")
    assert not echoes() and terminal.screen.cursor.hidden
    terminal.type("\x1a", until="in the shell")
    assert echoes() and not terminal.screen.cursor.hidden
    (terminal.folder / "go").touch()
    terminal.type("\r", until="tokens.*you>$")
    terminal.type("\x04", until="")
