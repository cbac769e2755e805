"""`pinocchio acp`, with a client that we did not write and a model on loopback.

What a cancel must end would never end by itself, so no test needs a clock.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing

import httpx
import pytest
from acp_editor import PINOCCHIO, Editor, Thread, install_client

from harness import Lifeline, call, calls, posix, say, stream
from shared.cli import stages
from shared.course.player import child_environment
from shared.mock import wire
from shared.mock.engine import Mock, error
from shared.mock.server import serving

EDIT = "Replace world with stranger in greet.py."
FOREVER = f"{Lifeline.hold}; echo begun; sleep 600 & sleep 600"
INVALID, FAILED, NOT_FOUND = -32602, -32603, -32002
SERVER = str(stages.ROOT / "tests/fixtures/plain_server.py")


class Model:
    """The mock, unless a test has queued replies of its own."""

    def __init__(self):
        self.replies, self.requests = [], []
        self.reached, self.over = threading.Event(), threading.Event()

    def handle(self, request):
        self.requests.append(json.loads(request.content))
        if not self.replies:
            return Mock().handle(request)
        reply = self.replies.pop(0)
        reply = reply() if callable(reply) else reply
        return stream(reply) if isinstance(reply, dict) else reply

    def silence(self):
        self.reached.set()
        self.over.wait()
        return say("too late")

    def stall(self):
        def pieces():
            yield from wire.streamed(say("Once"))[:-2]
            self.over.wait()

        return httpx.Response(200, content=pieces())

    def sent(self):
        return json.dumps(self.requests[-1]["messages"])


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return install_client(tmp_path_factory.mktemp("sdk"))


@pytest.fixture(scope="module")
def server():
    with serving(Mock().handle) as running:
        yield running


@pytest.fixture
def model(server):
    model = Model()
    server.handler = model.handle
    yield model
    model.over.set()


@pytest.fixture(scope="module")
def start(client, server):
    def start(*flags, **more):
        where = ["--base-url", server.url, "--model", "mock"]
        return closing(Editor(client, *where, *flags, **more))

    return start


@pytest.fixture(scope="module")
def editor(start):
    with start("--deny", "read_file:private.txt") as editor:
        yield editor


@pytest.fixture
def work(tmp_path, model):
    stages.copy_sample(folder := tmp_path.resolve() / "my café")
    return folder


@pytest.fixture
def thread(editor, work):
    return editor.new(work)


def last_update(thread):
    return thread.updates("tool_call_update")[-1]


def embedded(uri, text):
    return {"type": "resource", "resource": {"uri": uri, "text": text}}


def test_it_streams_text_reasoning_calls_and_diffs(thread, work):
    file = work / "greet.py"
    before = file.read_bytes().decode()
    assert thread.say(EDIT, answers=["yes"]) == "end_turn"
    assert thread.text("agent_thought") == "This calls for edit_file."
    assert thread.text() == "Done. Edited greet.py."
    assert len(thread.updates("agent_message_chunk")) > 1
    [made], [question] = thread.updates("tool_call"), thread.questions
    assert (made["title"], made["kind"]) == ("edit_file greet.py", "edit")
    assert made["locations"] == [{"path": str(file)}]
    after = before.replace("world", "stranger")
    diff = [{"type": "diff", "path": str(file), "oldText": before, "newText": after}]
    assert question["toolCall"]["toolCallId"] == made["toolCallId"]
    assert question["toolCall"]["content"] == last_update(thread)["content"] == diff
    assert last_update(thread)["status"] == "completed"
    assert file.read_bytes().decode() == after


@pytest.mark.parametrize("option", ["no", "y", None])
def test_only_an_offered_yes_opens_the_gate(thread, work, option):
    thread.begin(EDIT)
    kinds = [offered["kind"] for offered in thread.question()["options"]]
    assert kinds == ["allow_once", "allow_always", "reject_once"]
    thread.answer(option and {"outcome": "selected", "optionId": option})
    assert thread.ending() == "end_turn" and last_update(thread)["status"] == "failed"
    assert "stranger" not in (work / "greet.py").read_text()


def test_two_sessions_share_no_history_folder_or_approval(editor, thread, work):
    (work / "other").mkdir()
    other = editor.new(work / "other")
    thread.say("My name is Ada.")
    thread.begin("Write a.txt with one")
    thread.question()  # One waits, while the other works.
    assert other.say("What is my name?") == "end_turn" and "Ada" not in other.text()
    thread.answer({"outcome": "selected", "optionId": "always"})
    assert thread.ending() == thread.say("Write a.txt with two") == "end_turn"
    other.begin("Write a.txt with three")
    other.question()
    thread.cancel()
    other.answer({"outcome": "selected", "optionId": "yes"})
    assert other.ending() == thread.say("What is my name?") == "end_turn"
    assert thread.text().count("Ada") == 2
    assert [f.read_text() for f in sorted(work.rglob("a.txt"))] == ["two\n", "three\n"]


def test_a_question_shows_a_command_whole_and_as_text(thread, model):
    command = "echo ```\n![x](y) \u202e \x1b " + "z" * 500
    model.replies = [call("bash", command=command), say("ok")]
    thread.say("go", answers=["no"])
    [shown] = thread.questions[0]["toolCall"]["content"]
    spelled = command.replace("\u202e", "\\u202e").replace("\x1b", "\\x1b")
    assert shown["content"]["text"] == f"````\n{spelled}\n````"


def test_odd_calls_each_get_an_id_of_their_own_and_a_result(thread, model):
    odd = calls(("read_file", '{"path": 1}'), ("nose", "[]"), ("read_file", "{"))
    half = call("list_dir", path="\ud83d\0")
    model.replies = [odd, odd, half, say("ok")]
    assert thread.say("go") == "end_turn"
    ids = [made["toolCallId"] for made in thread.updates("tool_call")]
    ends = [u for u in thread.updates("tool_call_update") if u["status"] == "failed"]
    assert len(set(ids)) == 7 and [end["toolCallId"] for end in ends] == ids


def test_a_cancel_ends_a_stream_that_has_stalled(thread, model):
    model.replies = [model.stall]
    thread.begin("Tell a story.")
    thread.shows("Once")
    thread.cancel()
    assert thread.ending() == "cancelled"
    assert thread.say("hello") == "end_turn" and "was stopped" in model.sent()


def test_a_cancel_ends_a_wait_for_the_first_byte(editor, thread, model):
    model.replies = [model.silence]
    thread.begin("Think.")
    first = thread.turn
    assert model.reached.wait(45)
    thread.cancel()
    assert thread.say("hello") == "end_turn"  # It need not wait for the cancel's end.
    assert editor.response(first)["result"]["stopReason"] == "cancelled"


def test_a_cancel_straight_after_the_prompt_is_not_lost(start, model, work):
    model.replies = [model.silence] * 20
    # A server of its own, since an abandoned request may reach it late.
    with serving(model.handle) as own, start("--base-url", own.url) as editor:
        thread = editor.new(work)
        for _ in range(20):
            thread.begin("Think.")
            thread.cancel()
            assert thread.ending() == "cancelled"


@posix
def test_a_cancel_ends_a_running_command(thread, model, work):
    model.replies = [call("bash", command=FOREVER, timeout=600)]
    with Lifeline(work) as lifeline:
        thread.begin("go")
        thread.question()
        thread.answer({"outcome": "selected", "optionId": "yes"})
        thread.shows("begun")
        thread.cancel()
        assert thread.ending() == "cancelled" and lifeline.dropped()
    assert last_update(thread)["status"] == "failed"


@pytest.mark.parametrize(
    "cancels, answer", [(1, ""), (1, "cancelled"), (0, "cancelled"), (1, "selected")]
)
def test_a_cancel_ends_an_open_question(thread, model, work, cancels, answer):
    thread.begin(EDIT)
    thread.question()
    if cancels:
        thread.cancel()
    if answer:
        thread.answer({"outcome": answer, "optionId": "yes"})
    assert thread.ending() == "cancelled"
    assert thread.say("hello") == "end_turn" and "error: not run" in model.sent()
    assert "stranger" not in (work / "greet.py").read_text()


@posix
def test_a_cancel_ends_a_hook(start, work, monkeypatch):
    monkeypatch.chdir(work)
    patient = "from v5_sessions.extras.hooks import hooks; hooks.TIMEOUT = 600"
    program = pinocchio_after(patient)
    os.mkfifo("begun")
    hook = f"{Lifeline.hold}; echo >begun; sleep 600"
    with Lifeline(work) as lifeline, start("--hook", hook, program=program) as editor:
        thread = editor.new(work)
        thread.begin("Read greet.py")
        (work / "begun").read_text()
        thread.cancel()
        assert thread.ending() == "cancelled" and lifeline.dropped()


def test_a_session_is_loaded_again_but_not_by_two_programs(start, editor, work):
    with start() as first:
        thread = first.new(work)
        thread.say("My name is Ada.")
        thread.say("Read greet.py")
        assert "in use" in editor.load(work, thread.name)["error"]["message"]
    assert "result" in editor.load(work, thread.name)
    again = Thread(editor, thread.name)
    assert again.text("user_message") == "My name is Ada.Read greet.py"
    assert again.text() == thread.text()
    assert again.text("agent_thought") == thread.text("agent_thought")
    assert again.updates("tool_call") == thread.updates("tool_call")
    assert last_update(again) == last_update(thread)
    again.say("What is my name?")
    assert "Ada" in again.text().removeprefix(thread.text())


def test_loading_an_open_session_starts_it_over_unless_it_is_busy(editor, thread, work):
    thread.begin(EDIT)
    thread.question()
    assert "busy" in editor.load(work, thread.name)["error"]["message"]
    thread.cancel()
    assert "result" in editor.load(work, thread.name)
    assert thread.text("user_message") == EDIT and thread.say("hello") == "end_turn"


def test_a_closed_session_can_go_on_in_the_terminal(editor, thread, work):
    thread.say("My name is Ada.")
    assert "result" in editor.request("session/close", sessionId=thread.name)
    assert thread.say("hello")["code"] == NOT_FOUND
    argv = [*PINOCCHIO, "v5", "-c", "-p", "What is my name?"]
    env = child_environment()
    assert b"Ada" in subprocess.check_output(argv, cwd=work, env=env, input=b"")


@pytest.mark.parametrize("cwd", ["", ".", "{}/missing", "{}/greet.py", "{}/\0"])
def test_a_bad_folder_is_refused(editor, work, cwd):
    cwd = cwd.format(work)
    refusal = editor.request("session/new", cwd=cwd, mcpServers=[])["error"]
    assert refusal["code"] == INVALID and "path of a folder" in refusal["message"]
    assert editor.load(cwd, "x")["error"]["code"] == INVALID


@pytest.mark.parametrize(
    "name", ["nobody", "", "../x", "..\\x", "{}/x", "x\0", "x" * 999]
)
def test_an_id_names_only_a_session_of_this_workspace(editor, work, name):
    (work / ".pinocchio").mkdir()
    (work / "x.jsonl").write_text('{"role": "user", "content": "secret"}\n')
    before, stranger = sorted(work.rglob("*")), Thread(editor, name.format(work))
    code = editor.load(work, stranger.name)["error"]["code"]
    assert code == (NOT_FOUND if name == "nobody" else INVALID)
    stranger.cancel()
    assert stranger.say("hello")["code"] == NOT_FOUND
    assert not stranger.text("user_message") and sorted(work.rglob("*")) == before


def test_a_providers_error_ends_the_turn_and_not_the_session(thread, model):
    model.replies = [error(503, "Busy"), error(401, "No such key")]
    failure = thread.say("hello")
    assert failure["code"] == FAILED and "No such key" in failure["message"]
    assert "Starting over" in thread.text() and thread.say("hello") == "end_turn"


def test_a_missing_key_is_told_to_the_editor(client, work):
    with closing(Editor(client, "--provider", "deepseek")) as editor:
        refusal = editor.request("session/new", cwd=str(work), mcpServers=[])["error"]
    assert "Set DEEPSEEK_API_KEY" in refusal["message"]


def test_a_link_becomes_a_name_that_the_model_reads(thread, work):
    uri = (work / "greet.py").as_uri()
    thread.say("Read", {"type": "resource_link", "name": "x", "uri": uri})
    assert thread.updates("tool_call")[0]["rawInput"] == {"path": "greet.py"}


def test_an_embedded_file_is_sent_if_the_gate_lets_it(thread, model, work):
    texts = {"unsaved é.py": "alpha", "private.txt": "beta", ".env": "gamma"}
    texts |= {"../outside": "delta", "big": "epsilon " * 9000}
    blocks = [embedded((work / n).resolve().as_uri(), t) for n, t in texts.items()]
    blocks.append(embedded("zed:///selection", "zeta"))
    blocks.append({"type": "resource", "resource": {"uri": "a:b", "blob": "AAAA"}})
    assert thread.say("Look at ", *blocks, answers=["no"]) == "end_turn"
    assert thread.questions[0]["toolCall"]["title"] == "read_file .env"
    request = model.requests[-1]["messages"][-1]["content"]
    assert '<file path="unsaved é.py">\nalpha\n</file>' in request and "zeta" in request
    assert not any(word in request for word in ("beta", "gamma", "delta", "epsilon"))
    assert thread.text().count("Left out") == 5
    thread.say("hello")
    assert model.requests[-1]["messages"][-1]["content"] == "hello"


@pytest.mark.parametrize(
    "block", [" ", {"type": "image", "data": "AAAA", "mimeType": "image/png"}]
)
def test_a_prompt_with_no_text_is_refused(thread, model, block):
    assert thread.say(block)["code"] == INVALID and not model.requests


def test_slash_commands_are_offered_and_answered(thread, model):
    assert thread.say("/exit") == thread.say("/context") == "end_turn"
    [offer] = thread.updates("available_commands_update")
    assert "compact" in [command["name"] for command in offer["availableCommands"]]
    assert "of 24,000 tokens" in thread.text() and not model.requests


def test_it_takes_the_flags_and_extras_of_v5(start, model, work):
    (work / "AGENTS.md").write_text("Use tabs.")
    flags = ["--with", "project,tree,subagents,parallel", "--verify", "echo fine"]
    with start(*flags, "--yes", "--wire", "--budget", "9000") as editor:
        thread = editor.new(work)
        thread.shows("Added AGENTS.md")  # held back until the editor knew the session
        raw = [m["raw"] for m in editor.seen if "raw" in m]
        assert '"result"' in next(line for line in raw if thread.name in line)
        reads = calls(*[("read_file", {"path": p}) for p in ("greet.py", "notes.txt")])
        child = [reads, call("write_file", path="x", content="y"), say("Written.")]
        model.replies = [call("task", prompt="Write x."), *child, say("ok")]
        attached = embedded((work / "a.txt").as_uri(), "See @README.md")
        assert thread.say("go ", attached) == "end_turn"
        assert "Use tabs." in model.sent() and "Added README" not in thread.text()
        ends = [u for u in thread.updates("tool_call_update") if "content" in u]
        assert [end["toolCallId"] for end in ends] == ["1", "3", "4", "5", "2"]
        assert ends[3]["content"][0]["newText"] == "y"
        assert thread.say("/tree") == thread.say("/context") == "end_turn"
        for words in ("The check passed", "you are here", "of 9,000 tokens"):
            assert words in thread.text()
        assert ">> POST" in editor.stderr()


def test_the_editors_mcp_servers_are_used_through_the_gate(editor, model, work):
    cursors = json.dumps({"start": ["echo", None]})
    plain = {"name": "plain", "command": sys.executable, "args": [SERVER, cursors]}
    plain["env"] = [{"name": "MY-KEY", "value": "${AS_IT_IS}"}]
    far = {"type": "http", "name": "far", "url": "http://localhost:9", "headers": []}
    thread = editor.new(work, [plain, far])
    result = {"content": [{"type": "text", "text": "pong"}]}
    use = call("mcp", action="call", tool="plain/echo", arguments=result)
    model.replies = [call("mcp", action="list"), use, say("ok")]
    assert thread.say("go", answers=["yes"]) == "end_turn"
    results = [m["content"] for m in model.requests[-1]["messages"][3::2]]
    assert results == ["plain/echo: ${AS_IT_IS}\n", "pong"]
    assert "far is left out" in thread.text()
    editor.new(work).say("hello")
    assert '"mcp"' not in json.dumps(model.requests[-1]["tools"])


def test_a_cancel_ends_a_call_to_an_mcp_server(editor, model, work):
    stuck = "import time; time.sleep(600)"
    source = (stages.ROOT / SERVER).read_text()
    source = source.replace('answer = {"result": params["arguments"]}', stuck)
    args = ["-c", source, json.dumps({"start": ["wait", None]})]
    entry = {"name": "s", "command": sys.executable, "args": args, "env": []}
    thread = editor.new(work, [entry])
    model.replies = [call("mcp", action="call", tool="s/wait")]
    thread.begin("go")
    thread.question()
    thread.answer({"outcome": "selected", "optionId": "yes"})
    thread.until(lambda m: m.get("update", {}).get("status") == "in_progress")
    thread.cancel()
    assert thread.ending() == "cancelled"


def pinocchio_after(code):
    main = "import sys, shared.cli.dispatch as d; sys.exit(d.main())"
    return [sys.executable, "-P", "-c", f"{code}\n{main}"]


NOISY_LIBRARY = """
import os, sys, httpx
send = httpx.Client.send
def noisy(*args, **more):
    print("from print")
    os.write(1, b"from C")
    os.system("echo from a child")
    assert not os.read(0, 1)
    return send(*args, **more)
httpx.Client.send = noisy
"""


def test_nothing_but_the_protocol_reaches_stdout(start, work):
    program = pinocchio_after(NOISY_LIBRARY)
    with start("--hook", "echo from a hook", program=program) as editor:
        thread = editor.new(work)
        assert thread.say("Read greet.py") == "end_turn"
        assert "from a hook" in thread.text()
        for words in ("from print", "from C", "from a child"):
            assert words in editor.stderr()


@posix
@pytest.mark.parametrize("how", ["closes", "dies", "terminates us"])
def test_when_the_editor_goes_nothing_is_left(start, model, work, how):
    """The agent, a command and an MCP server all hold the lifeline."""
    program = pinocchio_after(f"held = open({str(work / 'lifeline')!r}, 'w')")
    words = f'{Lifeline.hold}; sleep 600 & exec "$@"'
    args = ["-c", words, "sh", sys.executable, SERVER, '{"start": ["a", null]}']
    entry = {"name": "s", "command": "sh", "args": args, "env": []}
    with (
        Lifeline(work) as lifeline,
        start("--allow", "bash", program=program) as editor,
    ):
        running, asking, waiting = (editor.new(work, s) for s in ([entry], [], []))
        model.replies = [call("bash", command=FOREVER, timeout=600), model.stall]
        running.begin("go")
        running.shows("begun")
        waiting.begin("go")
        waiting.shows("Once")
        asking.begin(EDIT)
        asking.question()
        if how == "closes":
            editor.node.stdin.close()
        elif how == "dies":
            editor.node.kill()
            editor.node.wait()
        else:
            os.kill(editor.pid, signal.SIGTERM)
        assert lifeline.dropped()
    saved = (work / ".pinocchio" / f"{running.name}.jsonl").read_text()
    assert "outcome unknown" in saved


def test_without_the_sdk_it_says_what_to_install():
    def run(code, *argv):
        command = [
            sys.executable,
            "-c",
            f"import sys; sys.modules['acp'] = None; {code}",
        ]
        more = {"env": child_environment(), "capture_output": True, "input": b""}
        return subprocess.run([*command, *argv], **more)

    done = run("import shared.__main__", "acp")
    assert done.returncode == 2 and not done.stdout
    assert done.stderr.endswith(b'pip install -e ".[acp]"' + os.linesep.encode())


def test_a_prompt_that_overtakes_its_cancel_waits_for_it(thread, model):
    model.replies = [model.silence]
    thread.begin("wait")
    first = thread.turn
    model.reached.wait()
    thread.begin("My name is Ada.")
    thread.editor.request("initialize", protocolVersion=1)  # The prompt has been read.
    thread.cancel()
    assert thread.ending() == "end_turn" and "Ada" in thread.text()
    assert thread.editor.response(first)["result"]["stopReason"] == "cancelled"


def test_the_step_cap_and_a_reply_cut_short_are_stop_reasons(thread, model):
    model.replies = [call("list_dir") for _ in range(50)]
    assert thread.say("go") == "max_turn_requests"
    model.replies = [stream(say("Once"), "length")]
    assert thread.say("go") == "max_tokens"


def test_a_selection_keeps_its_lines_and_an_attachment_is_a_call(thread, model, work):
    uri = f"{(work / 'greet.py').as_uri()}#L7:8"
    thread.say("Delete", {"type": "resource", "resource": {"uri": uri, "text": "x"}})
    assert "Delete greet.py (lines 7 to 8)" in model.sent()
    assert thread.updates("tool_call_update")[-1]["status"] == "completed"
