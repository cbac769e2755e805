"""A session that any release wrote opens whole. Never change these fixtures."""

import json
import shutil

import pytest

from shared.cli import stages

FIXTURES = stages.ROOT / "tests/fixtures"


@pytest.mark.parametrize("name", ["session-v1.jsonl", "session-v1-branched.jsonl"])
def test_a_released_session_opens_whole(bench, name):
    file = bench.dir / name
    shutil.copy(FIXTURES / name, file)
    before = file.read_bytes()
    agent = bench.talk("What is my name?", session=file)
    assert agent.messages[:-2] == [json.loads(x) for x in before.splitlines()][1:]
    assert bench.answer == "Your name is Ada, says the summary."
    assert "Edited greet.py." in bench.results and "Bob" not in bench.sent
    assert file.read_bytes().startswith(before) and not bench.notices


def test_a_session_whose_last_turn_was_stopped_opens_whole(bench):
    file = bench.dir / "s.jsonl"
    shutil.copy(FIXTURES / "session-v1-stopped.jsonl", file)
    before = file.read_bytes()
    agent = bench.talk("What is my name?", session=file)
    assert agent.messages[:-2] == [json.loads(x) for x in before.splitlines()][1:]
    assert "Ada" in bench.answer and "I stopped here" in bench.sent
    assert file.read_bytes().startswith(before) and not bench.notices
