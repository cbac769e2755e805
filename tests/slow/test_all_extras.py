"""One conversation with every extra on."""

import json

import pytest
from test_mcp import NOON, TIME, config, run

from harness import call, calls, say
from shared.cli import extras
from shared.commands import sandbox


@pytest.mark.parametrize("sandboxed", [True, False])
def test_all_the_extras_work_together(bench, monkeypatch, sandboxed):
    """The sandbox leaves the judge nothing to do, so it also runs without that."""
    if sandboxed and (why := sandbox.why_unavailable()):
        pytest.skip(why)
    monkeypatch.chdir(bench.root)
    (bench.dir / "AGENTS.md").write_text("THE ORDERS")
    (bench.dir / ".mcp.json").write_text('{"mcpServers": {"x": {"command": "false"}}}')
    (bench.dir / "server.key").write_text("carpenter SECRET")
    bench.summary = say("READ")  # the judge's verdict
    search, head = ("search", {"pattern": "carpenter"}), {"command": "head README.md"}
    reads = [("read_file", {"path": name}) for name in ("notes.txt", "README.md")]
    replies = [calls(*reads, ("task", {"prompt": "Convert noon."}))]
    convert = ("mcp", run("time/convert_time", **NOON))
    replies += [calls(convert, search, ("bash", head)), say("21:00")]
    replies += [call("write_file", path="y", content="")]
    replies += [say("done"), call("write_file", path="x", content=""), say("fixed")]
    off = {"small"} if sandboxed else {"small", "sandbox"}  # small hides write_file
    bench.talk(
        *["Look at @greet.py", "/branch 0", "My name is Ada.", "/tree"],
        replies=replies,
        extras=[n for n in extras.names(bench.folder) if n not in off],
        verify=f"test -e x && {'! ' * sandboxed}cat server.key",
        hooks=["""cat >>calls; echo '{"allow": true}'"""],
        mcp=config(bench, time=TIME),
        allow=["write_file", "mcp"],
    )
    child, fixed = str(bench.requests[2]), str(bench.requests[6])
    assert "THE ORDERS" in child and "21:00" in child and "def greet" not in child
    assert all(x in fixed for x in ["def greet", "Notes on", "21:00", "test -e x"])
    seen = (bench.root / "calls").read_text().splitlines()
    tools = [json.loads(line)["tool"] for line in seen]
    childs = ["task", "mcp", "search", "bash"]
    assert tools == ["read_file"] * 4 + childs + ["write_file"] * 2
    assert "notes.txt:" in child and "# Greeter" in child and "SECRET" not in child
    assert ("The judge: it only reads" in bench.notices) != sandboxed
    assert "The check passed" in bench.notices and not bench.shown("question")
    assert "side by side" in bench.notices and bench.notices.count("Starting") == 1
    assert "Ada" in bench.sent and "def greet" not in bench.sent
    assert bench.shown("tree")[0].current == 3 and not bench.shown("error")
