"""A test bench: a real agent on one side of respx, and a strict model on the other.

It uses only `build(options)` and `main(agent)`, so it can judge anyone's folder.
"""

import contextlib
import io
import itertools
import json
import os
import re
import select
import signal
import sys
from types import SimpleNamespace
from unittest.mock import patch

import httpx
import pytest

from shared.cli import stages
from shared.commands import process
from shared.errors import Failure
from shared.mock import strict, wire
from shared.mock.engine import Mock, error
from shared.options import Options

EVENT = re.compile(r'\{"type": "\w+".*\}\n')
IDS = itertools.count(1)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs Linux or macOS")
IN_BROWSER = sys.platform == "emscripten"
NO_SHELL = IN_BROWSER or bool(process.why_no_shell())  # as `pinocchio doctor` finds
shell = pytest.mark.skipif(NO_SHELL, reason="needs a shell")
system = pytest.mark.skipif(IN_BROWSER, reason="needs an operating system")
# The first lines for an agent that is started very often. They spare it the loading of
# httpx's command line and of the certificates, neither of which it uses.
QUICK_START = """\
import ssl, sys
sys.modules["httpx._main"] = None
ssl.create_default_context = lambda **_: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""


def hear_ctrl_c():
    """For a child's preexec_fn. A run in the background would have it ignore SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def say(text):
    return {"role": "assistant", "content": text}


def calls(*pairs):
    made = []
    for name, arguments in pairs:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        function = {"name": name, "arguments": text}
        made.append({"id": f"c{next(IDS)}", "type": "function", "function": function})
    return {**say(""), "tool_calls": made}


def call(name, /, **arguments):
    return calls((name, arguments))


def is_error(result):
    return result.lower().startswith("error")


def stream(message, finish=""):
    return httpx.Response(200, content=b"".join(wire.streamed(message, None, finish)))


def ctrl_c(*_):
    raise KeyboardInterrupt


def broken_off(text):
    """A reply during which the user presses Ctrl-C, just after `text` is shown."""

    def pieces():
        yield from wire.streamed(say(text))[:-2]
        raise KeyboardInterrupt

    return httpx.Response(200, content=pieces())


def why_not_messages(items, name):
    """The commonest slips, which would otherwise fail far from their cause."""
    if not isinstance(items, list | tuple):
        return f"{name} should be a list of messages. It is {items!r:.50}."
    for number, item in enumerate(items, 1):
        place = f"Item {number} of {name}"
        if item is None:
            return f"{place} is None. Does ask() return the reply?"
        if not isinstance(item, dict):
            return (
                f"{place} is a {type(item).__name__}: {item!r:.50}\n"
                "Each item must be one message: a dict, such as user(text), "
                "system(text) or the reply that model.complete returns."
            )
        if item.get("role") == "tool" and item.get("content") in (None, "None"):
            return "A tool's result is None. Does run() return the text?"
        if "role" in item and not isinstance(item.get("content"), str):
            return f"{place} should have text as its content. It is {item!r:.70}."
    return ""


def advice_on(slip, agent):
    """What probably lies behind an exception. Its line is shown in any case."""
    if slip.args == ("role",):
        return (
            'A compaction entry has no "role". Send only the view, and allow for '
            "entries wherever you look at the history."
        )
    for name, command in (agent.ui.commands if agent else {}).items():
        if not callable(command):
            return f"ui.commands[{name!r}] should be a function, to be called later."
    return why_not_messages(getattr(agent, "messages", []), "self.messages")


class Found(list):
    """If a check asks for an item that is not there, this says what is missing."""

    def __init__(self, items, missing):
        super().__init__(items)
        self.missing = missing

    def __getitem__(self, index):
        if isinstance(index, int) and not -len(self) <= index < len(self):
            pytest.fail(self.missing)
        return super().__getitem__(index)


class Lifeline(contextlib.AbstractContextManager):
    """A FIFO that a shell and all its children hold open for as long as they live."""

    hold = "exec 3>lifeline; echo >&3"

    def __init__(self, folder):
        os.mkfifo(folder / "lifeline")
        self.end = os.open(folder / "lifeline", os.O_RDONLY | os.O_NONBLOCK)

    def dropped(self):
        while select.select([self.end], [], [], 10)[0]:
            if not os.read(self.end, 100):
                return True
        return False

    def __exit__(self, *_):
        os.close(self.end)


class Keyboard:
    """Stands in for stdin. A line may be a function, called when it is read."""

    def __init__(self, lines):
        self.lines, self.buffer = list(lines), self

    def isatty(self):
        return False

    def read(self, _):
        return b""

    def readline(self, limit=None):
        if limit is None:
            pytest.fail("Get the user's lines from ui.lines(), not from input().")
        if not self.lines:
            return b""
        line = self.lines.pop(0)
        return (line() if callable(line) else line).encode() + b"\n"


class Bench:
    URL = "http://127.0.0.1:9/v1"

    def __init__(self, folder, root):
        self.folder, self.root = folder, root
        self.dir = root / "project"
        stages.copy_sample(self.dir)
        self.replies = []  # used up in order; after them, the mock answers
        self.summary = None  # the reply to a request for a summary; None: the mock's
        self.window = 128_000
        self.requests, self.summaries, self.events = [], [], []
        self.last_request, self.printed, self.prompt = None, "", ""
        self.handed = []  # the last list given to the client, before it tidied it
        self.overflows = 0
        self.refused = ""  # a check's advice, in case the server refuses a request
        self.given = ""  # for the learner: the input of a function called directly

    def talk(self, *lines, replies=(), adapt=None, **options):
        """Start the agent, type the lines, and let it come to the end of input."""
        self.replies = list(replies)
        module = stages.load(self.folder)
        options = {"provider": "deepseek", "base_url": self.URL, **options}
        own = [name for name in options.get("extras", []) if name in options]
        options["settings"] = {name: options.pop(name) for name in own}
        agent = None
        try:
            with (
                self.screen(),
                patch("sys.stdin", Keyboard(lines)),
                contextlib.ExitStack() as cleanup,
            ):
                chosen = Options(json=True, workspace=self.dir, **options)
                agent = module.build(chosen)
                self.watch(agent.model)
                if adapt:
                    adapt(agent)
                if chosen.extras:
                    extras = stages.load(self.folder, "extras")
                    agent = (
                        cleanup.enter_context(extras.installed(agent, chosen)) or agent
                    )
                self.prompt = agent.prompt
                module.main(agent)
                if why := why_not_messages(agent.messages, "self.messages"):
                    pytest.fail(why)
        except (TypeError, AttributeError, KeyError) as slip:
            if advice := advice_on(slip, agent):
                slip.add_note(advice)
            raise
        except KeyboardInterrupt:
            pytest.fail("Ctrl-C ended the whole program. It should end only the turn.")
        finally:
            if hasattr(agent, "session"):
                agent.session.close()
        return agent

    @contextlib.contextmanager
    def screen(self):
        """Sorts what is written into the agent's events, and anything else."""
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            try:
                yield
            finally:
                written = screen.getvalue()
                self.events = [json.loads(x) for x in EVENT.findall(written)]
                self.printed = EVENT.sub("", written).strip()

    def watch(self, model):
        complete = model.complete

        def watched(messages, *rest, **more):
            if why := why_not_messages(messages, "what model.complete was given"):
                pytest.fail(why)
            self.handed = list(messages)
            return complete(messages, *rest, **more)

        model.complete = watched

    def text_of(self, module, name):
        """One of the stage's own texts, so that no check depends on its wording."""
        return getattr(stages.load(self.folder, module), name, f"(no {name})")

    def refusal(self, advice="", **options):
        """Why the agent would not start."""
        try:
            self.talk("hello", **options)
        except Failure as failure:
            return str(failure)
        pytest.fail(f"The agent should have refused to start. {advice}")

    def use(self, name, /, **arguments):
        """The result of one call, with every question answered yes."""
        self.talk("go", replies=[call(name, **arguments), say("ok")], yes=True)
        assert self.results, f"The model called {name}, and was sent no result."
        return self.results[-1]

    def respond(self, request):
        body = self.last_request = json.loads(request.content)
        if len(self.requests) + len(self.summaries) + self.overflows > 200:
            pytest.fail(
                "The agent has sent 200 requests. Is a loop missing its exit, or is "
                "something that would end it never remembered?"
            )
        if strict.size_of(body) > self.window:
            self.overflows += 1
            return error(400, strict.too_long(self.window, strict.size_of(body)))
        try:
            strict.accepted(body, self.window)
        except ValueError as why:
            refusal = f"A real server would refuse this request: {why}\n{self.refused}"
            pytest.fail(refusal.strip(), False)
        is_own = "tools" in body or self.prompt in body["messages"][0]["content"]
        if stages.number_of(self.folder) >= 4 and not is_own:
            self.summaries.append(body)
            reply = self.summary
        else:
            self.requests.append(body)
            reply = self.replies.pop(0) if self.replies else None
        reply = reply() if callable(reply) else reply
        if reply is None:
            return Mock().handle(request)
        return reply if isinstance(reply, httpx.Response) else stream(reply)

    def summary_request(self, number=-1):
        """All the text of one request for a summary."""
        assert self.summaries, "The model was never asked for a summary."
        return "\n".join(m["content"] for m in self.summaries[number]["messages"])

    def shown(self, kind):
        events = [SimpleNamespace(**e) for e in self.events if e["type"] == kind]
        return Found(events, f"The user should have been shown another {kind} here.")

    @property
    def notices(self):
        return "\n".join(notice.text for notice in self.shown("notice"))

    @property
    def messages(self):
        """What the model was sent last, apart from requests for a summary."""
        assert self.requests or not self.summaries, "Send the system prompt first."
        assert self.requests, "The model was sent nothing at all."
        return self.requests[-1]["messages"]

    @property
    def sent(self):
        return json.dumps(self.messages, ensure_ascii=False)

    @property
    def results(self):
        texts = [m["content"] for m in self.messages if m["role"] == "tool"]
        return Found(texts, "A call has no result in what the model was last sent.")

    @property
    def answer(self):
        assert self.shown("done"), (
            "The end of the turn was never reported. In main, run each turn inside "
            "`with ui.turn():`."
        )
        return self.shown("done")[-1].answer
