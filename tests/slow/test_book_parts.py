"""The parts of the book that need no browser."""

import os
import re
import shutil
import subprocess
from itertools import pairwise

import pytest

from shared.cli import stages
from shared.course import changes
from shared.course.book.code import code_block
from shared.course.book.diffs import deck_of
from shared.course.book.pages import page_sections
from shared.course.book.prose import rendered

V1, V2, V3, V4, V5 = stages.STAGES


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize(("a", "b"), [*pairwise(stages.STAGES), (V1, V5)])
def test_a_diffs_totals_are_gits(a, b):
    for change in [*changes.changes(a, b), changes.minimal(a, b)]:
        old = a / change.file if change.before else os.devnull
        argv = ["git", "diff", "--no-index", "--numstat", old, b / change.file]
        counted = subprocess.run(argv, capture_output=True).stdout.split()[:2]
        assert changes.totals(change) == tuple(map(int, counted)), change.file


@pytest.mark.parametrize(
    ("language", "text", "commands"),
    [
        ("console", "$ a 'b # c'\n  $ output\nyou> Hi.\n", ["a 'b # c'", "Hi."]),
        ("sh", "# First\na   # why\nb \\\n  c\n", ["a", "b \\\n  c"]),
    ],
)
def test_a_command_is_set_apart_from_its_prompt_and_comment(language, text, commands):
    html = code_block(text, language).replace("&#x27;", "'")
    assert re.findall(r"(?s)<kbd>(.*?)</kbd>", html) == commands


@pytest.mark.parametrize(
    ("words", "deck"),
    [
        ("v1 --step", "diff/nothing/v1"),
        ("v3 --step --minimal", "minimal/v2/v3"),
        ("v2 v5", "diff/v2/v5"),
        ("v2 build-v2", None),
        ("mine.py v3", None),
    ],
)
def test_a_diff_command_leads_only_to_slides_that_show_the_same(words, deck):
    assert deck_of(f"pinocchio diff {words}") == deck


def test_a_link_to_any_file_or_folder_of_the_project_adds_its_page():
    names = []
    links = ["../tests/fixtures/session-v1.jsonl", "../LICENSE", "examples/", "../../x"]
    rendered("docs/a.md", " ".join(f"[x]({link})" for link in links), names)
    session, licence, folder, *_ = page_sections(names)
    assert "Nice to meet you, Ada." in session
    assert "MIT License" in licence
    assert 'href="#docs/examples/guard.py"' in folder
    assert not any(".." in name for name in names)
