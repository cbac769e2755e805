"""Stands in for an editor, by way of the official TypeScript SDK."""

import itertools
import json
import queue
import shutil
import subprocess
import sys
import tempfile
import threading

from shared.cli import stages
from shared.course.player import child_environment

SDK = "@agentclientprotocol/sdk@2.12.1"
PINOCCHIO = [sys.executable, "-P", "-m", "shared"]


def install_client(folder):
    flags = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    npm = [shutil.which("npm") or "npm", "install", "--prefer-offline", *flags]
    subprocess.run([*npm, "--prefix", folder, SDK, "zod@4.6.7"], check=True)
    return shutil.copy(stages.ROOT / "tests/fixtures/acp_client.mjs", folder)


class Editor:
    def __init__(self, client, *flags, program=PINOCCHIO):
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.node = subprocess.Popen(
            ["node", client, *program, "acp", *flags],
            env=child_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
        )
        self.incoming, self.seen, self.ids = queue.Queue(), [], itertools.count()
        threading.Thread(target=self.listen, daemon=True).start()
        self.pid = self.until(lambda message: "pid" in message)["pid"]
        self.about = self.request("initialize", protocolVersion=1)["result"]

    def listen(self):
        with self.node.stdout as lines:
            for line in lines:
                self.incoming.put(json.loads(line))

    def until(self, fits):
        """The first message that fits, whether or not it has come yet."""
        found = next(filter(fits, self.seen), None)
        while found is None:
            try:
                self.seen.append(self.incoming.get(timeout=45))
            except queue.Empty:
                raise AssertionError(f"{self.seen[-4:]} {self.stderr()}") from None
            found = self.seen[-1] if fits(self.seen[-1]) else None
        return found

    def write(self, **message):
        self.node.stdin.write(json.dumps(message).encode() + b"\n")
        self.node.stdin.flush()

    def begin(self, method, **params):
        self.write(id=(number := next(self.ids)), method=method, params=params)
        return number

    def response(self, number):
        return self.until(lambda message: message.get("id") == number)

    def request(self, method, **params):
        return self.response(self.begin(method, **params))

    def new(self, cwd, servers=()):
        made = self.request("session/new", cwd=str(cwd), mcpServers=servers)
        assert "result" in made, made
        return Thread(self, made["result"]["sessionId"])

    def load(self, cwd, name):
        return self.request("session/load", cwd=str(cwd), sessionId=name, mcpServers=[])

    def stderr(self):
        self.log.seek(0)
        return self.log.read().decode()

    def close(self):
        """Whatever the test did, stdout held nothing that the SDK did not accept."""
        self.node.stdin.close()
        if self.node.returncode is None:
            self.until(lambda message: "exit" in message)
            self.node.wait(45)
            raw = [json.loads(each["raw"]) for each in self.seen if "raw" in each]
            assert all(message["jsonrpc"] == "2.0" for message in raw)
            sent = [each for each in raw if each.get("method") == "session/update"]
            assert len(sent) == sum("update" in message for message in self.seen)
        assert "Traceback" not in self.stderr(), self.stderr()
        self.log.close()


class Thread:
    """One session, as the editor sees it."""

    def __init__(self, editor, name):
        self.editor, self.name, self.questions = editor, name, []

    def begin(self, *blocks):
        prompt = [{"type": "text", "text": b} if type(b) is str else b for b in blocks]
        self.turn = self.editor.begin(
            "session/prompt", sessionId=self.name, prompt=prompt
        )

    def ending(self):
        response = self.editor.response(self.turn)
        return response.get("error") or response["result"]["stopReason"]

    def say(self, *blocks, answers=()):
        self.begin(*blocks)
        for answer in answers:
            self.question()
            self.answer({"outcome": "selected", "optionId": answer})
        return self.ending()

    def until(self, fits):
        return self.editor.until(lambda m: m.get("sessionId") == self.name and fits(m))

    def question(self):
        def is_new(message):
            return "toolCall" in message and not any(
                message is q for q in self.questions
            )

        self.questions.append(self.until(is_new))
        return self.questions[-1]

    def answer(self, outcome):
        params = {"sessionId": self.name, "outcome": outcome}
        self.editor.write(method="answer", params=params)

    def cancel(self):
        self.editor.write(method="session/cancel", params={"sessionId": self.name})

    def shows(self, words):
        """Wait for those words in an update's content."""
        self.until(lambda m: words in str(m.get("update", {}).get("content")))

    def updates(self, kind):
        ours = [m for m in self.editor.seen if m.get("sessionId") == self.name]
        updates = [message["update"] for message in ours if "update" in message]
        return [update for update in updates if update["sessionUpdate"] == kind]

    def text(self, kind="agent_message"):
        return "".join(u["content"]["text"] for u in self.updates(f"{kind}_chunk"))
