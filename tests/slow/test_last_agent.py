"""one_file_agent.py is the fifth minimal agent, plus the last two chapters' diffs."""

import json
import shutil
import subprocess
import sys

import pytest

from harness import Lifeline, posix
from shared.cli import stages

EXAMPLES = stages.ROOT / "docs/examples"
LAST = EXAMPLES / "one_file_agent.py"
OLD_SESSION = stages.ROOT / "tests/fixtures/session-one-file.jsonl"


def talk(folder, *lines, agent=LAST, flags=()):
    argv = [sys.executable, "-m", "shared", "serve", "--cwd", folder, *flags]
    typed = "".join(f"{line}\n" for line in lines)
    return subprocess.run(
        [*argv, "--", sys.executable, agent],
        input=typed,
        cwd=folder,
        text=True,
        capture_output=True,
    )


def test_the_diffs_lead_from_the_fifth_agent_to_the_last(tmp_path):
    shutil.copy(stages.STAGES[4] / "minimal.py", tmp_path / "mine.py")
    for name in ("wire", "edit", "prompt", "time-limit"):
        patch = ["git", "apply", EXAMPLES / f"answers/{name}.diff"]
        subprocess.run(patch, cwd=tmp_path, check=True)
    assert (tmp_path / "mine.py").read_text("utf-8") == LAST.read_text("utf-8")


def test_an_edit_changes_one_place_or_none(tmp_path):
    (tmp_path / "a").write_bytes(b"fig\r\naaa\r\n")
    edit = 'Use edit_file with {"path": "a", "old": "%s", "new": "x"}'
    lines = [line for old in ("fig", "aa", "plum", "") for line in (edit % old, "y")]
    shown = talk(tmp_path, *lines).stdout
    assert (tmp_path / "a").read_bytes() == b"x\r\naaa\r\n"
    assert shown.count("more than once") == 1 and shown.count("is not in") == 2


def test_the_prompt_names_the_files_that_are_not_hidden(tmp_path):
    (tmp_path / "fig.py").touch()
    (tmp_path / ".env").touch()
    talk(tmp_path, "hi", flags=["--record", "run"])
    prompt = json.loads((tmp_path / "run").read_text().splitlines()[0])["content"]
    assert "fig.py" in prompt and ".env" not in prompt


@posix
@pytest.mark.parametrize("command", ["sleep 99", "sleep 99 &", "yes"])
def test_a_command_is_ended_at_the_limit_with_all_that_it_started(tmp_path, command):
    quick = LAST.read_text("utf-8").replace("TIME_LIMIT = 60", "TIME_LIMIT = 1")
    (tmp_path / "mine.py").write_text(quick, "utf-8")
    use = json.dumps({"command": f"{Lifeline.hold}; echo begun; {command}"})
    with Lifeline(tmp_path) as lifeline:
        lines, flags = [f"Use bash with {use}", "y"], ["--session", "s"]
        talk(tmp_path, *lines, agent="mine.py", flags=flags)
        assert lifeline.dropped()
    result = json.loads((tmp_path / "s").read_text().splitlines()[2])["content"]
    assert result.startswith("begun") and result.endswith("[killed after 1 seconds]")


def as_the_old_agent_read_it(entries):
    view = []
    for entry in entries:
        if "summary" in entry:
            view[: entry["replaces"]] = [entry["summary"]]
        elif entry["role"] == "tool":
            view[view.index(entry["tool_call_id"])] = entry["content"]
        else:
            view += [entry["content"], *(c["id"] for c in entry.get("tool_calls", []))]
    return view


def test_a_released_session_is_converted_whole_and_left_as_it_was(tmp_path):
    """Never change this fixture. It has summaries, and a call that was killed."""
    old = shutil.copy(OLD_SESSION, tmp_path / "old")
    refused = talk(tmp_path, "hi", flags=["--session", "old"])
    assert "Another program wrote" in refused.stderr
    convert = [sys.executable, EXAMPLES / "convert_session.py", "old", "new"]
    subprocess.run(convert, cwd=tmp_path, check=True)
    assert subprocess.run(convert, cwd=tmp_path).returncode == 1, "It overwrote a file."
    flags = ["--session", "new", "--record", "run"]
    assert "Ada" in talk(tmp_path, "What is my name?", flags=flags).stdout
    _, summary, *sent, _, _ = map(
        json.loads, (tmp_path / "run").read_text().splitlines()
    )
    first, *rest = as_the_old_agent_read_it(
        map(json.loads, old.read_text().splitlines())
    )
    assert summary["content"].endswith(first)
    assert [message["content"] for message in sent] == rest
    assert old.read_bytes() == OLD_SESSION.read_bytes()
