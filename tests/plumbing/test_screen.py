"""Text stays text: nothing is lost, obeyed or cropped on its way to the screen."""

import io
import json
import re

import pytest
from rich.console import Console

from shared.ui import highlighting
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


def test_the_context_bar_fits_even_over_budget():
    event = {"type": "context", "sizes": {"a": 900, "b": 2100}, "budget": 1000}
    bar, *_, total = drawn(event).splitlines()
    assert len(bar) == 80 and "." not in bar and "300%" in total


def called(name, **arguments):
    return {"type": "call", "id": "1", "name": name, "arguments": json.dumps(arguments)}


def ran(text, name="bash"):
    result = {"type": "result", "id": "1", "text": text}
    return drawn(called(name), result, terminal=False).splitlines()[1:]


def test_a_commands_result_ends_with_its_last_lines():
    dots, verdict = "." * 73 + " [ 99%]", " 766 passed in 50s ".center(80, "=")
    lines = ran(f"{dots}\n" * 30 + f"{verdict}\n[exit status 3]")
    assert "24 earlier lines" in lines[0] and len(lines) == 9
    assert lines[-3].endswith(". [ 99%]") and "= 766 passed in 50s =" in lines[-2]
    assert lines[-1] == "  [exit status 3]" and max(map(len, lines)) == 80


def test_a_long_line_of_output_keeps_both_ends():
    (line,) = ran("start " + "ab" * 5000 + " 766 passed")
    assert line.startswith("  start") and line.endswith("passed") and len(line) == 80


def test_a_timeout_shows_its_cause_and_the_output_so_far():
    lines = ran("error: timed out\n" + "".join(f"{n}\n" for n in range(50)))
    assert (lines[0], lines[-1]) == ("  error: timed out", "  49")


def test_a_read_takes_one_line():
    (line,) = ran("some text\n" * 500, "read_file")
    assert line.endswith("(500 lines)")


@pytest.mark.parametrize("middle", ["", "x" * 500, "x" * 5000, "\nls" * 40, "\r\u200b"])
def test_a_command_is_shown_whole_and_once(middle):
    command = f"echo {middle} END"
    question = {"type": "question", "title": "bash", "preview": command}
    shown = drawn(called("bash", command=command, timeout=5), question, terminal=False)
    assert shown.count("END") == 1 and shown.replace("\n", "").isprintable()
    assert shown.count("x") >= middle.count("x")


def test_a_question_shows_its_preview_if_that_is_not_just_above():
    question = {"type": "question", "title": "bash", "preview": "rm x"}
    notice = {"type": "notice", "text": "meanwhile"}
    for before in (
        [called("bash", command="ls")],
        [called("bash", command="rm x"), notice],
    ):
        assert drawn(*before, question, terminal=False).endswith("rm x\nAllow bash?\n")


@pytest.mark.parametrize("thought", ["word " * 2000, "a\n" * 2000, "木" * 2000])
@pytest.mark.parametrize("size", [3, 100_000])
def test_long_reasoning_takes_a_few_rows(thought, size):
    events = [piece | {"type": "reasoning"} for piece in pieces(thought, size)]
    shown = drawn(*events, *pieces("Seven.", 2), terminal=False)
    assert len(shown) < 400 and shown.count("\n") <= 7
    assert shown.endswith("more characters of reasoning)\nSeven.\n")


def test_a_long_call_shows_a_sign_of_life():
    shown = drawn(*pieces("Here.", 9), *[{"type": "arguments", "text": "x" * 600}] * 2)
    assert shown.startswith("Here.\n") and "writing a call: 1,200 characters" in shown


def test_a_string_keeps_its_colour_over_many_lines_and_then_ends():
    code = highlighting.Highlighter("python")
    lines = ["s = '''", *["def"] * 200, "'''", "def"]
    styles = [[p.style for p in code.line(line) if p.text][-1] for line in lines]
    assert len(set(styles[:-1])) == 1 and styles[-1] != styles[0]


def test_the_text_that_is_lexed_grows_in_step_with_the_reply(monkeypatch):
    lexer, sizes = highlighting.lexer_for("python"), []
    tokens = lexer.get_tokens
    monkeypatch.setattr(
        lexer, "get_tokens", lambda s: sizes.append(len(s)) or tokens(s)
    )
    code = "x = 1\n" * 70 + "s = '''\n" + "inside\n" * 70
    drawn(*pieces(f"```python\n{code}", 7), colour=True)
    assert len(code) <= sum(sizes) < 2 * len(code)


@pytest.mark.parametrize("start", ["```", "```python\n", "~~~", "`"])
def test_a_huge_line_near_a_fence_is_shown_whole(start):
    reply = start + "x" * 50_000 + "`"
    assert drawn(*pieces(reply, 500)) == reply + "\n"
