"""Each exercise's answer applies to its agent, and does what the lesson says."""

import re
import shutil
import subprocess
import sys

import pytest

from shared.cli import stages

ANSWERS = stages.ROOT / "docs/examples/answers"
MINIMAL = [stage / "minimal.py" for stage in stages.STAGES]
BASES = dict(
    zip(["undo", "todo", "always", "old-results", "memory"], MINIMAL, strict=True)
)
BASES["stream"] = stages.ROOT / "docs/examples/raw_stream.py"
NAME, ASK = "My name is Ada.", "What is my name?"


@pytest.fixture
def talk(tmp_path):
    def run(answer, *lines, flags=(), applied=True):
        shutil.copy(BASES[answer], tmp_path / "mine.py")
        if applied:
            patch = ["git", "apply", ANSWERS / f"{answer}.diff"]
            subprocess.run(patch, cwd=tmp_path, check=True)
        argv = [sys.executable, "-m", "shared", "serve", *flags, "--", sys.executable]
        typed = "".join(f"{line}\n" for line in lines)
        return subprocess.check_output(
            [*argv, "mine.py"], input=typed, cwd=tmp_path, text=True
        )

    return run


def test_every_exercise_links_to_an_answer_that_is_run_here():
    pages = [*(s / "README.md" for s in stages.STAGES), stages.ROOT / "docs/wire.md"]
    exercises = [
        page.read_text("utf-8").partition("**Exercise.**")[2] for page in pages
    ]
    assert [re.search(r"answers/(.*?)\.diff", e)[1] for e in exercises] == list(BASES)


def test_undo_forgets_the_last_turn(talk):
    assert "I don't know" in talk("undo", NAME, "/undo", ASK)


def test_undo_forgets_only_one_turn(talk):
    assert "Your name is Ada" in talk("undo", NAME, "My name is Bob.", "/undo", ASK)


def test_the_to_do_list_grows_and_changes(talk):
    use = 'Use todo with {"task": "%s", "status": "%s"}'
    lines = [use % pair for pair in [("a", "open"), ("b", "open"), ("a", "done")]]
    assert talk("todo", *lines).count("a: done b: open") == 1


def test_always_covers_one_file(talk, tmp_path):
    lines = ["Write a with 1", "a", "Write a with 2", "Write b with 3", "n"]
    assert talk("always", *lines).count("Allow?") == 2
    assert (tmp_path / "playground/mine/a").read_text() == "2\n"
    assert not (tmp_path / "playground/mine/b").exists()


def test_leaving_out_old_results_puts_off_the_first_summary(talk):
    lines, flags = ["Read notes.txt."] * 3, ["--budget=1000"]
    assert "A summary" in talk("old-results", *lines, flags=flags, applied=False)
    assert "A summary" not in talk("old-results", *lines, flags=flags)


def test_a_memory_file_outlives_its_session(talk):
    assert "I don't know" in talk(
        "memory", ASK, "Write MEMORY.md with My name is Ada", "y"
    )
    assert "Your name is Ada" in talk("memory", ASK)


def test_the_stream_prints_only_the_words(talk):
    assert talk("stream") == "Nice to meet you, Ada."
