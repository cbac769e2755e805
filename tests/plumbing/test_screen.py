"""Text stays text: nothing is lost, obeyed or cropped on its way to the screen."""

import io
import re

import pytest
from rich.console import Console

from shared.diffs import preview
from shared.ui.terminal import Screen

AWKWARD = "[/src/x] List<String> __init__.py :smile: [bold]x"
REPLY = (
    f"{AWKWARD} {'word ' * 40}\n\n  - a\n```python\ns = '''a\nb''' # c\n\n```\n`x` end"
)


def drawn(*events, terminal=True, colour=False):
    out = io.StringIO()
    system = "standard" if colour else None
    console = Console(file=out, width=80, force_terminal=terminal, color_system=system)
    screen = Screen(console)
    for event in events:
        screen.show(event)
    screen.settle()
    return out.getvalue()


def pieces(text, size):
    starts = range(0, len(text), size)
    return [{"type": "text", "text": text[n : n + size]} for n in starts]


@pytest.mark.parametrize("size", [1, 3, 1000])
def test_a_reply_is_shown_once_and_whole(size):
    assert drawn(*pieces(REPLY, size), terminal=False) == REPLY + "\n"
    wrapped = drawn(*pieces(REPLY, size))
    assert wrapped.split() == REPLY.split()
    assert max(map(len, wrapped.splitlines())) <= 80


def test_code_is_highlighted_and_reasoning_is_dim():
    thought = {"type": "reasoning", "text": "hmm"}
    shown = drawn(thought, *pieces("```python\ndef f(): pass\n```", 2), colour=True)
    assert re.search(r"\x1b\[2;3mhmm", shown) and re.search(r"\x1b\[\d+mdef", shown)


@pytest.mark.parametrize("kind", ["text", "reasoning", "result", "error", "notice"])
def test_markup_and_controls_are_shown_not_obeyed(kind):
    shown = drawn({"type": kind, "text": f"{AWKWARD}\x1b[2J\x9b\u202e\udc80"})
    assert AWKWARD in shown and r"\x1b[2J\x9b\u202e" in shown
    assert shown.replace("\n", "").isprintable()


def test_nothing_is_hidden_from_the_approver():
    command = "echo " + "x" * 500 + "\rsafe\u200b\nAllow ls?; rm -rf END"
    shown = drawn({"type": "question", "title": "a\nb", "preview": command})
    assert "x" * 500 + r"\rsafe\u200b" in shown
    assert shown.splitlines()[-2:] == ["  | Allow ls?; rm -rf END", r"Allow a\nb?"]


def test_a_diff_has_the_right_line_numbers_deep_in_a_file():
    before = b"".join(b"%d\n" % n for n in range(1, 5001))
    diff = preview(before, before.replace(b"\n2500\n", b"\nx\n"))
    assert diff.startswith("@@ -2497,7 +2497,7 @@\n 2497\n") and "-2500\n+x\n" in diff
    assert "No newline" in preview(b"a\n", b"a")


def test_the_context_bar_fits_even_over_budget():
    event = {"type": "context", "sizes": {"a": 900, "b": 2100}, "budget": 1000}
    bar, *_, total = drawn(event).splitlines()
    assert len(bar) == 80 and "." not in bar and "300%" in total
