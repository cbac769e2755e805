"""Follows the live book's main path in a stock Firefox, by WebDriver BiDi.

FIREFOX names the browser. The default is firefox-esr, or else firefox.
"""

import json
import os
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

from shared.cli import stages

pytest_plugins = ["live_fixtures"]
ENTER, PAGE_DOWN = "\ue007", "\ue00f"
SHOWN = "main > section:not([hidden])"
LESSON = "v3_permissions/README.md"


class Firefox:
    def __init__(self, socket, url):
        self.socket, self.url = socket, url
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]
        self.in_tab("setViewport", viewport={"width": 1280, "height": 720})

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def in_tab(self, command, **params):
        return self.send(f"browsingContext.{command}", context=self.tab, **params)

    def go(self, address):
        self.in_tab("navigate", url=f"{self.url}#{address}", wait="complete")

    def wait(self, expression):
        """Its value, once that is true."""
        for _ in range(600):
            reply = self.send(
                "script.evaluate",
                expression=f"({expression}) || null",
                target={"context": self.tab},
                awaitPromise=False,
            )
            if "value" in reply.get("result", {}):
                return reply["result"]
            time.sleep(0.2)
        raise AssertionError(f"This never became true: {expression}")

    def sees(self, words):
        self.wait(f"{found('')}.innerText.includes({json.dumps(words)})")

    def click(self, selector):
        node = self.wait(found(f"{selector}:not(:disabled)"))
        self.wait(f"!{found(selector)}.scrollIntoView({{block: 'center'}})")
        origin = {"type": "element", "element": {"sharedId": node["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.act("pointer", [move, *press])

    def type(self, text):
        kinds = ("keyDown", "keyUp")
        self.act("key", [{"type": k, "value": key} for key in text for k in kinds])

    def act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.tab, actions=[source])

    def say(self, line, slot="talk"):
        self.click(f"[data-slot={slot}] [data-state=message] [data-part=line]")
        self.type(line + ENTER)

    def press(self, name):
        self.click(f"[aria-busy=false] [data-part={name}]")


def found(selector):
    return f"document.querySelector({json.dumps(f'{SHOWN} {selector}')})"


@pytest.fixture(scope="module")
def firefox(book, tmp_path_factory):
    names = [os.environ.get("FIREFOX", "firefox-esr"), "firefox"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Install Firefox, or name it in FIREFOX.")
    profile = tmp_path_factory.mktemp("firefox")
    # No name resolves, so that the browser's own errands go nowhere.
    settings = ['"network.dns.disabled", true', '"network.proxy.type", 0']
    (profile / "user.js").write_text("".join(f"user_pref({s});\n" for s in settings))
    argv = [path, "--headless", "--no-remote", "--profile", profile]
    argv += ["--remote-debugging-port", "0"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if "BiDi listening" in line)
            with connect(f"{line.split()[-1]}/session", proxy=None) as socket:
                yield Firefox(socket, book.as_uri())
        finally:
            process.terminate()


def test_a_stage_is_talked_to_and_resumes_after_a_kill(firefox):
    firefox.go(LESSON)
    firefox.say("Replace world with nobody in greet.py.")
    firefox.click("[data-state=answer] [value=y]")
    firefox.sees("Done. Edited greet.py.")
    firefox.go("v5_sessions/README.md")
    firefox.say("My name is Grace.")
    firefox.click("[data-state=message] [data-part=kill]")
    firefox.say("What is my name?")
    firefox.sees("Your name is Grace.")


def test_the_readers_agent_is_checked_talked_to_and_traced(firefox):
    firefox.go(LESSON)
    firefox.wait(found("[aria-busy=false]"))
    agent = json.dumps((stages.STAGES[2] / "minimal.py").read_text("utf-8"))
    firefox.wait(f"Boolean(ace.edit({found('.editor')}).setValue({agent}))")
    firefox.press("check")
    firefox.sees("Passed 11 of 13 steps.")
    firefox.press("talk")
    firefox.say("Read notes.txt.", "own")
    firefox.sees("Tokens in 2 requests")
    firefox.click("[data-part=trace]")
    firefox.wait(f"{found('iframe')}.contentDocument.body.innerText.includes('2 req')")


def test_a_lab_is_solved_and_survives_an_endless_loop_and_a_reload(firefox):
    editor = f"ace.edit({found('.editor')})"
    firefox.go("lab/fix-forgotten-history")
    firefox.press("check")
    firefox.sees("Expected: the model is sent the whole conversation.")
    for old, new, verdict in [
        ("self.messages[-1]", "*self.messages, all(1 for _ in iter(int, 1))", "loop?"),
        (", all(1 for _ in iter(int, 1))", " ", "Solved: all"),
    ]:
        firefox.click(".editor")
        firefox.wait(f"Boolean({editor}.find({json.dumps(old)}))")
        firefox.type(new)
        firefox.press("check")
        firefox.sees(verdict)
    firefox.in_tab("reload", wait="complete")
    firefox.wait(f"{editor}.getValue().includes('*self.messages')")
    firefox.press("check")
    firefox.sees("Solved: all")


def test_links_search_and_slides_work(firefox):
    firefox.go(LESSON)
    firefox.click("[href='#docs/still-wood.md']")
    firefox.wait(f"{found('')}.id === 'docs/still-wood.md'")
    firefox.in_tab("traverseHistory", delta=-1)
    firefox.wait(f"{found('')}.id === '{LESSON}' && scrollY > 1000")
    firefox.type("/paired")
    firefox.sees("5. Sessions")
    firefox.type(ENTER)
    firefox.go("diff/v2/v3")
    firefox.type(PAGE_DOWN)
    firefox.sees("2 of")
