"""The agent. A model remembers nothing from one request to the next, so we keep
a list of messages and send it again each time. That list is the only memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from shared.errors import Failure
from shared.launch import launch
from shared.llm import Message, Model, ToolCall, connect, system, tool_result, user
from shared.options import Options
from shared.ui import UI, open_ui

if __name__ == "__main__":
    launch(__file__)  # reads the command line, then calls main(build(options))

from .files import FILE_TOOLS
from .permissions import Gate
from .shell import shell_tool
from .tools import Toolbox, paired


@dataclass
class Agent:
    model: Model
    ui: UI
    tools: Toolbox
    max_steps: int
    gate: Gate
    prompt: str = "You are Pinocchio, a coding assistant. Be brief, and never lie."
    messages: list[Message] = field(default_factory=list)

    def turn(self, text: str) -> None:
        self.remember(user(text))
        for _ in range(self.max_steps):
            reply = self.ask()
            self.remember(reply)
            if not reply.get("tool_calls"):
                return
            for result in self.run_all(reply["tool_calls"]):
                self.remember(result)
        raise Failure(f"Stopped at --max-steps {self.max_steps}. Say 'go on' for more.")

    def ask(self) -> Message:
        messages = [system(self.prompt), *paired(self.messages)]
        return self.model.complete(messages, self.ui, self.tools.schemas())

    def run_all(self, calls: list[ToolCall]) -> Iterator[Message]:
        for call in calls:
            self.ui.show_call(call)
            text = self.run(call)
            self.ui.show_result(call, text)
            yield tool_result(call["id"], text)

    def run(self, call: ToolCall) -> str:
        plan = self.tools.plan(call)
        if refusal := self.gate.refusal(plan, self.ui):
            return refusal
        return plan.run()

    def remember(self, message: Message) -> None:
        self.messages.append(message)


def build(options: Options) -> Agent:
    model, ui = connect(options), open_ui(options)
    tools = Toolbox(options.workspace, [*FILE_TOOLS, shell_tool(options.workspace)])
    gate = Gate(options.workspace, options.allow, options.deny, options.yes)
    return Agent(model, ui, tools, options.max_steps, gate)


def main(agent: Agent) -> None:
    ui = agent.ui
    ui.commands["/messages"] = lambda _: ui.show_messages(agent.messages)
    ui.commands["/tools"] = lambda _: ui.show_tools(agent.tools.schemas())
    for line in ui.lines():
        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.
            agent.turn(line)
