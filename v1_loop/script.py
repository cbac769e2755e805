"""The mock model's script for this stage, and its demo. No real model is involved."""

from shared.mock.chat import Answer, Chat, Rule, Run, Say
from shared.text import count

TRY = '"My name is Ada", then "What is my name?"'


def count_messages(chat: Chat) -> Answer:
    roles = ", ".join(message["role"] for message in chat.messages)
    return f"You sent me {count(len(chat.messages), 'message')}: {roles}."


RULES = [Rule(r"how many messages.*", count_messages)]

DEMO = [
    Run(
        "It remembers what you say, and can do nothing else.",
        [
            Say("My name is Ada.", expect="Ada"),
            Say("What is my name?", expect="Your name is Ada"),
            Say("Read greet.py.", expect="I can't"),
        ],
    )
]
