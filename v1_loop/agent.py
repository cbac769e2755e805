"""The agent. A model remembers nothing from one request to the next, so we keep
a list of messages and send it again each time. That list is the only memory."""

from dataclasses import dataclass, field

from shared.launch import launch
from shared.llm import Message, system, user
from shared.llm.client import Model
from shared.llm.endpoint import connect
from shared.options import Options
from shared.ui import UI, open_ui

if __name__ == "__main__":
    launch(__file__)  # reads the command line, then calls main(build(options))


@dataclass
class Agent:
    model: Model
    ui: UI
    prompt: str = "You are Pinocchio, a coding assistant. Be brief, and never lie."
    messages: list[Message] = field(default_factory=list)

    def turn(self, text: str) -> None:
        self.remember(user(text))
        with self.ui.if_stopped(self.remember):  # After Ctrl-C, it adds a note.
            self.remember(self.ask())

    def ask(self) -> Message:
        messages = [system(self.prompt), *self.messages]
        return self.model.complete(messages, self.ui)

    def remember(self, message: Message) -> None:
        self.messages.append(message)


def build(options: Options) -> Agent:
    model, ui = connect(options), open_ui(options)
    return Agent(model, ui)


def main(agent: Agent) -> None:
    ui = agent.ui
    ui.commands["/messages"] = lambda _: ui.show_messages(agent.messages)
    for line in ui.lines():
        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.
            agent.turn(line)
