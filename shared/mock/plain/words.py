"""The parts of a request: quoted text, file names, and words that change nothing."""

import re
from collections.abc import Callable
from typing import NamedTuple

from shared.mock.chat import Answer

QUOTED = "\ue000[0-9a-f]*\ue001"  # what `masked` leaves in place of quoted text
QUOTES = (
    r"""(?<!\w)(?:"[^"]*"|'.*?'|`[^`]*`|\u201c.*?\u201d|\u2018.*?\u2019)(?!\w)|\ue000"""
)
NAME = (
    r"(?:[\w.~/\\:-]*\.[a-z]\w*|[\w.~-]*/(?:[\w.~/-]*[\w/-])?"
    r"|(?-i:Makefile|Dockerfile|LICENSE))"
)
FILE = rf"(?:{NAME}|{QUOTED})"
THE_FILE = (
    rf"(?:(?:the|my|our|that|this) )?(?:file )?(?:called |named )?({FILE})(?: file)?"
)
# "The word cat" means cat. "The greeting" describes some text, and does not give it.
LABEL = (
    r"(?:(?:the|a|an|this|every|all|any|all the) )?(?:new |exact )?"
    r"(?:(?:words?|text|string|phrase|line|contents?|name|function|variable)"
    r"(?: saying| that says)?:?"
    r"|(?:occurrence|instance|mention|use|usage|reference)s? (?:of|to)) "
)
DESCRIPTION = (
    r"(?:the|a|an|some|any|all|every|my|your|our|its|this|that|these|those) \S"
    r"|(?:it|this|that|them|(?:some|any|every|no)thing|whatever|what|how)\b"
)
HEDGE = r"\b(?:not|never|no|don'?t|without|unless|except|if|but|or|maybe|later)\b"


class Wish(NamedTuple):
    """What the user wants: a function of the chat, and its other arguments."""

    action: Callable[..., Answer]
    arguments: tuple[str, ...] = ()


def wish(action: Callable[..., Answer], *arguments: str | None) -> Wish | None:
    """None if any argument was unclear."""
    known = tuple(argument for argument in arguments if argument is not None)
    return Wish(action, known) if len(known) == len(arguments) else None


def fit(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.IGNORECASE | re.DOTALL)


def has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def masked(text: str) -> str:
    """Turn each quotation into one opaque word, so that no pattern can see inside."""

    def hide(found: re.Match[str]) -> str:
        return f"\ue000{found[0].encode(errors='surrogatepass').hex()}\ue001"

    return re.sub(QUOTES, hide, text, flags=re.DOTALL)


def literal(text: str) -> str:
    """As it was typed, less the quotes if they are around all of it."""

    def show(found: re.Match[str]) -> str:
        return bytes.fromhex(found[0][1:-1]).decode(errors="surrogatepass")

    typed = re.sub(QUOTED, show, text)
    return typed[1:-1] if re.fullmatch(QUOTED, text) and len(typed) > 1 else typed


def exact(text: str) -> str | None:
    """The text that these words spell out. None if they describe it, or hedge."""
    if found := fit(rf"{LABEL}(.+)", text):
        text = found[1]
        if has(r"^(?:of|from|that|with|about|\d+$)\b", text):
            return None
    elif has(rf"^(?:{DESCRIPTION})", text):
        return None
    if has(HEDGE, text) or (has(QUOTED, text) and has(r"^\w+ |\ue001,? \w", text)):
        return None
    return literal(text)


def is_file(word: str) -> bool:
    """In quotes, a name may hold any character, but still needs its extension."""
    is_quoted = fit(QUOTED, word) and has(r"\.[a-z]\w*$", literal(word))
    return bool(is_quoted or fit(NAME, word))


def trimmed(text: str) -> str:
    """Without the courtesies and the punctuation at its end."""
    courtesy = r"[ ,.?!]+(?:please|pls|thanks|thank you|for me|again|now)$"
    while True:
        text = re.sub(r"(?<=[^ ./?!,])[.?!,]+$| ?[?!]+$", "", text.rstrip())
        shorter = re.sub(courtesy, "", text, flags=re.IGNORECASE)
        if shorter == text:
            return text
        text = shorter


def words_of(text: str) -> list[str]:
    return [
        word for word in re.split(r"[ ,;]+|(?<=\w)[.?!:]+ +", trimmed(text)) if word
    ]


def others(words: list[str], known: str) -> list[str]:
    """The words that are not among the known ones."""
    return [word for word in words if word.lower() not in known.split()]
