"""Searching: with a `search` tool if there is one, or else by listing and reading."""

from shared.mock.actions import use
from shared.mock.chat import Answer, Call, Chat, Step
from shared.mock.reports import report
from shared.text import count, one_line

MAX_CALLS = 30
MAX_LINES = 20
NOT_OPENED = {"node_modules", "venv", "build", "dist", "target", "vendor"}


def search_files(chat: Chat, text: str, path: str) -> Answer:
    if "search" in chat.tools:
        if step := chat.just("search"):
            return listed(f"I searched for {text}:", step.output.splitlines())
        place = {"path": path} if path != "." else {}
        return use(chat, "search", pattern=text, **place)
    steps = [step for step in chat.turn if not step.garbled]
    if not steps:
        is_folder = path.endswith(("/", ".")) or "." not in path.rpartition("/")[2]
        return [Call("list_dir" if is_folder else "read_file", {"path": path})]
    if steps[0].failed and len(steps) == 1:
        return report(steps[0])
    waiting = unopened(steps)
    is_begun = path_of(steps[0]) == path  # A summary can hide steps.
    if waiting and len(steps) < MAX_CALLS and is_begun:
        return waiting[: MAX_CALLS - len(steps)]
    return findings(text, steps, is_begun and not waiting)


def path_of(step: Step) -> str:
    return str(step.arguments.get("path", "."))


def unopened(steps: list[Step]) -> list[Call]:
    """A call for each name in the listings that no step has opened yet."""
    done, calls = {path_of(step) for step in steps}, []
    for step in steps:
        if step.name != "list_dir" or step.failed or step.is_empty:
            continue
        folder = "" if path_of(step) == "." else path_of(step).rstrip("/") + "/"
        for name in step.output.splitlines():
            is_skipped = name.startswith((".", "__pycache__", "[There are "))
            if is_skipped or name[:-1] in NOT_OPENED or folder + name in done:
                continue
            tool = "list_dir" if name.endswith("/") else "read_file"
            calls.append(Call(tool, {"path": folder + name}))
    return calls


def findings(text: str, steps: list[Step], is_whole: bool) -> str:
    reads = [step for step in steps if step.name == "read_file" and not step.failed]
    lines = []
    for step in reads:
        for number, line in enumerate(step.output.split("\n"), 1):
            if text.lower() in line.lower() and not step.is_empty:
                lines.append(f"{path_of(step)}:{number}: {line.strip()}")
    head = f"I read {count(len(reads), 'file')}, and found {text} on "
    answer = listed(head + count(len(lines), "line") + (":" if lines else "."), lines)
    if missed := [path_of(s) for s in steps if s.failed or s.is_partial]:
        answer += f"\nI could not read all of: {one_line(', '.join(missed), 200)}"
    return (
        answer if is_whole else f"{answer}\nThere is more than I can search this way."
    )


def listed(head: str, lines: list[str]) -> str:
    shown = [f"  {one_line(line, 200)}" for line in lines[:MAX_LINES]]
    more = [f"  and {len(lines) - MAX_LINES:,} more"] if lines[MAX_LINES:] else []
    return "\n".join([head, *shown, *more])
