"""The mcp extra, against the published time server and a badly behaved one of ours."""

import json
import os
import signal
import subprocess
import sys
from itertools import product

import pytest

from harness import Lifeline, calls, hear_ctrl_c, say
from shared.cli import dispatch, stages
from shared.errors import UsageError
from v5_sessions.extras.mcp.config import launch_of

TIME = {"command": sys.executable, "args": ["-m", "mcp_server_time"]}
ODD_PATH = str(stages.ROOT / "tests/fixtures/odd_server.py")
ODD = {"command": sys.executable, "args": [ODD_PATH]}
NOON = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}


def config(bench, **servers):
    path = bench.root / "servers.json"
    path.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8-sig")
    return path


def use(bench, servers, *work, answers=(), **options):
    replies = [calls(*(("mcp", arguments) for arguments in work)), say("ok")]
    file = config(bench, **servers)
    bench.talk("go", *answers, replies=replies, extras=["mcp"], mcp=file, **options)
    return bench.results


def run(tool, **arguments):
    return {"action": "call", "tool": tool, "arguments": arguments}


def test_a_real_servers_tool_is_listed_described_approved_and_called(bench):
    name = "time/convert_time"
    work = [{"action": "list"}, {"action": "describe", "tool": name}, run(name, **NOON)]
    listing, schema, result = use(bench, {"time": TIME}, *work, answers=["y"])
    assert name in listing and "target_timezone" in schema and "21:00" in result
    assert "target_timezone" not in str(bench.requests[0])
    [question] = bench.shown("question")
    assert name in question.preview and "Asia/Tokyo" in question.preview


def test_rules_name_a_server_and_a_tool(bench):
    work = [run("odd/echo", a="(x)"), run("odd/die"), run("odd/nope"), run("odd/fail")]
    rules = {"allow": ["mcp:odd/e*"], "deny": ["mcp:odd/die", "mcp:dead/x"]}
    allowed, denied, unknown, asked = use(
        bench, {"odd": ODD, "dead": {}}, *work, **rules
    )
    assert allowed == '{"a": "(x)"}' and "denied" in denied
    assert "not approve" in asked and "no tool" in unknown
    assert "denied" in use(bench, {"odd": ODD}, run("odd/die"), deny=["mcp:die"])[0]
    for typo in ["mcp:odd", "mcp:odd/dye"]:
        with pytest.raises(UsageError, match="SERVER/TOOL"):
            use(bench, {"odd": ODD}, deny=[typo])


def test_a_list_can_be_of_one_server_and_can_start_further_on(bench):
    lists = [{"action": "list", "tool": name, "offset": 4} for name in ("a", "A")]
    rest, wrong = use(bench, {"a": ODD, "ab": ODD}, *lists)
    assert rest == "a/hang: \n" and "Use: a, ab" in wrong


def test_an_entry_is_read_as_people_write_it(monkeypatch):
    monkeypatch.setenv("TOKEN", "t")
    entry = {"command": "x", "env": {"A": "${TOKEN}", "PORT": 80}, "cwd": "~"}
    assert launch_of(entry)["env"] == {"A": "t", "PORT": "80"}
    assert launch_of(entry)["cwd"] == os.path.expanduser("~")
    for wrong, cure in [({"args": "a b"}, "like"), ({"args": ["${NO}"]}, "set NO")]:
        with pytest.raises(ValueError, match=cure):
            launch_of(entry | wrong)


def test_every_page_is_listed_and_each_failure_costs_only_its_own(bench, monkeypatch):
    monkeypatch.setattr("v5_sessions.extras.mcp.servers.CALL_TIMEOUT", 1)
    servers = {
        "missing": {"command": "no-such-program"},
        "web": {"url": "http://127.0.0.1:9"},
        "_comment": "mine",
        "endless": {**ODD, "args": [ODD_PATH, "endless"]},
        "a": ODD,
        "b": ODD,
    }
    work = ["a/fail", "a/hang", "a/die", "a/echo", "b/echo"]
    listing, *results = use(
        bench, servers, {"action": "list"}, *map(run, work), yes=True
    )
    assert len(listing.splitlines()) == 8 and bench.notices.count("left out") == 4
    assert [text.startswith("error:") for text in results] == [1, 1, 1, 1, 0]
    assert "last words" in bench.notices and "last words" not in bench.sent


SIGNALS = [signal.SIGTERM, signal.SIGINT, signal.SIGKILL]
ENDINGS = [("running", None), *product(["starting", "running"], SIGNALS)]


@pytest.mark.parametrize("when, end", ENDINGS)
def test_no_child_is_left_behind(bench, when, end):
    server = '"$0" "$1"' if when == "running" else "cat >/dev/null"
    script = f"{Lifeline.hold}; sleep 60 & echo >started; {server}"
    script += "; sleep 60" if end == signal.SIGKILL else ""  # deaf to the end of input
    odd = {"command": "sh", "args": ["-c", script, sys.executable, ODD_PATH]}
    argv = [
        sys.executable,
        "-m",
        "shared",
        "v5",
        "--json",
        "--mcp",
        config(bench, first=ODD, second=odd),
    ]
    pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    with Lifeline(bench.dir) as lifeline:
        os.mkfifo(bench.dir / "started")
        with subprocess.Popen(
            argv, cwd=bench.dir, preexec_fn=hear_ctrl_c, **pipes
        ) as agent:
            (bench.dir / "started").read_bytes()
            while when == "running" and b'"ready"' not in agent.stdout.readline():
                pass
            if end:
                agent.send_signal(end)
            assert agent.communicate(timeout=20)[1] == b""
        assert lifeline.dropped()


@pytest.mark.parametrize("text", ["", "[]", '{"servers": {}}', '{"mcpServers": []}'])
def test_a_wrong_file_gets_an_example(tmp_path, monkeypatch, capsys, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "f.json").write_text(text)
    assert dispatch.main(["v5", "--mcp", "f.json"]) == 2
    assert "Write it like" in capsys.readouterr().err
