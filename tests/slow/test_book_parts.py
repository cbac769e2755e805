"""The parts of the book that need no browser."""

import json
import re
from itertools import permutations

import pytest

from shared.cli import stages
from shared.course import changes
from shared.course.book import diagrams, diffs, files, replay
from shared.course.book.code import code_block
from shared.course.book.contents import LESSONS
from shared.course.book.conversation import conversation
from shared.course.book.pages import page_sections
from shared.course.book.prose import rendered
from shared.course.demo import script_of
from shared.course.player import play
from shared.mock.chat import Say

V1, V2, V3, V4, V5 = stages.STAGES


def hunks(a, b):
    found = [changes.hunks(change) for change in changes.changes(a, b)]
    return {hunk.title: hunk for each in found for hunk in each}


def test_each_drawing_is_of_a_text_diagram_as_it_now_stands():
    texts = {}
    for name in [*LESSONS, *files.matching("docs", "*.md")]:
        for text in re.findall(r"(?ms)^```text\n(.*?)^```", files.text_of(name)):
            texts[diagrams.fingerprint(text)] = name
    undrawn = {mark: texts[mark] for mark in texts.keys() - diagrams.drawings()}
    for mark, path in diagrams.drawings().items():
        assert mark in texts, f"Redraw {path}, and set its data-draws: {undrawn}"
    assert set(LESSONS) <= {texts[mark] for mark in diagrams.drawings()}


def test_a_diagram_that_has_changed_is_shown_as_text():
    lesson = files.text_of(LESSONS[0])
    assert "<figure>" in rendered(LESSONS[0], lesson, [])
    changed = rendered(LESSONS[0], lesson.replace("```text\n", "```text\nmore\n"), [])
    assert "<figure>" not in changed


def test_a_lessons_words_go_only_with_the_change_that_it_describes():
    run = "agent.py: Agent.run"
    taught = changes.sentence_for(hunks(V2, V3)[run], 3)
    assert "two lines" in taught
    assert diffs.caption(hunks(V2, V5)[run], V2, V5).endswith(
        diffs.caption(hunks(V2, V3)[run], V2, V3)
    )
    assert changes.sentence_for(hunks(V1, V5)[run], 5) != taught
    assert changes.sentence_for(hunks(V3, V2)[run], 2) != taught


def test_a_change_of_several_lessons_names_them_and_no_other():
    said = diffs.caption(hunks(V1, V4)["agent.py: Agent"], V1, V4)
    assert re.findall(r"lesson (\d)", said) == ["2", "3", "4"]
    for a, b in permutations([V1, V3, V5], 2):
        assert all(diffs.caption(hunk, a, b) for hunk in hunks(a, b).values())


@pytest.mark.parametrize("stage", [V4, V5], ids=["v4", "v5"])
def test_the_replays_history_is_the_agents_own(stage):
    *earlier, last = script_of(stage)
    turns, flags = [*last.turns, Say("/messages")], [*last.flags, "--wire"]
    followed = replay.Replay()
    for event in play(stage, [*earlier, type(last)(last.caption, turns, flags)]):
        followed.follow(event)
        if event["type"] == "messages":
            real = event["messages"]
    for ours, theirs in zip(followed.history, real, strict=True):
        assert ours.items() <= theirs.items()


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


def test_a_link_to_any_file_or_folder_of_the_project_adds_its_page():
    names = []
    links = ["../tests/fixtures/session-v1.jsonl", "../LICENSE", "examples/", "../../x"]
    rendered("docs/a.md", " ".join(f"[x]({link})" for link in links), names)
    session, licence, folder, *_ = page_sections(names)
    assert "<p>Nice to meet you, Ada.</p>" in session and "&quot;role" not in session
    assert "MIT License" in licence
    assert 'href="#docs/examples/guard.py"' in folder
    assert not any(".." in name for name in names)


def test_a_session_shows_calls_as_text_and_survives_a_torn_line():
    arguments = json.dumps({"path": "a.py", "content": "one\ntwo"})
    call = {"id": "1", "function": {"name": "write_file", "arguments": arguments}}
    line = json.dumps({"role": "assistant", "content": None, "tool_calls": [call]})
    html = conversation(f'{line}\r\n\r\n{{"role": "us')
    assert "Calls write_file</i>\npath: a.py\ncontent:\none\ntwo" in html
    assert "Line 3 is skipped" in html
