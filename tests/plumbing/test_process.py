"""A command's output is plain text, is seen while it runs, and survives a cancel."""

import os
import sys
import threading

import pytest

from harness import Lifeline, posix
from shared.commands import process
from shared.errors import Cancelled
from shared.options import Options
from shared.text import as_displayed
from shared.ui import UI


@pytest.mark.parametrize(
    "output, text",
    [
        (b"\x1b[1;31mred\x1b(B\x1b[m\n", "red\n"),
        (b"1%\r50%\r\x1b[K100%\r\ndone\r\n", "1%\n50%\n100%\ndone\n"),
        (b"1%\x1b[2K\x1b[1G2%\r", "1%\n2%"),
        (b"item,sold\rpears,3\rplums,4\rfigs,5", "item,sold\npears,3\nplums,4\nfigs,5"),
        (b"\x1b]8;;file:///x\x1b\\link\x1b]8;;\x07", "link"),
        (b"N\x08NAME\t[0m]\xff", "NAME\t[0m]\ufffd"),
    ],
)
def test_output_is_plain_text(output, text):
    assert as_displayed(output) == text


@pytest.mark.parametrize(("form", "number"), [("{}%", 10), ("row {}", 500)])
def test_a_line_that_is_redrawn_often_keeps_its_ends_and_counts_the_rest(form, number):
    states = [form.format(n) for n in range(number)]
    first, note, last = as_displayed("\r".join(states).encode()).split("\n")
    assert (first, last) == (states[0], states[-1])
    assert f"{number - 2} lines" in note and "left out" in note


@posix
def test_a_command_has_no_editor_pager_or_colour(tmp_path, monkeypatch):
    for name in ["GIT_EDITOR", "PAGER", "FORCE_COLOR", "DEEPSEEK_API_KEY"]:
        monkeypatch.setenv(name, "mine")
    assert "mine" not in process.shell("env", tmp_path, 10).output.replace(
        "\n", "="
    ).split("=")
    assert process.unattended()["DEEPSEEK_API_KEY"] == "mine"


def test_a_program_that_is_missing_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        process.run(["no-such-program"], tmp_path, os.environ, 10)


@posix
@pytest.mark.parametrize("end, status", [("sleep 60", None), ("exit 3", 3)])
def test_children_in_groups_of_their_own_end_too(tmp_path, end, status):
    with Lifeline(tmp_path) as lifeline:
        command = f"set -m; {lifeline.hold}; sleep 60 | tail & {end}"
        assert process.shell(command, tmp_path, 10 if status else 0.3).status == status
        assert lifeline.dropped()


def test_live_output_is_bounded_and_a_cancel_keeps_the_output_so_far(tmp_path):
    ui, seen = UI(Options()), []

    def listen(event):
        seen.append((event["text"], threading.current_thread()))
        if event["text"].endswith("99999"):
            threading.Thread(target=ui.cancel).start()

    ui.listeners.append(listen)
    code = "import time; print(*range(100_000), sep='\\n'); time.sleep(60)"
    with pytest.raises(Cancelled) as stop:
        process.run(
            [sys.executable, "-c", code], tmp_path, process.unattended(), 30, ui=ui
        )
    assert stop.value.output.startswith("0\n1\n") and "left out" in stop.value.output
    assert seen[-1][0].split() == [str(n) for n in range(99_990, 100_000)]
    assert {thread for _, thread in seen} == {threading.current_thread()}
