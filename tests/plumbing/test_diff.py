"""`pinocchio diff`, between stages and between folders."""

import io
import re
import shutil
import subprocess

import pytest

from shared.cli import dispatch, stages
from shared.course.changes import sources


@pytest.fixture
def diff(capsys, monkeypatch):
    def run(*argv, typed="", width=80):
        monkeypatch.setenv("COLUMNS", str(width))
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert dispatch.main(["diff", *map(str, argv)]) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def mine(tmp_path):
    return shutil.copytree(stages.STAGES[1], tmp_path / "my agent")


def test_one_stage_means_what_it_adds_with_the_agent_first(diff):
    out = diff("v3")
    assert out == diff("v2", "v3_permissions")
    assert out.index("== agent.py") < out.index("== permissions.py")
    assert "\n+             self.gate.before_plan(" in out
    assert "script.py" not in out and "== tools.py" not in out


def test_piped_lines_are_as_in_the_file_and_a_terminal_wraps_them(diff, monkeypatch):
    source = (stages.STAGES[2] / "shell.py").read_text().splitlines()
    longest = f"+ {max(source, key=len)}"
    assert longest in diff("v3").splitlines()
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("NO_COLOR", "1")
    assert longest not in diff("v3")


def test_the_minimal_agents_have_a_diff_of_their_own(diff):
    assert "minimal.py" not in diff("v4")
    out = diff("v4", "--minimal")
    assert "+ def compact()" in out and "agent.py" not in out


def test_the_code_that_runs_last_is_matched_with_itself(diff):
    out = diff("v2", "--minimal")
    assert "the end\n  for line in sys.stdin:" in out and "- messages: list" not in out


def test_side_by_side_puts_a_line_beside_the_one_it_replaces(diff):
    out = diff("v2", "--side-by-side", width=183)
    row = next(row for row in out.splitlines() if "*self.messages]" in row)
    assert "*paired(self.messages)]" in row and " \\" not in out


def test_step_shows_the_docstring_and_stops_on_q(diff):
    whole = " ".join(diff("v3", "--step").split())
    assert re.search(r"Gate.ask \(\d+ of \d+\) Only a clear yes", whole)
    out = diff("v3", "--step", typed="\n\n\nq\n")
    assert "(3 of" in out and "(4 of" not in out


def test_a_step_that_is_taller_than_the_screen_waits_in_the_middle(diff, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("LINES", "12")
    out = diff("v2", "--step", typed="\nq\n")
    assert out[out.index("== agent.py") :].count("\n") < 12


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("goal", ["v1", "v5"])
def test_git_applies_the_patch(diff, mine, goal):
    (mine / "agent.py").write_bytes(b"# saved on Windows\r\nno_line_end = 1")
    patch = diff(mine, goal, "--patch").encode()
    git = ["git", "-c", "core.autocrlf=false", "apply"]
    subprocess.run(git, input=patch, cwd=mine, check=True)
    assert sources(mine) == sources(stages.find(goal))


def test_a_bom_and_crlf_are_no_change(diff, mine):
    source = (mine / "agent.py").read_bytes()
    (mine / "agent.py").write_bytes(b"\xef\xbb\xbf" + source.replace(b"\n", b"\r\n"))
    assert "The source is the same." in diff("v2", mine)


def test_code_that_does_not_parse_is_shown_as_text(diff, mine):
    with (mine / "agent.py").open("a") as file:
        file.write("def [bold]\x1b[2J(\n")
    out = diff("v2", mine)
    assert "+ def [bold]\\x1b[2J(" in out and "\n-" not in out
