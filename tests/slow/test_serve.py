"""`pinocchio serve`, as a process, with the official client."""

import json
import os
import re
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest

from harness import Lifeline, hear_ctrl_c
from shared.cli import dispatch, stages

READ = {"type": "function", "function": {"name": "read_file", "parameters": {}}}


@pytest.fixture
def served(tmp_path):
    argv = [sys.executable, "-m", "shared", "serve", "--port", "0"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
        process.url = re.search(r"http\S+", process.stdout.readline())[0]
        yield process
        process.terminate()


def chat(served, messages, **more):
    client = openai.OpenAI(base_url=served.url, api_key="any", max_retries=0)
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    return client.chat.completions.create(model="any", messages=messages, **more)


def log_of(served):
    served.terminate()
    return served.stdout.read()


def test_it_answers_whole_or_streamed_and_logs_both_sides(served):
    whole = chat(served, "My name is Ada.").choices[0].message.content
    chunks = chat(served, "My name is Ada.", stream=True)
    pieces = [chunk.choices[0].delta.content or "" for chunk in chunks]
    assert whole == "".join(pieces) == "Nice to meet you, Ada." and len(pieces) > 3
    chat(served, "\x1b[2J[bold]")
    log = log_of(served)
    assert "> user      My name is Ada." in log and "< assistant Nice to" in log
    assert "\\x1b[2J[bold]" in log


def test_an_agent_on_the_official_client_can_use_a_tool(served):
    messages = [{"role": "user", "content": "Read a.txt."}]
    reply = chat(served, messages, tools=[READ]).choices[0].message
    with pytest.raises(openai.BadRequestError, match="must be followed by tool"):
        chat(served, [*messages, reply], tools=[READ])
    result = {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "Hi"}
    answer = chat(served, [*messages, reply, result], tools=[READ])
    assert "It begins: Hi" in answer.choices[0].message.content


def test_a_framework_may_open_with_several_system_or_developer_messages(served):
    messages = [{"role": r, "content": "Be kind."} for r in ("system", "developer")]
    messages.append({"role": "user", "content": "My name is Ada."})
    assert "Ada" in chat(served, messages).choices[0].message.content


def test_a_client_that_drops_reasoning_is_told_two_ways_that_work(served):
    messages = [{"role": "user", "content": "Read a.txt."}]
    [made] = chat(served, messages, tools=[READ]).choices[0].message.tool_calls
    asked = {"role": "assistant", "tool_calls": [made]}
    messages += [asked, {"role": "tool", "tool_call_id": made.id, "content": "Hi"}]
    with pytest.raises(openai.BadRequestError, match=r'"" will do.*"disabled"'):
        chat(served, messages, tools=[READ])
    off = {"thinking": {"type": "disabled"}}
    assert chat(served, messages, tools=[READ], extra_body=off).choices
    asked["reasoning_content"] = ""
    assert chat(served, messages, tools=[READ]).choices


def test_a_bad_request_gets_a_4xx_and_the_next_one_works(served):
    url = f"{served.url}/chat/completions"
    for body, status in [(b"{", 400), (b"[]", 400), (b" " * 5_000_000, 413)]:
        response = httpx.post(url, content=body)
        assert response.status_code == status and response.json()["error"]["message"]
    assert httpx.get(url).status_code == 405
    assert chat(served, "hi").choices
    assert re.findall(r"#\d (\d+)", log_of(served)) == [
        "400",
        "400",
        "413",
        "405",
        "200",
    ]


def test_thirty_clients_at_once_each_get_their_own_answer(served):
    def ask(number):
        chunks = chat(served, f"My name is N{number}.", stream=True)
        return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)

    with ThreadPoolExecutor(30) as pool:
        answers = list(pool.map(ask, range(30)))
    assert answers == [f"Nice to meet you, N{number}." for number in range(30)]
    assert len(re.findall(r"is (N\d+)\.\n  < assistant .* \1\.", log_of(served))) == 30


def test_a_port_in_use_is_one_line_that_says_what_to_do(served, capsys):
    assert dispatch.main(["serve", "--port", str(httpx.URL(served.url).port)]) == 2
    assert "--port N" in capsys.readouterr().err


def test_a_stream_is_chunked_as_a_providers_is(served):
    body = {
        "model": "m",
        "messages": [{"role": "user", "content": "hi"}],
        "stream": True,
    }
    response = httpx.post(f"{served.url}/chat/completions", json=body)
    assert response.headers["Transfer-Encoding"] == "chunked"


def serve(folder, *words, typed=""):
    argv = [sys.executable, "-m", "shared", "serve", *map(str, words)]
    return subprocess.run(argv, cwd=folder, input=typed, capture_output=True, text=True)


def test_a_command_gets_a_playground_and_resumes_only_a_named_session(tmp_path):
    agent = ["--", sys.executable, stages.STAGES[4] / "minimal.py"]
    first = serve(
        tmp_path, "--session=s", *agent, typed="My name is Ada.\nRead greet.py\n"
    )
    assert "10 lines" in first.stdout and (tmp_path / "playground/mine").is_dir()
    ask = "What is my name?\n"
    assert "Ada" in serve(tmp_path, "--session=s", *agent, typed=ask).stdout
    assert "Ada" not in serve(tmp_path, *agent, typed=ask).stdout
    assert serve(tmp_path, "--fault=bad-key", *agent, typed=ask).stdout.count("401")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists them")
def test_no_process_outlives_the_command(tmp_path):
    with Lifeline(tmp_path) as lifeline:
        command = f"{Lifeline.hold}; env -i setsid sleep 99 >/dev/null 2>&1 & exit 7"
        assert serve(tmp_path, "--", "bash", "-c", command).returncode == 7
        assert lifeline.dropped()


def test_a_command_that_does_not_exist_is_named(tmp_path):
    done = serve(tmp_path, "--", "no-such")
    assert done.returncode == 2 and "no program called 'no-such'" in done.stderr


def test_a_run_is_recorded_in_a_new_private_file(tmp_path):
    agent = ["--", sys.executable, stages.STAGES[1] / "minimal.py"]
    done = serve(tmp_path, "--wire", *agent, typed="Read greet.py\n")
    assert re.search(r"#2 200 .* Tokens: \d+ in \([1-9]\d* cached\)", done.stdout)
    assert "in 2 requests" in done.stderr
    assert done.stderr.endswith("pinocchio trace playground/run-1.jsonl\n")
    recording = tmp_path / "playground/run-1.jsonl"
    assert sys.platform == "win32" or recording.stat().st_mode & 0o777 == 0o600
    before = recording.read_bytes()
    assert serve(tmp_path, "--record", recording, *agent, typed="hi\n").returncode == 2
    assert recording.read_bytes() == before


def test_an_agent_that_exits_at_once_leaves_one_line_and_no_recording(tmp_path):
    done = serve(tmp_path, "--record=r", "--", sys.executable, "-c", "exit(3)")
    assert done.returncode == 3 and "status 3" in done.stderr.splitlines()[-1]
    assert not (tmp_path / "r").exists()


def test_only_flags_and_a_command_choose_a_real_model(tmp_path, monkeypatch, served):
    monkeypatch.setenv("PINOCCHIO_BASE_URL", served.url)
    monkeypatch.setenv("PINOCCHIO_MODEL", "m")
    for name in ("PINOCCHIO_API_KEY", "INNOCENT"):
        monkeypatch.setenv(name, "sk-quince-0123456789")
    monkeypatch.setenv("DB_PASSWORD", "quince")
    show = ["--", sys.executable, "-c", "import os; print(dict(os.environ))"]
    assert "the mock" in serve(tmp_path, *show).stderr
    flags = ["--base-url", served.url, "--model", "m"]
    given = serve(tmp_path, *flags, *show).stdout
    assert "'relay-" in given and "quince" not in given
    assert serve(tmp_path, *flags).returncode == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists them")
def test_ctrl_c_ends_the_agent_and_its_command_with_no_traceback(tmp_path):
    agent = [sys.executable, stages.ROOT / "docs/examples/one_file_agent.py"]
    argv = [sys.executable, "-m", "shared", "serve", "--cwd", ".", "--", *agent]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with (
        Lifeline(tmp_path) as lifeline,
        subprocess.Popen(
            argv, cwd=tmp_path, process_group=0, preexec_fn=hear_ctrl_c, **pipes
        ) as process,
    ):
        use = json.dumps({"command": f"{Lifeline.hold}; sleep 99"})
        process.stdin.write(f"Use bash with {use}\ny\n".encode())
        process.stdin.flush()
        assert select.select([lifeline.end], [], [], 30)[0]
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=30)[1]
        assert b"Stopped." in errors and b"Traceback" not in errors
        assert lifeline.dropped()
