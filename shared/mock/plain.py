"""Plain requests, as a table. A pattern must account for every word, so "don't delete
x" and "how would I delete x?" fit nothing that could delete anything."""

import inspect
import re
import shlex
from collections.abc import Callable

from shared.mock import actions as do
from shared.mock.chat import OPENING, Answer
from shared.mock.commands import python
from shared.mock.repair import fix_test, run_test
from shared.mock.search import search_files
from shared.mock.words import (
    FILE,
    QUOTED,
    VAGUE,
    exact,
    fit,
    has,
    literal,
    masked,
    trimmed,
)

Action = Callable[..., Answer]
# What these words stand for in the table. A group is the argument of that name.
PARTS = {
    "PATH": r"(?:(?:the|my|this|a new|a) )?(?:file )?(?:called |named )?"
    rf"(?P<path>{FILE})(?: file| script)?",
    "NEW": r"(?:create|make|write|add|need|want) (?:me )?(?:(?:an?|new|empty|python"
    r"|text|simple|small) )*(?:(?:file|script|program) )?",
    "SHOW": r"(?:show|open|cat|print|display|view|see|pull up)(?: me)?"
    r"(?: the contents? of| what(?:'s| is) in)?",
    "READ": r"(?:read|explain|describe|summari[sz]e|review|check|(?:take a )?look at"
    r"|tell me about|(?:give me )?a summary of|how many lines are in"
    r"|what(?:'s| is)(?: in| inside|(?= the content)))(?: the contents? of)?",
    "ASK": r"(?:what does|how does|(?:tell me|explain) (?:what|how))",
    "HERE": r"(?:here|(?:the|this|my) (?:current |whole )?(?:project|repo\w*|code\w*"
    r"|folder|directory|workspace|files))",
    "FILES": r"(?:(?:all|of|the|my|python) )*files",
    "SWAP": r"(?:replac|chang|swap|switch|renam|updat)(?:e|p?ing)?",
    "FROM": r"(?P<old>.+?)",
    "TO": r"(?:with|to|for) (?P<new>.+?)(?: everywhere)?",
    "HOLDS": r"(?:mention|contain|use|say|ha[sv]e?|import)s? (?P<text>.+)",
    "FIND": r"(?:search|look|grep|find)",
    "TEST": r"(?:(?:the|my|all|failing|broken) )*(?:(?P<path>test\S+\.py)|tests?)",
    "WORD": rf"(?:the \w+ |a line (?:saying )?)?(?:{QUOTED}|\w+)",
}
# The first that fits is taken. These see the line as it was typed, to its last stop.
AS_TYPED: dict[str, Action] = {
    r"(?:over)?write (?P<path>\S+?):? (?:with|saying) (?P<content>.+)": do.create,
    r"run (?!the )(?P<typed>(?:echo|printf) .+|.*[;&|<>$(){}\n].*)": do.run,
}
TABLE: dict[str, Action] = {
    r"(?:fix|repair|debug) TEST|run the tests? and fix(?: \w+){1,3}": fix_test,
    r"(?:make|get) TEST (?:to )?pass\w*": fix_test,
    r"TEST (?:is |are )?(?:fail|broken)\w*[,.]? (?:\w+ ){0,2}fix \w+": fix_test,
    r"(?:run|execute|check) TEST": run_test,
    r"(?:do|does|is|are|why (?:is|are|does)) TEST (?:pass|fail)\w*": run_test,
    r"list|ls|dir|look around|(?:list|SHOW) (?:HERE|FILES(?: in HERE| here)?)"
    r"|(?:what|which) FILES(?: \w+){0,5}|what(?:'s| is) (?:in HERE|here)"
    r"|where is \S+\.py": do.list_files,
    r"(?:READ|SHOW|list)(?: FILES in)? the (?P<path>\S+) folder": do.list_files,
    r"(?:list|ls)(?: FILES in)? (?P<path>[^-]\S*)": do.list_files,
    r"(?:READ|ASK|what(?:'s| is)) (?:HERE|this)(?: do\w*| about| works?)?": do.explore,
    r"SHOW (?:PATH|it)": do.show,
    r"READ (?:PATH|it)(?: to me| and (?:explain|summari[sz]e) it)?": do.read,
    r"ASK PATH (?:do|does|says?|contains?|works?)": do.read,
    r"(?:READ|SHOW) (?:the|my) (?P<words>\w+(?: \w+)??)(?: file)?": do.read_by_name,
    r"(?:read|cat|open) (?P<path>\S+)": do.read,
    r"FIND (?:(?:in |through )?(?:HERE|PATH) )?for (?P<text>WORD)": search_files,
    r"(?:FIND|which|what) (?:\w+ )?(?:files?|places?) (?:that )?HOLDS": search_files,
    r"FIND all (?P<text>\w+?)s?": search_files,
    r"FIND (?:for )?(?P<text>WORD|\S+)(?: in HERE| (?:in )?PATH)?": search_files,
    r"(?:where )?is (?P<text>\S+) (?:defined|used|mentioned)(?: \w+)?": search_files,
    r"does PATH HOLDS": search_files,
    r"NEWPATH (?:that|which|to) prints? (?P<printed>.+)": do.create,
    r"NEWthat prints (?P<printed>.+) and save it as PATH": do.create,
    r"NEW(?P<printed>hello,? world) (?:program|script) (?:in|called) PATH": do.create,
    r"NEWPATH (?:containing|with|saying|that says) (?P<line>.+)": do.create,
    r"(?:write|save) (?P<line>WORD) (?:to|as|in|into) PATH": do.create,
    r"write (?!tests?$|code$|docs$)(?P<path>\S+)": do.create,
    r"(?:touch |(?=create|make|need an?)NEW)PATH": do.touch,
    r"(?:add|append|put) (?P<line>WORD) (?:to|in|at)(?: the end of)? PATH": do.append,
    r"add a line to PATH (?:saying|that says) (?P<line>.+)": do.append,
    r"SWAP (?:.+ )?from FROM TO in PATH": do.replace,
    r"SWAP FROM TO in PATH": do.replace,
    r"SWAP FROM TO in (?!everything$)(?P<path>\S+)": do.replace,
    r"SWAP FROM in PATH TO": do.replace,
    r"(?:in|edit|update) PATH,? (?:to |and )?SWAP FROM TO": do.replace,
    r"(?:edit|change|make) PATH (?:to |so (?:that )?it )?(?:say|print)s? (?P<new>.+)"
    r" instead of FROM": do.replace,
    rf"(?:remove|delete) (?P<old>{QUOTED}) from PATH": do.replace,
    r"(?:delete|remove|rm|erase|get rid of) PATH": do.delete,
    r"(?:run|execute) it": do.run_latest,
    r"(?:run|execute) (?:the script )?(?P<script>\S+\.py)"
    rf"(?: (?:with (?:the \w+ )?)?(?!twice)(?P<given>{QUOTED}|\w+))?": do.run,
    r"(?:run|execute) (?:the command )?(?!tests |\S+\.py\b)(?P<command>.+)": do.run,
    r"(?P<command>pwd|pytest|git (?:status|diff|log)|ls -\w+|python3? \S+\.py)": do.run,
}
THEN_RUN = r"(.+?),? (?:and then|then|and) run it"
AND_REPORT = r"(?i),? (?:and|then) (?:tell|show) me (?:what|the output)[\w ']*$"
SECOND_ACTION = r"\b(?:and|then) (?:then|read|write|create|change|delete|remove|run)\b"
TO_COMPOSE = r"^(?:an?|some|the) (?:poem|story|function|test|contents of)|^fib|^tabs$"
LITERAL = ("path", "content", "script", "given", "typed")  # Any words will do there.


def understand(request: str) -> tuple[Action, tuple[str, ...]] | None:
    """An action, and its arguments after the chat. None if we are not sure."""
    typed = re.sub(rf"(?i)^{OPENING}", "", masked(request).replace("\u2019", "'"))
    text = re.sub(AND_REPORT, "", trimmed(typed))
    if first := fit(THEN_RUN, text):
        edit = in_table(TABLE, first[1])
        return (do.replace_and_run, edit[1]) if edit and edit[0] == do.replace else None
    if has(SECOND_ACTION, text) and not has(r"^run .*[;&|]", text):
        return None
    return in_table(AS_TYPED, typed) or in_table(TABLE, text)


def in_table(
    table: dict[str, Action], text: str
) -> tuple[Action, tuple[str, ...]] | None:
    for pattern, action in table.items():
        whole = re.sub("|".join(PARTS), lambda word: PARTS[word[0]], pattern)
        if (found := fit(whole, text)) and (given := arguments(found)) is not None:
            usual = {"path": "." if action in (do.list_files, search_files) else ""}
            usual["content"] = given.get("line", "Written by the mock.") + "\n"
            names = list(inspect.signature(action).parameters)[1:]
            return action, tuple((usual | given).get(name, "") for name in names)
    return None


def arguments(found: re.Match[str]) -> dict[str, str] | None:
    """None if a text is only described, since a script cannot compose one."""
    given = {}
    for name, words in found.groupdict().items():
        if not words:
            continue
        is_command = name == "command" and not has(VAGUE, words)
        value = literal(words) if name in LITERAL or is_command else exact(words)
        if value is None or has(TO_COMPOSE, words):
            return None
        given["command" if name == "typed" else name] = value
    if "content" in given:
        quoted = fit(QUOTED, words := trimmed(found["content"]))
        given["content"] = (literal(words) if quoted else given["content"]) + "\n"
    if "printed" in given:
        given["line"] = f"print({given['printed']!r})"
    if "script" in given:
        more = f" {shlex.quote(given['given'])}" if "given" in given else ""
        given["command"] = python(given["script"]) + more
    return None if "printed" in given and given["path"][-3:] != ".py" else given
