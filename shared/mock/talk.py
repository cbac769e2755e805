"""What the mock can say with no tool: names, small talk, and what it can do."""

import re

from shared.mock.chat import Answer, Chat, Rule

NAME = r"\b(?:my name is|the user's name is|call me|(?:i am|i'm)(?= (?-i:[A-Z]))) (\w+)"
END = r"[.?!]*"
HELLO = (
    r"(?:hi|hello|hey|hiya|howdy|yo|greetings|good (?:morning|afternoon|evening|day))"
    r"(?:,? (?:there|again|pinocchio|friend|agent))?"
)
HOW_ARE_YOU = (
    r"how(?: are you|'s it going| is it going)(?: doing)?(?: today)?|what's up"
)
THANKS = (
    r"(?:(?:\w+ )?(?:great|perfect|nice|cool|awesome|work\w*|many)[,.!]? )?"
    r"(?:thanks|thank you|thx|cheers)"
    r"(?:[,.!]? (?:a lot|so much|very much|again|pinocchio|for (?:\w+ )?\w+"
    r"|that(?:'s| is| was)? \w+))*"
    r"|great|perfect|nice|cool|awesome|ok|okay|(?:good|nice) (?:job|work)"
)
ABILITIES = (
    r"help(?: me)?|(?:who|what) are you|are you (?:an? )?(?:real|ai|human|bot)[\w ]*"
    r"|(?:(?:tell|show) me )?(?:what|which|how) (?:\w+ ){0,4}"
    r"(?:can you|you can|are you|do you|can i)"
    r"(?: (?:do|help|me|with|for|have|use|ask|you|to|able|capable|of|know|support"
    r"|here|access|understand|say|actually))+"
    r"|(?:what are|list|show me) your (?:tools|(?:cap)?abilities|commands|features)"
)
WHAT_I_TAKE = [
    ("list_dir", "list the files"),
    ("read_file", "read FILE"),
    ("read_file", "search for TEXT"),
    ("write_file", "write FILE with TEXT"),
    ("write_file", "replace A with B in FILE"),
    ("bash", "delete FILE"),
    ("bash", "run COMMAND"),
    ("bash", "fix the failing test"),
]


def name_in(text: str) -> str:
    names = re.findall(NAME, text, re.IGNORECASE)
    return str(names[-1]) if names else ""


def recall_name(chat: Chat) -> Answer:
    prompts = [m["content"] for m in chat.messages if m["role"] == "system"]
    for text in reversed(prompts + chat.said):
        if name := name_in(text):
            from_summary = f"The user's name is {name}" in text
            return f"Your name is {name}{', says the summary' if from_summary else ''}."
    return "I don't know. Nothing in the messages that I was sent gives your name."


def admit(chat: Chat) -> str:
    return f"I am a script, not a real model, and I have no rule for that. {menu(chat)}"


def menu(chat: Chat) -> str:
    known = ["my name is NAME", "what is my name?"]
    known += [words for tool, words in WHAT_I_TAKE if tool in chat.tools]
    known += ['use TOOL with {"JSON": "arguments"}'] if chat.tools else []
    return (
        "I take:\n"
        + "".join(f"  {words}\n" for words in known)
        + "To use a real model, see docs/real-boy.md."
    )


RULES = [
    Rule(
        rf"(?:what(?: is|'s|s)|do you (?:know|remember)) my name{END}|who am i{END}",
        recall_name,
    ),
    Rule(rf"{NAME}[\w ]*{END}", lambda _, name: f"Nice to meet you, {name}."),
    Rule(
        rf"(?:{HELLO}|(?:{HELLO}[,.!]* )?(?:{HOW_ARE_YOU})){END}",
        lambda _: (
            'Hello! I am a script that stands in for a model. Ask "what can you do?"'
        ),
    ),
    Rule(rf"(?:{THANKS}){END}", lambda _: "Glad to help."),
    Rule(
        rf"(?:bye|goodbye|see you|quit|exit){END}",
        lambda _: "Goodbye. Type /exit to leave.",
    ),
    Rule(
        rf"(?:{HELLO}[,.!]* )?(?:{ABILITIES}){END}",
        lambda chat: f"I am a script that stands in for a model. {menu(chat)}",
    ),
]
