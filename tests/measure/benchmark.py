"""Measures v5 against an instant model.

Run `python -m measure.benchmark` in tests/ (POSIX).
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from harness import call, say, stream
from shared.course.serve.recorder import Recorder
from shared.course.serve.relay import Relay
from shared.llm import tool_result, user
from shared.llm.endpoint import connect
from shared.mock import wire
from shared.mock.server import serving
from shared.options import Options

# The least that can be called an agent: no checks, no gate, no session, no screen.
BARE = """
import json, sys, httpx
history, http = [{"role": "user", "content": "go"}], httpx.Client()
while True:
    text = http.post(sys.argv[1] + "/chat/completions", json={"messages": history}).text
    events = [json.loads(e[6:]) for e in text.split("\\n\\n")[:-2]]
    parts = [p for e in events for p in e["choices"][0]["delta"].get("tool_calls", [])]
    if not parts:
        break
    arguments = "".join(part["function"]["arguments"] for part in parts)
    parts[0]["function"]["arguments"] = arguments
    history.append({"role": "assistant", "tool_calls": parts[:1]})
    content = open(json.loads(arguments)["path"]).read()
    history.append({"role": "tool", "tool_call_id": parts[0]["id"], "content": content})
"""
# A child's peak memory starts at its parent's, so a small parent stands between.
TIMER = """
import os, subprocess, sys, time
began = time.perf_counter()
null = subprocess.DEVNULL
child = subprocess.Popen(sys.argv[1:], stdout=null, stderr=null)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss)
sys.exit(bool(status))
"""


class Rig:
    def __init__(self, folder):
        self.folder, self.replies, self.url = folder, [], ""
        (folder / "page.txt").write_text(("x" * 79 + "\n") * 51 + "x" * 16)  # 4 KB

    def respond(self, request):
        if b"<transcript>" in request.content[:200]:
            return stream(say("Many pages were read."))
        return self.replies.pop()

    def measure(self, argv, reads=0, script=(), typed=""):
        """Seconds and MiB of one process, from its start to its exit."""
        self.replies = [stream(reply) for reply in reversed(script or [say("done")])]
        self.replies += [
            stream(call("read_file", path="page.txt")) for _ in range(reads)
        ]
        timer = [sys.executable, "-c", TIMER, *argv]
        # With typed input there is a screen, and rich is told that it is a terminal.
        env = os.environ | ({"FORCE_COLOR": "1", "TERM": "xterm"} if typed else {})
        seconds, peak = subprocess.check_output(
            timer, cwd=self.folder, env=env, input=typed.encode()
        ).split()
        assert not self.replies, "The agent stopped before its work was done."
        return float(seconds), int(peak) / (
            2**20 if sys.platform == "darwin" else 2**10
        )

    def v5(self, *flags, prompt=("-p", "go")):
        command = os.path.join(os.path.dirname(sys.executable), "pinocchio")
        model = ["--base-url", self.url, "--model", "m", "--max-steps", "2000"]
        return [command, "v5", *model, *prompt, *flags]

    def against_bare(self, reads):
        ours = self.v5("--budget", "1000000")
        bare = [sys.executable, "-c", BARE, self.url]
        pairs = [
            (self.measure(ours, reads), self.measure(bare, reads)) for _ in range(31)
        ]
        ratio = statistics.median(a[0] / b[0] for a, b in pairs)
        seconds = statistics.median(a[0] for a, _ in pairs)
        return ratio, f"{seconds:.2f} s, {max(a[1] for a, _ in pairs):.0f} MiB"

    def steps(self, reads):
        return self.measure(self.v5(), reads)[0]

    def resume(self, count):
        """With no saved summary, so that all of it must be summarised first."""
        roles = ["user", "assistant"] * (count // 2)
        lines = [json.dumps({"role": r, "content": "word " * 20}) for r in roles]
        (self.folder / "long.jsonl").write_text("\n".join(lines) + "\n")
        typed = "go\ny\n" if count > 10_000 else "go\n"  # Yes to so many summaries.
        return self.measure(self.v5("long.jsonl", prompt=()), typed=typed)[0]

    def big_diff(self, count):
        """Every other line is rewritten, and the whole diff is drawn in a question."""
        lines = [f"value_{n} = {n}\n" for n in range(count)]
        (self.folder / "big.py").write_text("".join(lines))
        lines[::2] = [line.upper() for line in lines[::2]]
        script = [call("write_file", path="big.py", content="".join(lines)), say("ok")]
        argv = self.v5("--budget", "10000000", prompt=())
        seconds = self.measure(argv, script=script, typed="go\ny\n")[0]
        assert (self.folder / "big.py").read_text() == "".join(lines)
        return seconds

    def long_reply(self, count):
        """Lines of Python in a fence, each highlighted as it arrives."""
        code = 'def f(x):\n    """Add one,\n    always."""\n    return x + 1  # so\n'
        script = [say(f"```python\n{code * (count // 4)}```")]
        return self.measure(self.v5(prompt=()), script=script, typed="go\n")[0]


def relay_delay():
    """Milliseconds added to a request of 100 kB: until its reply, or first word."""
    messages = [user("go")]
    for _ in range(24):
        asked = call("read_file", path="page.txt")
        messages += [asked, tool_result(asked["tool_calls"][0]["id"], "x" * 4000)]

    def slowly(_):
        def events():
            first, second, *rest = wire.streamed(say("one two"))
            yield first + second
            time.sleep(0.05)
            yield from rest

        return httpx.Response(200, content=events())

    def took(client, url, is_stream):
        body = {"model": "m", "messages": messages, "stream": is_stream}
        began = time.perf_counter()
        with client.stream("POST", f"{url}/chat/completions", json=body) as response:
            assert response.is_success
            lines = response.iter_lines()
            next(line for line in lines if "one" in line)
            seconds = time.perf_counter() - began
            list(lines)
        return 1000 * seconds

    found = []
    for handler, is_stream in [(lambda _: stream(say("one")), False), (slowly, True)]:
        with serving(handler) as provider, tempfile.TemporaryFile() as file:
            relay = Relay(
                connect(Options(base_url=provider.url, model="m")), print, 10**9
            )
            relay.listeners.append(Recorder(file).add)
            headers = {"Authorization": f"Bearer {relay.token}"}
            with serving(relay.handle) as ours, httpx.Client(headers=headers) as client:
                pairs = [
                    [took(client, at.url, is_stream) for at in (ours, provider)]
                    for _ in range(101)
                ]
        found.append(statistics.median(a - b for a, b in pairs))
    return found


def growth(measure, size):
    small, large = (
        statistics.median(measure(n) for _ in range(3)) for n in (size, size * 10)
    )
    return large / small, f"{small:.2f} s, then {large:.2f} s"


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or we would time the compiler
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        with serving(rig.respond) as server:
            rig.url = server.url
            rows = [
                ("One answer, to bare", 1.2, *rig.against_bare(0)),
                ("100 reads, to bare", 1.4, *rig.against_bare(100)),
                ("1,000 steps, to 100", 12, *growth(rig.steps, 100)),
                ("Resume 100,000, to 10,000", 12, *growth(rig.resume, 10_000)),
                ("Diff 100,000, to 10,000", 12, *growth(rig.big_diff, 10_000)),
                ("Highlight 1,400, to 140", 12, *growth(rig.long_reply, 140)),
            ]
    for name, target, ratio, detail in rows:
        print(f"{name:<27}{ratio:5.2f}x  (target {target})  {detail}")
    delays = relay_delay()
    print("The relay adds {:.1f} ms, and {:.1f} ms to a first word".format(*delays))
    return max(delays) > 10 or any(ratio > target for _, target, ratio, _ in rows)


if __name__ == "__main__":
    sys.exit(main())
