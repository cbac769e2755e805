"""The agent. A model remembers nothing from one request to the next, so we keep
a list of messages and send it again each time. That list is the only memory."""

from dataclasses import dataclass, field

from shared.errors import Failure, error_result
from shared.launch import launch
from shared.llm import Message, ToolCall, system, tool_result, user
from shared.llm.client import Model
from shared.llm.endpoint import connect
from shared.options import Options
from shared.ui import UI, open_ui

if __name__ == "__main__":
    launch(__file__)  # reads the command line, then calls main(build(options))

from .files import FILE_TOOLS
from .permissions import Gate
from .prompt import system_prompt
from .shell import Shell
from .tools import Toolbox, paired


@dataclass
class Agent:
    model: Model
    ui: UI
    prompt: str
    tools: Toolbox
    max_steps: int
    shell: Shell
    gate: Gate
    messages: list[Message] = field(default_factory=list)

    def turn(self, text: str) -> None:
        self.gate.check_rules(self.tools.tools)
        self.tools.seen.clear()
        self.remember(user(text))
        with self.ui.if_stopped(self.remember):  # After Ctrl-C, it adds a note.
            for _ in range(self.max_steps):
                reply = self.ask()
                self.remember(reply)
                if not reply.get("tool_calls"):
                    return
                self.run_all(reply["tool_calls"])
        raise Failure(f"Stopped at --max-steps {self.max_steps}. Say 'go on' for more.")

    def ask(self) -> Message:
        messages = [system(self.prompt), *paired(self.messages)]
        return self.model.complete(messages, self.ui, self.tools.schemas())

    def run_all(self, calls: list[ToolCall]) -> None:
        self.gate.said_no = False
        self.tools.just_read.clear()
        for call in calls:
            self.ui.show_call(call)
            text = self.tools.for_model(call, self.run(call))
            self.ui.show_result(call, text)
            self.remember(tool_result(call["id"], text))

    def run(self, call: ToolCall) -> str:
        try:
            request = self.tools.check(call)
            self.gate.before_plan(request)
            action = request.tool.plan(**request.arguments)
            self.gate.before_run(request, action)
            self.ui.show_change(action.preview)
            return action.run()
        except Exception as error:  # The model may be able to fix it, so tell it.
            return error_result(error, self.tools.workspace)

    def remember(self, message: Message) -> None:
        self.messages.append(message)


def build(options: Options) -> Agent:
    model, ui = connect(options), open_ui(options)
    prompt, tools = system_prompt(options), Toolbox(options.workspace, [*FILE_TOOLS])
    shell, gate = Shell(options.workspace, ui), Gate(options, ui)
    tools.tools.append(shell.tool())
    return Agent(model, ui, prompt, tools, options.max_steps, shell, gate)


def main(agent: Agent) -> None:
    ui = agent.ui
    ui.commands["/messages"] = lambda _: ui.show_messages(agent.messages)
    ui.commands["/tools"] = lambda _: ui.show_tools(agent.tools.schemas())
    for line in ui.lines():
        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.
            agent.turn(line)
