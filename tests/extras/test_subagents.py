from harness import call, calls, ctrl_c, say
from shared.mock.engine import error

ON = {"extras": ["subagents"]}
TASK = call("task", prompt="the job")


def test_the_child_starts_fresh_and_only_its_answer_comes_back(bench):
    replies = [TASK, call("read_file", path="greet.py"), say("It greets."), say("ok")]
    agent = bench.talk("my own words", replies=replies, **ON)
    assert "my own words" not in str(bench.requests[1])
    assert bench.results == ["It greets."] and "def greet" not in bench.sent
    assert [shown.name for shown in bench.shown("call")] == ["task", "read_file"]
    assert b"def greet" not in agent.session.path.read_bytes()


def test_the_child_meets_the_same_gate(bench):
    write = call("write_file", path="x", content="")
    bench.talk("go", "n", replies=[TASK, write, say("no"), say("ok")], **ON)
    assert len(bench.shown("question")) == 1 and not (bench.dir / "x").exists()
    bench.talk("go", replies=[TASK, say("ok")], deny=["task"], **ON)
    assert "denied" in bench.results[0]


def test_a_no_to_the_child_stops_the_rest_of_the_parents_reply(bench):
    write = ("write_file", {"path": "x", "content": ""})
    replies = [calls(("task", {"prompt": "job"}), write), calls(write)]
    replies += [call("list_dir"), say("no"), say("ok")]
    bench.talk("go", "n", "y", replies=replies, **ON)
    assert "said no" in bench.results[1] and not (bench.dir / "x").exists()


def test_there_are_no_grandchildren(bench):
    bench.talk("go", replies=[TASK, TASK, say("alone"), say("ok")], **ON)
    assert "no tool 'task'" in bench.requests[2]["messages"][-1]["content"]


def test_a_failure_of_the_child_is_a_result(bench):
    for failing in [[error(401, "no")], [call("list_dir"), call("list_dir")]]:
        bench.talk("go", replies=[TASK, *failing, say("ok")], max_steps=2, **ON)
        assert "the subagent failed" in bench.results[0] and bench.answer == "ok"


def test_ctrl_c_in_the_child_ends_the_whole_turn(bench):
    bench.talk("go", "again", replies=[TASK, ctrl_c, say("ok")], **ON)
    assert "outcome unknown" in bench.results[0] and bench.answer == "ok"
