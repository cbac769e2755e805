"""Requests that change nothing: to list, to read, to search."""

import re

from shared.mock.actions import explore, list_files, read, read_by_name, show
from shared.mock.plain.words import (
    QUOTED,
    THE_FILE,
    Wish,
    exact,
    fit,
    has,
    is_file,
    literal,
    others,
    trimmed,
    wish,
    words_of,
)
from shared.mock.search import search_files

FILLER = (
    "a an the this that these my our your me us i we you it all every each any of in "
    "inside into at on from for to up out over through around about under is are do "
    "does have has got there here can see what what's whats which how many current "
    "working whole full entire quick short brief briefly file called named contents "
    "content contain contains say says exist available look looks like work works "
    "long big lines line text code source python functions defined define written "
    "list summary overview kind exactly first"
)
FOLDER = "files filenames folder folders directory directories dir everything structure"
PROJECT = "project repo repository codebase workspace program app"
SHOWING = ["show", "open", "cat", "print", "display", "view", "see"]
SHOWING += ["pull up", "bring up"]
QUESTIONS = ("what", "what's", "whats", "which", "how", "are there", "tell", "give")
ANYWHERE = (
    r"(?:(?:all|any|every)(?: of)? )?(?:(?:the|this|my|our|these) )?"
    r"(?:whole |entire |current |project )?"
    r"(?:files?|project|code|codebase|repo|repository|folder|directory|workspace)"
)
PLACE = rf"(?:{ANYWHERE}|{THE_FILE})"
HOLDS = (
    r"(?:mention|contain|use|say|ha[sv]e?|include|reference|define|import)(?:s|ing)?"
)
OCCURS = r"(?:mentioned|used|defined|called|imported|appears?|occurs?|comes? up)"


def look(verb: str, rest: str) -> Wish | None:
    words = words_of(rest)
    action = show if verb in SHOWING else read
    if len(words) == 1 and verb not in QUESTIONS:  # Any word can be a name here.
        if verb in ("list", "ls", "dir"):
            is_name = others(words, f"{FILLER} {FOLDER}")
            return wish(list_files, literal(words[0]) if is_name else ".")
        if verb in ("read", "open", "cat") and others(words, f"it this that {FOLDER}"):
            return wish(action, literal(words[0]))
    names = others(words, f"{FILLER} {FOLDER} {PROJECT}")
    of_folder = others(words, FOLDER) != words or verb in ("list", "ls", "dir")
    if verb == "how" and others(words, "i we you to") != words and not of_folder:
        return None
    if not names:
        return look_around(verb, words, of_folder)
    if len(names) == 1 and is_file(names[0]):
        path = literal(names[0])
        is_folder = path.endswith("/") or (of_folder and "." not in path[1:])
        return wish(list_files if is_folder else action, path)
    if len(names) == 1 and of_folder:
        name = re.escape(names[0])
        is_place = has(rf"\b(?:in|inside|of|under) {name}|{name} (?:folder|dir)", rest)
        return wish(list_files, literal(names[0])) if is_place else None
    is_file_like = len(names) <= 2 and names_a_file(verb, trimmed(rest))
    return wish(read_by_name, literal(" ".join(names))) if is_file_like else None


def names_a_file(verb: str, rest: str) -> bool:
    """As "the notes" does, unless the question is "what is the weather?"."""
    if has(r"\b(?:readme|file)\b", rest):
        return True
    if verb in QUESTIONS:
        return has(
            r"\b(?:in|summary of) (?:the |my )?\w+(?: \w+)?$|the .+ says?$", rest
        )
    is_bare = verb not in ("explain", "describe") and fit(r"(?:me )?[\w-]+", rest)
    return bool(is_bare or has(r"\b(?:the|my) ", rest))


def look_around(verb: str, words: list[str], of_folder: bool) -> Wish | None:
    """No name was given."""
    if of_folder or words[-1:] in (["here"], ["around"]):
        return wish(list_files, ".")
    if others(words, f"{PROJECT} code") != words:
        return wish(list_files, ".") if "in" in words else wish(explore)
    if words[-1:] == ["it"] and verb not in QUESTIONS:
        return wish(show if verb in SHOWING else read, "")
    return None


def search(verb: str, rest: str) -> Wish | None:
    rest = re.sub(r"(?i) (?:anywhere|everywhere|somewhere|here)\b", "", trimmed(rest))
    found = fit(rf"(.+) (?:in|inside|across|within|through|from) {PLACE}", rest)
    rest, path = found.groups() if found else (rest, None)
    asked = [
        rf"(?:me )?(?:(?:all|the|any|every|which|what|there) )*"
        rf"(?:files?|lines?|places?) (?:that |which )?(?:{HOLDS}|with) (?P<text>.+)",
        rf"(?:me )?where (?P<text>.+?) (?:is )?{OCCURS}",
    ]
    if verb in ("where", "where's"):
        asked += [rf"do(?:es)? (?:we|i|you|it|{PLACE}) {HOLDS} (?P<text>.+)"]
        asked += [rf"(?:(?:is|are|does|do) )?(?P<text>.+?)(?: {OCCURS})?"]
    elif verb in ("is", "are", "does", "do"):
        asked += [rf"{PLACE} {HOLDS} (?P<text>.+)", rf"(?P<text>.+) {OCCURS}"]
        asked += [r"there (?:an?|any) (?P<text>.+)"]
    elif verb not in ("which", "what", "show", "list"):
        asked += [rf"(?:in |through )?{PLACE} for (?P<text>.+)", "for (?P<text>.+)"]
        if verb not in ("look", "check"):
            asked += [rf"(?:-\w+ )?(?P<text>\S+) {THE_FILE}", "(?P<text>.+)"]
    for pattern in asked:
        if found := fit(pattern, rest):
            named = [group for group in found.groups() if group != found["text"]]
            path = next(filter(None, [*named, path]), ".")
            return search_for(found["text"], literal(path))
    return None


def search_for(words: str, path: str) -> Wish | None:
    if fit(rf"(?:(?:all|the|any|python|text) )*files|{ANYWHERE}", words):
        return wish(list_files, path)
    if fit(
        r"(?:(?:the|a) )?(?:file )?(?:called |named )?[\w*-]+\.(?:py|txt|md)", words
    ):
        return wish(list_files, ".") if path == "." else wish(search_files, words, path)
    words = re.sub(r"(?i)^the (\S+) (?:function|variable|class|module)$", r"\1", words)
    text = exact(re.sub(r"^(?:all |any |the )*(TODO|FIXME)s?\b.*", r"\1", words))
    if not text or (not has(QUOTED, words) and not is_term(text)):
        return None
    return wish(search_files, text, path)


def is_term(text: str) -> bool:
    """Without quotes, only a few words can be told from the sentence around them."""
    vague = r"\b(?:i|we|you|for|to|in|and|bugs?|errors|problems?|mistakes?|typos?)\b"
    return len(text.split()) <= 3 and not has(vague, text)
