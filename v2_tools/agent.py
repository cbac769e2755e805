"""The agent. A model remembers nothing from one request to the next, so we keep
a list of messages and send it again each time. That list is the only memory."""

import time

from shared.errors import Interrupted, StepCap, error_result
from shared.launch import launch
from shared.llm.endpoint import connect
from shared.llm.messages import Message, ToolCall, lacks_answer, note, system, user
from shared.options import Options
from shared.ui import open_ui

# If you run this file, `launch` reads the command line and calls main(build(options)),
# and it stands above any `from .` import because Python refuses those in a lone script.
if __name__ == "__main__":
    launch(__file__)

from .files import FILE_TOOLS, check_seen
from .prompt import PROMPT
from .results import cancelled, for_model, paired
from .tools import Toolbox


class Agent:
    def __init__(self, options: Options) -> None:
        self.model, self.ui = connect(options), open_ui(options)
        self.prompt, self.max_steps = PROMPT, options.max_steps
        self.tools = Toolbox(options.workspace, [*FILE_TOOLS])
        self.started: ToolCall | None = None  # the last call whose work began
        self.messages: list[Message] = []
        self.began = time.time()  # No read in this conversation is older.

    def turn(self, text: str) -> None:
        if lacks_answer(self.messages):  # The model would take it up again.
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
        messages = [system(self.prompt), *paired(self.messages)]
        try:
            return self.model.complete(messages, self.ui, self.tools.schemas())
        except Interrupted as stop:  # Ctrl-C. Keep the part that the user has read.
            self.remember(stop.reply)
            raise

    def run_all(self, calls: list[ToolCall]) -> None:
        for number, call in enumerate(calls):
            try:
                self.ui.show_call(call)
                result = self.run(call)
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
            action = request.tool.plan(**request.arguments)
            check_seen(request, self.messages, self.tools, self.began)
            self.ui.show_change(action.preview)
            self.started = call
            return action.run()
        except Exception as error:  # The model may be able to fix it, so tell it.
            return error_result(error, self.tools.workspace)

    def remember(self, message: Message) -> None:
        self.messages.append(message)


def build(options: Options) -> Agent:
    return Agent(options)


def main(agent: Agent) -> None:
    ui = agent.ui
    ui.commands["/messages"] = lambda _: ui.show_messages(agent.messages)
    ui.commands["/tools"] = lambda _: ui.show_tools(agent.tools.schemas())
    for line in ui.lines():
        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.
            agent.turn(line)
