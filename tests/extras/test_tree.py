import pytest

from harness import say
from shared.ui.drawing import plain, rows_for


@pytest.fixture
def talk(bench):
    def run(*lines, extras=("tree",)):
        bench.talk(*lines, extras=extras, session=bench.dir / "s.jsonl")
        return [m["content"] for m in bench.messages if m["role"] == "user"]

    return run


def test_a_branch_goes_on_from_its_turn_and_the_first_attempt_stays(bench, talk):
    talk("a", "b")
    before = (bench.dir / "s.jsonl").read_bytes()
    assert talk("/branch 1", "c") == ["a", "c"]
    assert talk("/branch 2", "d") == ["a", "b", "d"]
    assert talk("/branch 0", "e", "/branch 3", "/tree") == ["e"]
    assert (bench.dir / "s.jsonl").read_bytes().startswith(before)
    rows = rows_for(vars(bench.shown("tree")[0]), 80)
    assert list(map(plain, rows)) == [
        "0 (the start)",
        "+- 1 a",
        "|  +- 2 b",
        "|  |  4 d",
        "|  +- 3 c <- you are here",
        "+- 5 e",
    ]


def test_plain_v5_goes_on_along_the_current_branch(bench, talk):
    talk("a", "b", "/branch 1")
    assert talk("c", extras=[]) == ["a", "c"]
    assert "'b'" not in str(bench.shown("session")[0].last) and not bench.notices
    assert talk("/branch 3", "d") == ["a", "c", "d"]


def test_no_one_damaged_line_brings_the_first_attempt_back(bench, talk):
    talk("a", "abandoned", "/branch 1", "c")
    lines = (bench.dir / "s.jsonl").read_bytes().splitlines(keepends=True)
    for index in range(len(lines)):
        damaged = [*lines[:index], lines[index][:9] + b"\n", *lines[index + 1 :]]
        (bench.dir / "s.jsonl").write_bytes(b"".join(damaged))
        assert "abandoned" not in str(talk("d", extras=[]))


def test_each_branch_has_its_own_summary(bench, talk):
    bench.summary = say("FIRST")
    talk("a", "b", "c", "d", "/compact")
    assert talk("/branch 2", "e") == ["a", "b", "e"]
    bench.summary = say("SECOND")
    talk("/compact", "f")
    assert "SECOND" in bench.sent and "FIRST" not in bench.sent
    assert talk("/branch 4", "g")[-2:] == ["d", "g"]
    assert "FIRST" in bench.sent and "SECOND" not in bench.sent


def test_a_turn_that_does_not_exist_changes_nothing(bench, talk):
    wrong = ["/branch", "/branch 2", "/branch -1", "/branch one"]
    assert talk("a", *wrong, "b") == ["a", "b"]
    assert [e.text.count("from 0 to 1") for e in bench.shown("error")] == [1] * 4
