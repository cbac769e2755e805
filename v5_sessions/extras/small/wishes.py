"""Which words of a file the user has asked to be rid of. To name a function is not to
ask for that: "Do not touch perimeter" names one too. In doubt, nothing may go."""

import re

REMOVE = r"remove|delete|drop|erase|take out|get rid of"
REPLACE = r"replace|rename|change|swap"
NOT = re.compile(r"\b(not|never|no|without|cannot|dont|avoid)\b|n['\u2019]t\b")
# Words that may stand among the names, as in "the unused functions f and g".
FILLERS = {"the", "a", "an", "both", "all", "old", "unused", "called", "named"}
FILLERS |= {"function", "method", "class", "line", "import", "setting", "variable"}
# Words that end the list of names. "Remove x from f" does not ask to remove f.
ENDS = {"from", "in", "inside", "of", "at", "on", "to", "with", "for", "but", "except"}
ENDS |= {"as", "because", "since", "that", "which", "then", "too", "please", "not"}


def named_after(verbs: str, request: str, lost: set[str]) -> set[str]:
    """The words of `lost` that are the object of one of the verbs."""
    named: set[str] = set()
    for sentence in re.split(r"[.;!?](?:\s|$)|\n", request.lower()):
        for verb in re.finditer(rf"\b({verbs})\b", sentence):
            if not NOT.search(sentence[: verb.start()]):
                named |= first_names(sentence[verb.end() :], lost)
    return named


def first_names(text: str, lost: set[str]) -> set[str]:
    """The list of names that the text begins with."""
    names: set[str] = set()
    item: set[str] = set()
    for word in re.findall(r"\w+|,", text):
        if word in ENDS:
            break
        if word in (",", "and"):
            names, item = names | item, set()
        elif word in lost:
            item.add(word)
        elif not {word, word.removesuffix("s")} & FILLERS:
            return names  # "The area comment" is a comment, and is not `area`.
    return names | item
