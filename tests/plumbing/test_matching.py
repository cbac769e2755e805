"""Diffs are right, stay readable, and cost about the same for every line."""

import random
from difflib import SequenceMatcher

import pytest

from shared.files import diffs
from shared.files.diffs import Diff, matching, preview
from shared.options import Options
from shared.ui import UI

LINES = [f"{n}\n" for n in range(2000)]
BITS = random.Random(1).choices("01", k=2000)


def kept(old, new):
    i = j = 0
    runs = matching(old, new)
    for a, b, length in runs:
        assert a >= i and b >= j and length > 0
        i, j = a + length, b + length
        assert old[a:i] == new[b:j] and i <= len(old)
    return sum(length for _, _, length in runs)


def alternate(lines, other):
    return [line if n % 2 else other(line) for n, line in enumerate(lines)]


@pytest.mark.parametrize(
    "old, new, least",
    [
        (LINES, alternate(LINES, "x{}".format), 1000),
        (["a"] * 2000, ["a", "b"] * 1000, 1000),
        (["a"] * 2000, ["a"] * 1500, 1500),
        (LINES, random.Random(1).sample(LINES, 2000), 50),
        (LINES, LINES[500:] + LINES[:500], 1500),
        (LINES * 2, ["x", *LINES[:900], *"y" * 99, *LINES[900:], *LINES, "z"], 4000),
        (BITS, [bit for n, bit in enumerate(BITS) if n % 200 != 7], 1990),
    ],
)
def test_hard_inputs_match_well_and_difflib_sees_only_pieces(
    old, new, least, monkeypatch
):
    work = []

    def counted(junk, a, b):
        work.append(len(a) * len(b))
        return SequenceMatcher(junk, a, b)

    monkeypatch.setattr(diffs, "SequenceMatcher", counted)
    assert kept(old, new) >= least
    assert sum(work) <= 100 * len(old)


def test_random_edits_keep_nearly_every_line_that_they_left():
    chance = random.Random(2)
    for _ in range(200):
        old = chance.choices(LINES[: chance.choice([2, 9, 999])], k=150)
        new = list(old)
        for _ in range(3):
            at = chance.randrange(len(new))
            new[at : at + 2] = ["new"] * chance.randrange(4)
        assert kept(old, new) >= 130


def test_a_diff_has_the_right_line_numbers_deep_in_a_file():
    before = b"".join(b"%d\n" % n for n in range(1, 5001))
    diff = preview(before, before.replace(b"\n2500\n", b"\nx\n"))
    assert diff.startswith("@@ -2497,7 +2497,7 @@\n 2497\n") and "-2500\n+x\n" in diff
    assert "No newline" in preview(b"a\n", b"a")


def changes(preview, ask=False):
    ui, events = UI(Options()), []
    ui.listeners.append(events.append)
    if ask:
        ui.read_answer = lambda: "y"
        ui.confirm("it", preview)
    ui.show_change(preview)
    return [(e["added"], e["removed"], e["diff"]) for e in events if "diff" in e]


def test_a_change_is_shown_unless_a_question_showed_it():
    assert changes(Diff(b"a\n", b"b\n")) == [(1, 1, "@@ -1,1 +1,1 @@\n-a\n+b\n")]
    assert changes(Diff(b"a\n", b"b\n"), ask=True) == []
    assert changes("ls") == []


def test_a_long_change_is_shown_by_its_size_and_no_diff_is_made(monkeypatch):
    assert changes(Diff(None, b"x" * 5000)) == [(1, 0, None)]
    monkeypatch.delattr(diffs, "hunks")
    assert changes(Diff(b"a\n" * 40, b"a\na\nb\n")) == [(1, 38, None)]
