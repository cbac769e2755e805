"""The agent. A model remembers nothing from one request to the next, so we keep
a list of messages and send it again each time. That list is the only memory."""

import time

from shared.errors import Interrupted, StepCap, TooLong, error_result
from shared.launch import launch
from shared.llm.endpoint import connect
from shared.llm.messages import Message, ToolCall, lacks_answer, note, system, user
from shared.options import Options
from shared.sessions.choosing import choose_file
from shared.ui import open_ui

# If you run this file, `launch` reads the command line and calls main(build(options)),
# and it stands above any `from .` import because Python refuses those in a lone script.
if __name__ == "__main__":
    launch(__file__)

from .compaction import Context
from .files import FILE_TOOLS, check_seen
from .permissions import SKIPPED, Gate, Refused
from .prompt import PROMPT
from .results import cancelled, for_model, paired
from .session import Session
from .shell import Shell
from .tools import Toolbox
from .view import Entry, measure, view


class Agent:
    def __init__(self, options: Options) -> None:
        self.model, self.ui = connect(options), open_ui(options)
        self.prompt, self.max_steps = PROMPT, options.max_steps
        self.shell = Shell(options.workspace, self.ui)
        self.tools = Toolbox(options.workspace, [*FILE_TOOLS, self.shell.tool()])
        self.gate = Gate(options, self.ui)
        self.context = Context(options.budget)
        self.session = Session(choose_file(options), self.ui)
        self.session.protect(self.gate)
        self.started: ToolCall | None = None  # the last call whose work began
        self.messages: list[Entry] = self.session.load()
        # No read in this conversation is older. A resumed one may be of any age.
        self.began = 0.0 if self.messages else time.time()

    def turn(self, text: str) -> None:
        self.gate.check_rules(self.tools.tools)
        if lacks_answer(view(self.messages)):  # The model would take it up again.
            self.remember(note("that turn was stopped. Do not resume it unless asked."))
        self.remember(user(text))
        for _ in range(self.max_steps):
            reply = self.ask()
            self.remember(reply)
            if not reply.get("tool_calls"):
                return
            self.run_all(reply["tool_calls"])
        raise StepCap(f"Stopped at --max-steps {self.max_steps}. Say 'go on' for more.")

    def ask(self) -> Message:
        while (size := self.size()) > self.context.budget:
            if not (self.context.is_worth_trying(self.messages) and self.compact()):
                self.ui.notice(f"Sending {size:,} tokens, which is over the budget.")
                break
        try:
            return self.model.complete(self.to_send(), self.ui, self.tools.schemas())
        except Interrupted as stop:  # Ctrl-C. Keep the part that the user has read.
            self.remember(stop.reply)
            raise
        except TooLong as refusal:
            self.ui.notice(str(refusal))
            if not self.compact():
                raise
        reply = self.ask()
        self.context.stay_under(size)  # Only now do we know that shrinking helped.
        return reply

    def to_send(self) -> list[Message]:
        return [system(self.prompt), *paired(view(self.messages))]

    def compact(self) -> bool:
        before = self.size()
        entry = self.context.compact(self.messages, self.model, self.ui)  # a paid call
        if entry:
            self.remember(entry)
            self.ui.show_compaction(entry["summarised"], before, self.size())
        return entry is not None

    def size(self) -> int:
        return sum(self.sizes().values())

    def sizes(self) -> dict[str, int]:
        return measure(self.to_send(), self.tools.schemas(), self.model.density)

    def run_all(self, calls: list[ToolCall]) -> None:
        said_no = False  # Later calls may count on the one that was refused.
        for number, call in enumerate(calls):
            try:
                self.ui.show_call(call)
                result = SKIPPED if said_no else self.run(call)
            except Refused as refusal:
                result, said_no = error_result(refusal, self.tools.workspace), True
            except KeyboardInterrupt as stop:
                for rest in calls[number:]:
                    self.remember(cancelled(rest, rest is self.started, stop))
                raise
            message = for_model(call, result, self.messages)
            self.ui.show_result(call, message["content"])
            self.remember(message)

    def run(self, call: ToolCall) -> str:
        try:
            request = self.tools.check(call)
            self.gate.before_plan(request)
            action = request.tool.plan(**request.arguments)
            check_seen(request, view(self.messages), self.tools, self.began)
            self.gate.before_run(request, action)
            self.ui.show_change(action.preview)
            self.started = call
            return action.run()
        except Refused:
            raise
        except Exception as error:  # The model may be able to fix it, so tell it.
            return error_result(error, self.tools.workspace, self.gate.may_list)

    def remember(self, message: Entry) -> None:
        self.session.append(message)  # First: we act only on what is on disk.
        self.messages.append(message)


def build(options: Options) -> Agent:
    return Agent(options)


def main(agent: Agent) -> None:
    ui, context = agent.ui, agent.context
    ui.commands["/messages"] = lambda _: ui.show_messages(agent.messages)
    ui.commands["/tools"] = lambda _: ui.show_tools(agent.tools.schemas())
    ui.commands["/context"] = lambda _: ui.show_context(agent.sizes(), context.budget)
    ui.commands["/compact"] = lambda _: agent.compact()
    ui.show_session(agent.session.path, agent.messages)
    for line in ui.lines():
        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.
            agent.turn(line)
