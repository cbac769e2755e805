"""The agent. A model remembers nothing from one request to the next, so we keep
a list of messages and send it again each time. That list is the only memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from shared.errors import Failure, TooLong
from shared.launch import launch
from shared.llm import Message, Model, ToolCall, connect, system, tool_result, user
from shared.options import Options
from shared.ui import UI, open_ui

if __name__ == "__main__":
    launch(__file__)  # reads the command line, then calls main(build(options))

from .compaction import Context, Entry, measure, view
from .files import FILE_TOOLS
from .permissions import Gate
from .session import Session, choose_file
from .shell import shell_tool
from .tools import Toolbox, paired


@dataclass
class Agent:
    model: Model
    ui: UI
    tools: Toolbox
    max_steps: int
    gate: Gate
    context: Context
    session: Session
    prompt: str = "You are Pinocchio, a coding assistant. Be brief, and never lie."
    messages: list[Entry] = field(default_factory=list)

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
        while self.context.is_due(self.messages, self.size(), self.ui):
            if not self.compact():
                break
        messages = [system(self.prompt), *paired(view(self.messages))]
        try:
            return self.model.complete(messages, self.ui, self.tools.schemas())
        except TooLong:  # The model's window is smaller than our budget.
            self.context.budget = min(self.context.budget, self.size() * 3 // 4)
            if not self.compact():
                raise
            return self.ask()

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
        return measure(self.prompt, self.tools.schemas(), self.messages)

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

    def remember(self, message: Entry) -> None:
        self.session.append(message)  # First: we act only on what is on disk.
        self.messages.append(message)


def build(options: Options) -> Agent:
    model, ui = connect(options), open_ui(options)
    tools = Toolbox(options.workspace, [*FILE_TOOLS, shell_tool(options.workspace)])
    gate = Gate(options.workspace, options.allow, options.deny, options.yes)
    context = Context(options.budget)
    session = Session(choose_file(options))
    agent = Agent(model, ui, tools, options.max_steps, gate, context, session)
    agent.messages = session.load(ui)
    return agent


def main(agent: Agent) -> None:
    ui = agent.ui
    ui.commands["/messages"] = lambda _: ui.show_messages(agent.messages)
    ui.commands["/tools"] = lambda _: ui.show_tools(agent.tools.schemas())
    ui.commands["/context"] = lambda _: ui.show_context(
        agent.sizes(), agent.context.budget
    )
    ui.commands["/compact"] = lambda _: agent.compact()
    ui.show_session(agent.session.path, agent.messages)
    for line in ui.lines():
        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.
            agent.turn(line)
