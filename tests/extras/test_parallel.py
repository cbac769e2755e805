import threading

from harness import call, calls, say
from v5_sessions.tools import Action, Tool

ON = {"extras": ["parallel"]}


def read(path):
    return ("read_file", {"path": path})


def test_eight_reads_run_at_once_and_keep_their_order(bench):
    eight, threads = threading.Barrier(8, timeout=10), set()

    def meet(path):
        def run():
            threads.add(threading.get_ident())
            eight.wait()  # Only eight at once can pass this.
            return path.name

        return Action(run)

    def adapt(agent):
        agent.tools.tools = [Tool("read_file", "", {"properties": {"path": {}}}, meet)]

    names = [str(number) for number in range(24)]
    bench.talk("go", replies=[calls(*map(read, names)), say("ok")], adapt=adapt, **ON)
    assert bench.results == names and len(threads) == 8


def test_no_read_moves_past_a_change(bench):
    (bench.dir / "f").write_text("old")
    write = ("write_file", {"path": "f", "content": "new"})
    work = calls(read("f"), read("f"), write, read("f"), read("f"))
    bench.talk("go", replies=[work, say("ok")], yes=True, **ON)
    assert bench.results == ["old", "old", "Wrote f.", "new", "new"]


def test_every_read_meets_the_gate_and_a_no_stops_the_rest(bench):
    (bench.dir / ".env").write_text("SECRET")
    names = ["greet.py", "notes.txt", "missing", ".env", "greet.py", "README.md"]
    replies = [calls(*map(read, names)), say("ok")]
    bench.talk("go", "n", replies=replies, deny=["*:notes.txt"], **ON)
    clues = ["def greet", "denied", "not exist", "not approve", "said no", "said no"]
    assert all(map(str.__contains__, bench.results, clues)), bench.results


def test_a_check_on_the_gate_sees_reads_mentions_and_a_childs_calls(bench, monkeypatch):
    seen = []

    def install(agent, options):
        agent.gate.checks.append(lambda request: seen.append(request.path or ""))

    monkeypatch.setattr("v5_sessions.extras.tree.tree.install", install)
    work = calls(read("notes.txt"), read("README.md"), ("task", {"prompt": "list"}))
    bench.talk(
        "@greet.py",
        replies=[work, call("list_dir"), say("listed"), say("ok")],
        extras=["parallel", "project", "subagents", "tree"],
    )
    assert sorted(seen) == ["", ".", "README.md", "greet.py", "notes.txt"]
