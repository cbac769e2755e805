"""A whole file is not written from a read that is out of date."""

import os

import pytest

from harness import call, calls, say, shell
from shared.cli import stages

OLD, THEIRS, NEW = "beans\npeas\n", "beans\npeas\nORDER SEED\n", "beans\npeas\ngate\n"
OK = say("ok")


def read(**more):
    return call("read_file", path="plan", **more)


def write(content=NEW):
    return call("write_file", path="./plan", content=content)


@pytest.fixture
def plan(bench):
    (bench.dir / "plan").write_text(OLD)
    return bench.dir / "plan"


def typed(plan, then, text=THEIRS):
    """A reply that arrives just after the user has saved the file."""

    def reply():
        plan.write_text(text)
        later = plan.stat().st_mtime + 1  # A file system's clock is coarse.
        os.utime(plan, (later, later))
        return then

    return reply


def results(bench, *replies, **options):
    bench.talk("go", replies=[*replies, OK], yes=True, **options)
    return bench.results


@pytest.mark.parametrize("folder", stages.STAGES[1:], ids=lambda folder: folder.name)
def test_the_write_is_refused_until_the_file_is_read_again(bench, plan):
    told = results(bench, read(), typed(plan, write()), read(), write(THEIRS + "gate"))
    assert "Read all of it again" in told[1] and told[2] == THEIRS
    assert plan.read_text() == THEIRS + "gate"


@pytest.mark.parametrize("text", ["beans\n", "peas\nbeans\n", OLD])
def test_a_deletion_a_move_and_an_undo_are_the_users_work_too(bench, plan, text):
    results(bench, read(), write(), typed(plan, write("more\n"), text))
    assert plan.read_text() == text


@pytest.mark.parametrize(
    "between",
    [
        read(limit=1),
        call("edit_file", path="plan", old="beans", new="BEANS"),
        call("read_file", path="plan", offset=99),
    ],
    ids=["a part", "an edit", "a failed read"],
)
def test_only_a_read_of_the_new_text_brings_the_model_up_to_date(bench, plan, between):
    results(bench, read(), typed(plan, between), write())
    assert "ORDER SEED" in plan.read_text()


@pytest.mark.parametrize("extras", [[], ["parallel"]])
def test_a_read_in_the_same_reply_as_the_write_comes_too_late(bench, plan, extras):
    look = ("read_file", {"path": "plan"})
    both = calls(look, look, ("write_file", {"path": "plan", "content": NEW}))
    results(bench, read(), typed(plan, both), extras=extras)
    assert plan.read_text() == THEIRS


def test_a_file_that_was_read_in_part_is_written_only_after_the_rest(bench, plan):
    told = results(
        bench, read(limit=1), write(), read(offset=2), read(limit=1), write()
    )
    assert told[1].startswith("error") and told[4] == "Wrote plan."


@pytest.mark.parametrize("data", [b"\xef\xbb\xbfa\r\nb", "a\ufffd\n".encode()])
def test_the_models_own_changes_need_no_second_read(bench, plan, data):
    plan.write_bytes(data)
    edit = call("edit_file", path="plan", old="a", new="A")
    told = results(bench, read(), read(), read(), edit, write("x\r\n"), write())
    assert told[-2:] == ["Wrote plan."] * 2


@shell
def test_a_command_is_no_excuse_and_no_substitute_for_a_read(bench, plan):
    look = call("bash", command="cat plan")
    results(bench, look, typed(plan, write()))
    assert plan.read_text() == THEIRS
    results(bench, read(), call("bash", command="echo more >> plan"), write())
    assert "more" in plan.read_text()


def test_a_file_that_appeared_meanwhile_is_kept(bench, plan):
    plan.unlink()
    results(bench, read(), typed(plan, write()))
    assert plan.read_text() == THEIRS


@pytest.mark.parametrize(
    "look, text, after",
    [(read(), THEIRS, THEIRS), (read(), OLD, NEW), (call("list_dir"), THEIRS, THEIRS)],
)
def test_a_resumed_session_knows_what_was_read(bench, plan, look, text, after):
    results(bench, look, session=bench.root / "s.jsonl")
    plan.write_text(text)
    results(bench, write(), session=bench.root / "s.jsonl")
    assert plan.read_text() == after


def test_a_subagents_read_is_not_its_parents(bench, plan):
    task = typed(plan, call("task", prompt="Read plan."))
    results(bench, read(), task, read(), OK, write(), extras=["subagents"])
    assert plan.read_text() == THEIRS and "Read all" in bench.results[-1]


def test_a_read_on_an_abandoned_branch_does_not_count(bench, plan):
    replies = [read(), OK, typed(plan, read()), OK, write(), OK]
    lines = ["one", "two", "/branch 1", "three"]
    bench.talk(*lines, replies=replies, yes=True, extras=["tree"])
    assert plan.read_text() == THEIRS and "Read all" in bench.results[-1]


def test_small_keeps_a_file_that_appeared_while_its_text_was_written(bench, plan):
    plan.unlink()
    bench.summary = typed(plan, say(f"```\n{NEW}```"))
    results(
        bench, call("change_file", path="plan", instruction="Go."), extras=["small"]
    )
    assert plan.read_text() == THEIRS and "Read all" in bench.results[-1]
