"""What each operating system does in its own way. These need no dev extra."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from harness import shell
from shared.cli import dispatch
from shared.commands import process
from shared.course.authoring import regenerate
from shared.course.lab.catalogue import all_labs, write_files
from shared.course.player import child_environment
from shared.files.globs import Place
from shared.mock.commands import PYTHON

windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
HOLD = """import socket, time
line = socket.create_connection(("127.0.0.1", {port}))
print("holding", flush=True)
time.sleep(600)
"""
# It starts a process that holds the line, and then does `ending`.
PARENT = """import subprocess, sys, time
subprocess.Popen([sys.executable, "hold.py"], stdout=subprocess.PIPE).stdout.readline()
{ending}
"""


@pytest.fixture
def is_dropped(tmp_path, monkeypatch):
    """hold.py keeps a connection to us open for as long as it lives."""
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        Path("hold.py").write_text(HOLD.format(port=server.getsockname()[1]))
        server.settimeout(60)

        def is_dropped(once_held=lambda: None):
            with server.accept()[0] as line:
                once_held()
                line.settimeout(60)
                try:
                    return line.recv(1) == b""
                except ConnectionError:
                    return True

        yield is_dropped


def parent(ending):
    return [sys.executable, "-c", PARENT.format(ending=ending)]


def test_a_background_job_ends_with_its_command(is_dropped):
    assert process.run(parent("sys.exit(3)"), Path(), os.environ, 60).status == 3
    assert is_dropped()


def test_a_child_is_ended_with_all_that_it_started(is_dropped):
    child = process.start(parent("time.sleep(600)"))
    assert is_dropped(lambda: process.end_tree(child)) and child.returncode


def test_the_capstone_leaves_no_process(is_dropped, capsys):
    assert dispatch.main(["capstone", "--timeout", "60", "--", *parent("")]) == 1
    assert "exited with status 0" in capsys.readouterr().out and is_dropped()


@windows
def test_a_command_ends_even_if_we_are_killed(is_dropped):
    code = (
        "import sys, shared.commands.process as p\n"
        "p.start([sys.executable, 'hold.py']).wait()"
    )
    argv = [sys._base_executable, "-c", code]  # A venv's launcher has a job of its own.
    with subprocess.Popen(argv, env=child_environment()) as agent:
        assert is_dropped(agent.kill)


def test_two_processes_cannot_share_a_session_but_one_can_follow_a_crash(tmp_path):
    argv = [sys.executable, "-m", "shared", "v5", "chat é.jsonl"]
    more = {"cwd": tmp_path, "env": child_environment(), "stdout": subprocess.PIPE}

    def second():
        ask = [*argv, "-p", "What is my name?"]
        return subprocess.run(ask, input=b"", stderr=subprocess.STDOUT, **more)

    with process.start([*argv, "--json"], stdin=subprocess.PIPE, **more) as first:
        first.stdin.write("My name is Zoë.\r\n".encode())
        first.stdin.flush()
        assert any(json.loads(line)["type"] == "done" for line in first.stdout)
        refused = second()
        process.end_tree(first)
    assert refused.returncode == 1 and b"in use" in refused.stdout
    assert "Zoë" in second().stdout.decode()


def test_what_python_prints_arrives_whole(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    argv = [sys.executable, "-c", "print('é 木')"]
    assert process.run(argv, tmp_path, process.unattended(), 60).output == "é 木\n"


@shell
def test_what_a_shell_prints_arrives_whole(tmp_path):
    (tmp_path / "a.py").write_bytes("print('é 木')".encode())
    for command in ["echo 'é 木'", f"{PYTHON} a.py"]:
        assert process.shell(command, tmp_path, 60).output.endswith("é 木\n")


@shell
@pytest.mark.parametrize("word", [r"a\\b", r'a\"b" \ c\ ', "*", "a\nb", "%PATH%"])
def test_the_shell_runs_the_very_command_that_was_approved(tmp_path, word):
    (tmp_path / "file").touch()
    assert process.shell(f"echo '{word}'", tmp_path, 60).output.endswith(f"{word}\n")


def test_no_program_is_taken_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    Path("bin").mkdir()
    for name in ["git", "git.exe", "powershell.exe", "bin/bash.exe"]:
        Path(name).touch(0o755)
    assert process.find_program("git") is None
    if sys.platform == "win32":
        name, [program, *_] = process.find_shell()
        assert name == "PowerShell" and os.path.isabs(program)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert process.find_program("git").parent == tmp_path


@windows
@pytest.mark.parametrize("path", ["a.", "a ", "a::$DATA", "d./a", "NUL", "d/con.txt"])
def test_no_other_spelling_of_a_name_gets_past_a_rule(bench, path):
    result = bench.use("write_file", path=path, content="x")
    assert "Windows cannot give a file the name" in result


@windows
def test_ordinary_paths_of_windows_work_and_others_allow_nothing(bench):
    for path in [r".\d\..\a", str(bench.dir / "b"), "~c", "console.txt", ".a"]:
        assert bench.use("write_file", path=path, content="x").startswith("Wrote")
    for glob in [r"\Windows\*", r"C:\Windows\*", r"\\?\C:\Windows\*"]:
        assert not Place(bench.dir, "Windows/a").fits(glob)


@pytest.mark.parametrize(
    "name, solved, status, words",
    [
        ("fix-leaked-key", False, 1, "cannot be checked here"),
        ("fix-chained-command", True, 0, "sees no provider key (needs a shell)"),
    ],
)
def test_with_no_shell_a_lab_calls_no_skipped_check_passed(
    tmp_path, monkeypatch, capsys, name, solved, status, words
):
    monkeypatch.chdir(tmp_path)
    assert dispatch.main(["lab", "start", name]) == 0
    if solved:
        write_files(tmp_path / "work" / name, all_labs()[name].solution())
    monkeypatch.setenv("PATH", str(tmp_path))
    capsys.readouterr()
    if not process.why_no_shell():
        pytest.skip("this system's shell cannot be hidden")
    assert dispatch.main(["lab", "check", name]) == status
    out = " ".join(capsys.readouterr().out.split())
    assert words in out and ("that can run here pass" in out) == solved


def test_with_no_shell_a_demo_says_what_it_leaves_out(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    if not process.why_no_shell():
        pytest.skip("this system's shell cannot be hidden")
    assert dispatch.main(["demo"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "approve a real job. (A turn is left out" in shown


def test_a_page_that_has_you_type_python3_says_what_windows_types():
    for page in regenerate.pages():
        text = page.read_text("utf-8")
        commands = [line for line in text.splitlines() if line.startswith("$ ")]
        typed = regenerate.BLOCK.sub("", text) + "".join(commands)
        assert not re.search(r'python3[ "]', typed) or re.search("`py[` ]", typed), page
