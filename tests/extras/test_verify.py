from harness import call, posix, say
from shared.commands.process import Finished

pytestmark = posix


def test_a_failure_goes_back_to_the_model_until_it_passes(bench):
    replies = [say("done"), call("write_file", path="x", content=""), say("fixed")]
    check = "echo error: is only a word; cat x"
    bench.talk(prompt="go", replies=replies, extras=["verify"], verify=check, yes=True)
    assert "No such file" in bench.requests[1]["messages"][-1]["content"]
    assert bench.answer == "fixed" and len(bench.requests) == 3


def test_after_two_retries_the_turn_fails(bench):
    agent = bench.talk(prompt="go", extras=["verify"], verify="echo . >>runs; exit 1")
    assert len(bench.requests) == 3 and (bench.dir / "runs").read_text() == ".\n" * 3
    assert agent.ui.status == 1


def test_the_request_outlives_a_compaction_between_retries(bench):
    check = "seq 9000; false"
    bench.talk(prompt="NEVER touch a.py", extras=["verify"], verify=check, budget=1500)
    assert bench.summaries and all("NEVER touch" in str(r) for r in bench.requests)


def test_a_misspelled_check_is_not_the_models_problem(bench):
    bench.talk(prompt="go", extras=["verify"], verify="no-such-program")
    assert len(bench.requests) == 1 and "--verify" in bench.shown("error")[0].text


def test_a_check_that_hangs_has_failed(bench, monkeypatch):
    monkeypatch.setattr("v5_sessions.extras.verify.verify.TIMEOUT", 0.02)
    bench.talk(prompt="go", extras=["verify"], verify="sleep 30")
    assert "timed out" in bench.sent and bench.shown("error")


def test_its_output_holds_no_key_and_attaches_no_file(bench):
    check = "echo @greet.py $DEEPSEEK_API_KEY; exit 1"
    bench.talk(prompt="go", extras=["project", "verify"], verify=check)
    assert "def greet" not in bench.sent and "sk-for" not in bench.sent


def test_a_turn_that_changed_nothing_is_left_alone(bench):
    looks = [call("read_file", path="greet.py"), call("bash", command="ls")]
    replies = [say("4"), *looks, say("It greets.")]
    bench.talk(
        "2+2?", "look", replies=replies, extras=["verify"], verify="false", yes=True
    )
    assert len(bench.requests) == 4 and not bench.shown("error")


def test_a_change_made_by_a_command_is_checked(bench):
    replies = [call("bash", command="rm notes.txt"), say("done")]
    bench.talk("go", replies=replies, extras=["verify"], verify="false", yes=True)
    assert len(bench.requests) == 4 and bench.shown("error")


def test_after_a_no_the_model_is_not_sent_back(bench):
    writes = [call("write_file", path=name, content="") for name in "ab"]
    replies = [*writes, call("list_dir"), say("stopped")]
    bench.talk("go", "y", "n", replies=replies, extras=["verify"], verify="false")
    assert bench.answer == "stopped" and "The check failed" in bench.notices


def test_a_change_left_by_an_unfinished_turn_is_checked_once(bench):
    replies = [call("write_file", path="a", content=""), say("done"), say("4")]
    options = {"verify": "false", "yes": True, "max_steps": 1}
    bench.talk("go", "go on", "2+2?", replies=replies, extras=["verify"], **options)
    assert bench.notices.count("The check failed") == 1 and len(bench.requests) == 3


def test_the_check_goes_through_the_shells_runner(bench):
    def adapt(agent):
        agent.shell.runner = lambda argv, *_, **__: (
            ran.append(argv[-1]) or Finished("", 0)
        )

    ran = []
    replies = [call("bash", command="one"), say("ok")]
    bench.talk(
        prompt="go",
        replies=replies,
        adapt=adapt,
        extras=["verify"],
        verify="two",
        yes=True,
    )
    assert ran == ["one", "two"]
