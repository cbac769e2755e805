"""Requests that change files. The name and the text must both be spelled out."""

import re
import shlex

from shared.mock import actions
from shared.mock.plain.words import (
    DESCRIPTION,
    FILE,
    LABEL,
    QUOTED,
    THE_FILE,
    Wish,
    exact,
    fit,
    has,
    is_file,
    literal,
    trimmed,
    wish,
)

PLACEHOLDER = "Written by the mock.\n"
NEW_FILE = (
    r"(?:me |us )?(?:(?:an?|the|new|empty|blank|small|simple|short|little) )*"
    r"(?:(?:python|shell|bash|text|markdown) )?(?:(?:file|script|program),? )?"
)
CALLED = r"(?:(?:and )?(?:called|named|call it|name it|save it (?:as|to|in))|in|as|at) "
PRINTS = r"(?:prints?|printing|outputs?|displays?)(?: out)?"
SAYS = r"(?:says?|saying|reads|contains?|containing|holds|holding|has|with)"
# Things to be composed, which a script cannot do: "write tests" names no file.
WORKS = (
    r"(?:code|function|class|script|program|test|doc|documentation|docstring|comment"
    r"|poem|poetry|haiku|story|joke|essay|summary|readme|example|file|folder|more)s?"
)
TO_COMPOSE = rf"^(?:an?|some|the) (?:\w+ ){{0,2}}{WORKS}\b|^something\b|^the \w+ of "
# "Prints primes" is a task. Most single words are text, and so is a greeting.
TO_PRINT = (
    r"(?!(?:fib\w*|fizzbuzz|factorial|pi|date|time|itself|(?-i:[a-z]+s))$)\w+"
    r"|(?:hello|hi|hey|good\w*),? (?!twice|forever)\w+"
)
# More has been said about where or how than one plain call would honour.
QUALIFIED = (
    r" (?:but|unless|except|including|because|wherever|(?:and|in) (?:all|every|both)) "
    r"|, (?:\w+ ){3,}(?!in )|(?<!with)(?<!to) only | (?:on|in|at) line \d"
    r"| (?:in|under) (?:the \w+ (?:folder|directory|function)|\w+/(?!\S))"
)
HELLO_WORLD = r"(?i)^an? (?:python )?hello,? world (?:program|script)"
NO_NAME = r"it|there|here|them|all|every\w+"


def create(verb: str, rest: str) -> Wish | None:
    if verb in ("write", "overwrite") and (typed := write_as_typed(verb, rest)):
        return typed
    rest = trimmed(rest)
    if verb in ("add", "need", "want") and not has(r"^an? .*\b(?:file|script) ", rest):
        return None
    rest = re.sub(HELLO_WORLD, r"a script that prints hello world", rest)
    if found := fit(rf"{NEW_FILE}(?:{CALLED})?({FILE})(?: file)?,?(?: (.+))?", rest):
        name, clause = found.groups("")
    elif found := fit(
        rf"(?=.*(?:file|script|program)){NEW_FILE}(.+?),? {CALLED}({FILE})", rest
    ):
        clause, name = found.groups()
    elif found := fit(rf"{NEW_FILE}(?:called|named) ([\w-]+)(?: (.+))?", rest):
        name, clause = found.groups("")
    else:
        return None
    if not (is_file(name) or has(r"\bfile\b", rest)) or name.endswith("/"):
        return None
    path = literal(name)
    if not clause:
        return wish(actions.touch, path)
    if verb == "make" and has(r"^(?:print|say)\b|\binstead of\b", clause):
        return None  # "Make greet.py print hi" is about a file that exists.
    return wish(actions.create, path, content(path, clause))


def write_as_typed(verb: str, rest: str) -> Wish | None:
    """`write FILE with TEXT` takes any name, and every character of the text."""
    found = fit(r"(\S+?)(?:(?::? (?:with|saying)|:) (.+)|[.?!]*)", rest)
    if not found:
        return None
    name, text = found.groups("")
    if not text:
        is_vague = fit(rf"{WORKS}|{DESCRIPTION}", name) or verb == "overwrite"
        return None if is_vague else wish(actions.create, literal(name), PLACEHOLDER)
    if has(TO_COMPOSE, text) or (fit(WORKS, name) and name.lower() != "file"):
        return None
    if quoted := fit(rf"(?:{LABEL})?({QUOTED})", trimmed(text)):
        text = quoted[1]
    text = re.sub(r"(?i)^the (?:text|words?|contents?|line):? ", "", text)
    return wish(actions.create, literal(name), literal(text) + "\n")


def content(path: str, clause: str) -> str | None:
    """A file's text, from words such as "that prints hello" or "containing hi"."""
    link = r"(?:(?:that|which|to|and have it|and make it) )?(?:just |should )?"
    found = fit(
        rf"{link}(?:({PRINTS})|({SAYS}|and (?:put|write))):? (.+?)"
        r"(?: (?:in|inside|into|to) it| inside| when (?:it is |it's )?run)?",
        clause,
    )
    if not found or has(QUALIFIED, clause) or not (text := exact(found[3])):
        return None
    is_quoted = has(QUOTED, found[3])
    is_program = path.lower().endswith((".py", ".sh"))
    if found[1] or (is_program and found[2].lower().startswith("say")):
        is_text = is_quoted or fit(TO_PRINT, text)
        return program(path, text) if is_text and is_program else None
    is_labelled = fit(rf"{LABEL}.+", found[3])
    is_task = has(rf"\b{WORKS}\b|\b(?:of|about|for|lines|numbers|random)\b", text)
    if not (is_quoted or is_labelled) and (is_task or (is_program and "(" not in text)):
        return None
    return None if has(r"^(?:an?|the) function ", found[3]) else text + "\n"


def program(path: str, text: str) -> str:
    if path.lower().endswith(".py"):
        return f"print({text!r})\n"
    return f"printf '%s\\n' {shlex.quote(text)}\n"


def store(verb: str, rest: str) -> Wish | None:
    """The text comes first, and then the file: "add milk to list.txt"."""
    end = r"(?:to|at|on) the (?:end|bottom) of"
    place = rf"({end}|to|into|in|as) (?:an? (?:new )?)?{THE_FILE}"
    line_last = r"(?i)^(a (?:new )?line) (.+?) (?:saying|that says):? (.+)"
    found = fit(rf"(.+?) {place}", re.sub(line_last, r"\1 \3 \2", trimmed(rest)))
    if not found or not is_file(found[3]):
        return None
    words, path = found[1], literal(found[3])
    # "Add logging to app.py" is a task. Bare words are text only in a text file.
    is_bare = not fit(rf"(?:{LABEL})?{QUOTED}|{LABEL}.+", words)
    is_task = has(
        rf"\b{WORKS}\b|\b(?:to|at|of|in)\b|\w\.\w", words
    ) or not path.endswith(".txt")
    if (is_bare and is_task and verb != "append") or has(r"\bfunction\b", words):
        return None
    text = exact(words)
    if verb in ("write", "save") and not fit(end, found[2]):
        return wish(actions.create, path, text and text + "\n")
    return wish(actions.append, path, text)


def change(verb: str, rest: str) -> Wish | None:
    rest = re.sub(r"(?i) everywhere\b", "", trimmed(rest))
    if has(QUALIFIED, rest):
        return None
    if verb == "replace" and (found := fit(r"(.+?) with (.+) in (\S+)", rest)):
        return replace_as_typed(*found.groups())
    if has(r" (?:to|into) (?:(?:upper|lower) ?case|tabs|spaces)\b", rest):
        return None
    file = THE_FILE.replace(f"({FILE})", f"(?P<path>{FILE})")
    says = r"(?:to |so (?:that )?it )?(?:say|print|use|greet)s?"
    shapes = [
        rf"{file} {says} (?P<new>.+) instead of (?P<old>.+)",
        rf"(?P<new>.+) instead of (?P<old>.+) in {file}",
    ]
    if verb not in ("make", "use"):
        to = r"(?:to|with|for|by|into)"
        shapes += [
            rf"(?:.+ )?from (?P<old>.+?) to (?P<new>.+) in {file}",
            rf".+ in {file} from (?P<old>.+?) to (?P<new>.+)",
        ]
    if verb not in ("make", "use", "set"):
        if verb == "substitute":  # It puts the new text first.
            shapes += [rf"(?P<new>.+?) for (?P<old>.+) in {file}"]
        shapes += [
            rf"(?:out )?(?P<old>.+?) {to} (?P<new>.+) (?:in|inside) {file}",
            rf"(?P<old>.+?) in {file} {to} (?P<new>.+)",
            rf"(?P<old>.+?) to (?P<new>.+) in (?!(?:{NO_NAME})$)(?P<path>\S+)",
        ]
    for shape in shapes:
        if found := fit(shape, rest):
            old, new = exact(found["old"]), exact(found["new"])
            return wish(actions.replace, old, new, literal(found["path"]))
    return None


def replace_as_typed(old: str, new: str, path: str) -> Wish | None:
    """`replace A with B in FILE` takes any name, and any A and B."""
    if has(TO_COMPOSE, new) or fit(NO_NAME, path):
        return None
    label = r"(?i)^(?:the (?:word|text|string)|(?:all|every) \w+ of) "
    old, new = (literal(re.sub(label, "", text)) for text in (old, new))
    return wish(actions.replace, old, new, literal(path))


def delete(verb: str, rest: str) -> Wish | None:
    rest = trimmed(rest)
    text = rf"(?:the (?:word|text) \S+|(?:the \w+ )?{QUOTED})"
    found = fit(rf"({text}) (?:from|in) {THE_FILE}", rest)
    if found and is_file(found[2]) and not has(r"^the line", rest):
        return wish(actions.replace, exact(found[1]), "", literal(found[2]))
    place = r"(?: from (?:the|this|my) (?:project|folder|directory|workspace|repo))?"
    found = fit(rf"{THE_FILE}{place}", rest)
    if found and is_file(found[1]) and not found[1].endswith("/"):
        return wish(actions.delete, literal(found[1]))
    found = fit(rf"(?:the )?file (?:called|named) ([\w-]+|{QUOTED})", rest)
    return found and wish(actions.delete, literal(found[1]))
