"""Edits keep what they do not touch, and an edit that fails says how to succeed."""

import pytest

from harness import posix
from shared.files.excerpts import why_no_match
from shared.files.textfile import TextFile


@pytest.mark.parametrize(
    "before, content, after",
    [
        (b"a\nb\r\nc\r\n", "new\na\nB\nc\n", b"new\r\na\nB\r\nc\r\n"),
        (b"a\r\nb\nc\r\n", "a\nB\nc\nd", b"a\r\nB\nc\r\nd"),
        (b"a\r\nb\nc\r\n", "b\nc\n", b"b\nc\r\n"),
        (b"a\n", "a\r\n", b"a\r\n"),
        (b"a\r\n", "", b""),
    ],
)
def test_a_rewritten_file_keeps_its_line_ends(tmp_path, before, content, after):
    (tmp_path / "f").write_bytes(before)
    assert TextFile(tmp_path / "f").rewritten(content) == after


LONG = "".join(f"def f{n}():\n\treturn {n} * scale\n\n" for n in range(900))


@pytest.mark.parametrize(
    "old, new, clues",
    [
        ("def f70():\n    return 70 * scale", "", ["has tabs", "\treturn 70 * scale"]),
        ("return 500*scales", "", ["Lines 1501 to 1502", "\treturn 500 * scale"]),
        ("return 7", "", ["5 times or more", 'line 23: "\\treturn 7 * scale"']),
        ("return -1", "return 1 *", ["made already"]),
        ("\u00a7\u00a7\u00a7", "", ["read_file"]),
        ("", "x", ["is empty"]),
    ],
)
def test_an_edit_that_does_not_match_is_told_what_is_there(old, new, clues):
    text = why_no_match(LONG, old, new)
    assert all(clue in text for clue in clues) and len(text) < 2000, text


def test_a_short_file_is_quoted_whole():
    text = why_no_match("if a:\n\tb\n", "if a:\n    b", "")
    assert "has tabs" in text and "if a:\n\tb\n[Call edit_file" in text


def test_each_place_of_a_double_match_is_quoted_so_that_it_is_unique():
    text = why_no_match("def a():\n    n = 3\ndef b():\n    n = 3\n", "n = 3", "")
    assert '2: "def a():\\n    n = 3"' in text and '4: "def b():\\n    n = 3"' in text


def test_a_write_that_changes_nothing_says_so(bench):
    (bench.dir / "f").write_bytes(b"a\r\n")
    assert "Nothing changed" in bench.use("write_file", path="f", content="a\n")
    assert bench.use("write_file", path="f", content="b\n") == "Wrote f."


@posix
def test_a_broken_link_costs_a_listing_nothing(bench):
    (bench.dir / "dead").symlink_to("x" * 300)
    (bench.dir / "loop").symlink_to("loop")
    assert {"dead", "loop", "greet.py"} <= set(bench.use("list_dir").split())
