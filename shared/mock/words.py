"""The parts of a request: quoted text, file names, and words that change nothing."""

import re

QUOTED = "\ue000[0-9a-f]*\ue001"  # what `masked` leaves in place of quoted text
QUOTES = (
    r"""(?<!\w)(?:"[^"]*"|'.*?'|`[^`]*`|\u201c.*?\u201d|\u2018.*?\u2019)(?!\w)|\ue000"""
)
FILE = rf"[\w.~/\\:-]*\.[a-z]\w*|[\w.~-]*/[\w.~/-]*|(?-i:Makefile|LICENSE)|{QUOTED}"
# "The word cat" means cat. "The greeting" describes some text, and does not give it.
LABEL = (
    r"(?:(?:the|a|an|this|every|all|any|all the) )?(?:new |exact )?"
    r"(?:(?:words?|text|string|phrase|line|contents?|name|function|variable)"
    r"(?: saying| that says)?:?"
    r"|(?:occurrence|instance|mention|use|usage|reference)s? (?:of|to)) "
)
# Words that describe a text, or put a condition on it.
VAGUE = (
    r"^(?:the|an?|some|any|all|every|my|your|its|this|that) \S|^(?:it|this|that|them)$"
    r"|(?:some|any|every|no)thing|\b(?:not|never|don'?t|unless|except|if|but|or|later)\b"
    r"|\b(?:including|line \d|in the \w+ folder)"
)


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
    is_mixed = has(QUOTED, text) and has(r"^\w+ |\ue001,? \w", text)
    return None if is_mixed or has(VAGUE, text) else literal(text)


def trimmed(text: str) -> str:
    """Without the courtesies and the punctuation at its end."""
    courtesy = r"(?i)(?:[ ,.?!]+(?:please|thanks|thank you|for me|again|now))+[.?!]*$"
    text = re.sub(courtesy, "", text.rstrip())
    return re.sub(r"(?<=[^ ./?!,])[.?!,]+$| ?[?!]+$", "", text)
