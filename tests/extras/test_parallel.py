import threading

from harness import calls, say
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


def test_the_gate_decides_on_every_call_before_any_result(bench):
    (bench.dir / ".env").write_text("SECRET")
    work = calls(read("greet.py"), read(".env"), read("notes.txt"), read("missing"))
    bench.talk("go", "n", replies=[work, say("ok")], deny=["*:notes.txt"], **ON)
    assert [text.startswith("error:") for text in bench.results] == [0, 1, 1, 1]
    kinds = [event["type"] for event in bench.events]
    assert kinds.index("question") < kinds.index("result")
