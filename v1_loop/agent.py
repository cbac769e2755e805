"""The agent. A model remembers nothing from one request to the next, so we keep
a list of messages and send it again each time. That list is the only memory."""

from shared.errors import Interrupted
from shared.launch import launch
from shared.llm.endpoint import connect
from shared.llm.messages import Message, lacks_answer, note, system, user
from shared.options import Options
from shared.ui import open_ui

# If you run this file, `launch` reads the command line and calls main(build(options)),
# and it stands above any `from .` import because Python refuses those in a lone script.
if __name__ == "__main__":
    launch(__file__)


class Agent:
    def __init__(self, options: Options) -> None:
        self.model, self.ui = connect(options), open_ui(options)
        self.prompt = "You are Pinocchio, a coding assistant. Be brief, and never lie."
        self.messages: list[Message] = []

    def turn(self, text: str) -> None:
        if lacks_answer(self.messages):  # The model would take it up again.
            self.remember(note("that turn was stopped. Do not resume it unless asked."))
        self.remember(user(text))
        self.remember(self.ask())

    def ask(self) -> Message:
        messages = [system(self.prompt), *self.messages]
        try:
            return self.model.complete(messages, self.ui)
        except Interrupted as stop:  # Ctrl-C. Keep the part that the user has read.
            self.remember(stop.reply)
            raise

    def remember(self, message: Message) -> None:
        self.messages.append(message)


def build(options: Options) -> Agent:
    return Agent(options)


def main(agent: Agent) -> None:
    ui = agent.ui
    ui.commands["/messages"] = lambda _: ui.show_messages(agent.messages)
    for line in ui.lines():
        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.
            agent.turn(line)
