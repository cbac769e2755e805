"""`pinocchio diff`, between stages, folders and files."""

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


def test_the_code_that_runs_last_is_matched_with_itself(diff, files):
    old = b"def turn(): ...\nfor line in lines:\n    turn()\n"
    out = diff(*files(a_py=old, b_py=old + b"    save()\n"))
    assert "the end\n  for line in lines:\n      turn()\n+     save()" in out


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


def titles(out):
    return re.findall(r"(?m)^== (.*?)(?:  \(\d+ of \d+\))?$", out)


@pytest.mark.parametrize(
    ("stage", "idea"),
    [
        ("v1", "turn"),
        ("v2", "turn"),
        ("v3", "run"),
        ("v4", "compact"),
        ("v5", "remember"),
    ],
)
def test_the_steps_open_on_the_idea_and_end_on_the_imports(diff, stage, idea):
    careful = [t for t in titles(diff(stage, "--step")) if t.startswith("agent.py")]
    assert (careful[0], careful[-1]) == (f"agent.py: Agent.{idea}", "agent.py: the top")
    minimal = titles(diff(stage, "--step", "--minimal"))
    assert (minimal[0], minimal[-1]) == (f"minimal.py: {idea}", "minimal.py: the top")


def test_after_the_idea_the_steps_are_in_reading_order(diff):
    names = [title.partition(": ")[2] for title in titles(diff("v1", "--step"))]
    assert names[1:4] == ["Agent", "Agent.__init__", "Agent.ask"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**contents):
        names = [name.replace("_", ".") for name in contents]
        for name, data in zip(names, contents.values(), strict=True):
            (tmp_path / name).write_bytes(data)
        return names

    return write


def test_beside_a_file_a_stage_means_its_minimal_agent(diff, files):
    files(mine_py=(stages.STAGES[1] / "minimal.py").read_bytes())
    out = diff("mine.py", "v3")
    assert out.startswith("mine.py -> v3_permissions/minimal.py\n")
    assert out == diff("mine.py", stages.STAGES[2] / "minimal.py")
    assert titles(out)[0] == "minimal.py: run" and "+ def bash(" in out
    assert "- def bash(" in diff("v3", "mine.py")
    assert "The source is the same." in diff("mine.py", "v2", "--minimal")


@pytest.mark.parametrize("kind", ["js", "json", "unknown", "py"])
def test_a_file_with_no_python_functions_is_stepped_by_its_lines(diff, files, kind):
    old = "".join(f"item({number})\n" for number in range(1, 41))
    new = old.replace("(10)", "(ten)").replace("(30)", "(thirty)")
    names = files(**{f"a_{kind}": old.encode(), f"b_{kind}": new.encode()})
    out = diff(*names, "--step")
    assert titles(out) == [f"b.{kind}: from line 7", f"b.{kind}: from line 27"]
    assert "- item(10)\n+ item(ten)\n" in out and "item(20)" not in out
    assert re.search(
        r"- item\(30\) +\| \+ item\(thirty\)", diff(*names, "--side-by-side")
    )


def test_between_files_a_bom_and_crlf_are_no_change_and_a_stray_byte_is(diff, files):
    files(a_js=b"\xef\xbb\xbfcaf\xe9\r\n", b_js=b"caf\xe9\n", c_js=b"caf\xe8\n")
    assert "The source is the same." in diff("a.js", "b.js")
    assert diff("a.js", "b.js", "--patch") == diff("b.js", "a.js", "--patch") == ""
    assert "- caf\\xe9\n+ caf\\xe8" in diff("b.js", "c.js")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_patch_gives_a_file_the_others_text_and_keeps_its_line_ends(
    diff, files, tmp_path
):
    names = files(a_js=b"\xef\xbb\xbfone\r\ntwo\r\n", b_js=b"one\n2\n")
    git = ["git", "-c", "core.autocrlf=false", "apply"]
    subprocess.run(git, input=diff(*names, "--patch").encode(), check=True)
    assert (tmp_path / "a.js").read_bytes() == b"\xef\xbb\xbfone\r\n2\r\n"


def test_functions_that_only_moved_are_said_to_have(diff, files):
    one, two = b"def one(): ...\n", b"def two(): ...\n"
    assert "the order of the definitions" in diff(
        *files(a_py=one + two, b_py=two + one)
    )


def test_a_files_control_codes_never_reach_the_screen(diff, files, monkeypatch):
    names = files(a_py=b"def f(): ...\n", b_py=b'def f():\n    "\x1b[2J"\n')
    assert diff(*names, "--step").count("\\x1b[2J") == 2  # as a docstring, and as code
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "\\x1b[2J" in diff(*names, "--patch")


@pytest.mark.parametrize("option", [[], ["--patch"]])
@pytest.mark.parametrize(
    ("other", "words"),
    [
        (["binary.py"], "binary.py is binary"),
        (["huge.py"], "huge.py is over 1 MB"),
        (["missing.py"], "There is no file, folder, stage or started lab 'missing.py'"),
        (["my agent"], "A file cannot be compared with the folder my agent"),
        (["."], "is a folder with no agent.py"),
        ([], "Name a file or a stage to compare mine.py with"),
    ],
)
def test_what_cannot_be_compared_is_named(files, mine, capsys, other, words, option):
    files(mine_py=b"pass\n", binary_py=b"\x89PNG\0", huge_py=b"\n" * 1_000_001)
    assert dispatch.main(["diff", "mine.py", *other, *option]) == 2
    out, err = capsys.readouterr()
    assert words in err and not out
