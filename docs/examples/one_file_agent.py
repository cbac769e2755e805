"""A whole agent. It has the loop, tools, a gate, compaction and a session."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

try:
    URL = os.environ["PINOCCHIO_BASE_URL"].rstrip("/") + "/chat/completions"
    KEY = os.environ["PINOCCHIO_API_KEY"].strip() or "none"
    MODEL = os.environ["PINOCCHIO_MODEL"]
    WORKSPACE = Path(os.environ["PINOCCHIO_WORKSPACE"]).resolve()
    BUDGET = int(os.environ["PINOCCHIO_BUDGET"])  # in tokens
    SESSION = Path(os.environ["PINOCCHIO_SESSION"])
except KeyError as missing:
    sys.exit(f"Set {missing}, or start me with pinocchio serve.")

NAMES = sorted(path.name for path in WORKSPACE.glob("[!.]*"))  # all but the hidden
ORDERS = f"""You are a coding agent. You can see and change the user's project only by
calling your tools. Read a file before you change it or answer a question about it.
Never say that you have done something unless a tool's result shows it. Be brief.
The project's folder holds: {NAMES[:50]}"""
PROMPT = {"role": "system", "content": ORDERS}
HEADERS = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
MAX_TRIES = 4  # of one request
MAX_STEPS = 50  # requests in one turn
MAX_RESULT = 20_000  # characters
MAX_OUTPUT = 10_000_000  # bytes. A command that prints more is made to wait.
TIME_LIMIT = 60  # seconds for one command
# Windows comes without bash. There, COMSPEC is the path of cmd.exe.
SHELL = os.environ["COMSPEC"] if sys.platform == "win32" else "bash"
SECRET = "KEY|TOKEN|SECRET|PASS"  # a pattern that finds any one of these words
SUMMARISE = "Do not continue that conversation. Summarise its task, facts and state."
UNKNOWN = "error: interrupted, so the outcome is unknown. Check before you try again."

client = httpx.Client(headers=HEADERS, timeout=600)
messages: list[Any] = []  # the conversation, which is all that the model will know


def main() -> None:
    """Take one turn for each line, until the input ends."""
    resume()
    while True:
        line = read_line("you> ")
        if not line:
            return
        try:
            if line.strip():
                turn(line.strip())
        except (httpx.HTTPError, RuntimeError) as error:
            show(f"[The turn has stopped. {error}]")


def turn(text: str) -> None:
    """Ask the model, run its calls, and ask again, until it makes no call."""
    remember({"role": "user", "content": text})
    for _ in range(MAX_STEPS):
        if tokens([PROMPT, messages, schemas()]) > BUDGET:
            compact()
        reply = ask()
        calls = reply.get("tool_calls") or []
        for call in calls:
            repair(call)
        remember(reply)
        if not calls:
            return
        for call in calls:
            remember(handle(call))
    raise RuntimeError(f"It has made {MAX_STEPS} requests. Say 'go on' for more.")


def ask() -> Any:
    """Send the whole conversation, and show and return the model's reply."""
    sent = [PROMPT, *paired(messages)]
    choice = post({"model": MODEL, "messages": sent, "tools": schemas()})
    reply = choice["message"]
    text = reply.get("content") or ""  # It may be null, or missing.
    if choice.get("finish_reason") == "length":
        show("[The reply was cut short, at the model's limit on its length.]")
    if not text.strip() and not reply.get("tool_calls"):
        raise RuntimeError("The reply was empty.")  # Kept, it would spoil the list.
    return reply


def post(body: Any, quiet: bool = False) -> Any:
    """Make one request, and try it again if the cause of a failure may pass."""
    body = {**body, "stream": True}
    # A reply can end in half an emoji, which UTF-8 cannot hold. That becomes "?".
    data = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    for tries in range(1, MAX_TRIES + 1):
        wait = 2**tries / 4  # seconds, and twice as many each time
        try:
            with client.stream("POST", URL, content=data) as response:
                if response.is_success:
                    return join(response, quiet)
                response.read()
            problem = f"HTTP {response.status_code}: {response.text}"
            if response.status_code != 429 and response.status_code < 500:
                break
            asked = response.headers.get("Retry-After", "")
            wait = int(asked) if asked.isdecimal() else wait
        except (httpx.TransportError, ConnectionError) as error:
            problem = str(error)
        if tries == MAX_TRIES or wait > 120:
            break
        show(f"[{problem} Trying again in {wait} s.]")
        time.sleep(wait)
    raise RuntimeError(problem)


def join(response: httpx.Response, quiet: bool) -> Any:
    """Show a stream's text as it comes, and add its pieces up to one reply."""
    reply: Any = {"role": "assistant", "content": ""}
    calls: dict[int, Any] = {}
    finish = None
    for choice in choices(response):
        finish = finish or choice.get("finish_reason")
        delta = choice.get("delta") or {}
        if delta.get("content") and not quiet:
            label = "" if reply["content"] else "agent> "
            show(label + delta["content"], end="")
        for name in ("content", "reasoning_content"):
            if delta.get(name) is not None:
                reply[name] = reply.get(name, "") + delta[name]
        for piece in delta.get("tool_calls") or []:
            add_piece(calls, piece)
    if reply["content"] and not quiet:
        show("")
    if not finish:
        raise ConnectionError("The stream broke off.")
    if calls:
        reply["tool_calls"] = list(calls.values())
    return {"message": reply, "finish_reason": finish}


def add_piece(calls: dict[int, Any], piece: Any) -> None:
    """A call's first piece has its id and name. Any piece may have more arguments."""
    index = piece.get("index", len(calls))  # With no index, each call comes whole.
    if index not in calls:
        function = {"name": piece["function"]["name"], "arguments": ""}
        calls[index] = {"id": piece.get("id"), "type": "function", "function": function}
    calls[index]["function"]["arguments"] += piece["function"].get("arguments") or ""


def choices(response: httpx.Response) -> Iterator[Any]:
    """The choice in each event. `iter_lines` would split some of them in two."""
    rest = b""
    for chunk in response.iter_bytes():
        lines = (rest + chunk).split(b"\n")
        rest = lines.pop()  # This one has not ended yet.
        for line in lines:
            data = line.removeprefix(b"data:").strip()
            if data == b"[DONE]":
                yield {"finish_reason": "stop"}  # in case the server has given none
            elif line.startswith(b"data:") and data:
                event = json.loads(data)
                if event.get("error"):
                    raise ConnectionError(f"The server sent an error: {event['error']}")
                yield from event.get("choices") or []


def repair(call: Any) -> None:
    """Wrap broken arguments in an object, or the server refuses every later request."""
    arguments = call["function"]["arguments"]
    try:
        is_object = isinstance(json.loads(arguments), dict)
    except (ValueError, TypeError):
        is_object = False
    if not is_object:
        call["function"]["arguments"] = json.dumps({"invalid_json": arguments})
    call["id"] = call.get("id") or uuid.uuid4().hex  # A few servers leave it out.


def handle(call: Any) -> Any:
    """Every call gets a result, whatever goes wrong."""
    name = call["function"]["name"]
    arguments = json.loads(call["function"]["arguments"])
    show(f"* {name} {arguments}")
    try:
        return tool_message(call, run(name, arguments))
    except Exception as error:  # Tell the model, which may be able to fix it.
        return tool_message(call, f"error: {error}")


def tool_message(call: Any, text: str) -> Any:
    """A result stays in every later request, so its size has a limit."""
    content = shorten(text, MAX_RESULT) or "(empty)"
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def run(name: str, arguments: Any) -> Any:
    """Check a call, put it through the gate, and only then run its tool."""
    if name not in TOOLS:
        raise ValueError(f"there is no tool called {name}")
    if "invalid_json" in arguments:
        raise ValueError("the arguments are not valid JSON, or not an object")
    function, _, wanted = TOOLS[name]
    all_text = all(isinstance(value, str) for value in arguments.values())
    if set(arguments) != set(wanted) or not all_text:
        raise ValueError(f"{name} takes exactly these arguments, as strings: {wanted}")
    if "path" in arguments:  # Follow `..` and links, and then look at where it leads.
        arguments["path"] = (WORKSPACE / arguments["path"]).resolve()
        if not arguments["path"].is_relative_to(WORKSPACE):
            raise PermissionError("that path is outside the workspace")
    if not is_allowed(name, arguments):
        raise PermissionError("the user said no, so this was not done")
    return function(**arguments)  # ** passes a dict's items as named arguments.


def is_allowed(name: str, arguments: Any) -> bool:
    """The gate. Reading an ordinary file is free. Anything else needs a clear yes."""
    if name == "read_file":
        parts = arguments["path"].relative_to(WORKSPACE).parts
        is_hidden = any(part.startswith(".") for part in parts)
        if not is_hidden:  # A hidden file, such as .env, may hold keys.
            return True
    return read_line("Allow? [y/N] ").strip().lower() in ("y", "yes")


def shorten(text: str, limit: int) -> str:
    """Keep both ends of a long text, and say how much is missing between them."""
    if len(text) <= limit:
        return text
    half = limit // 2
    note = f"[Cut here: {len(text) - limit} characters are missing. Do not save this.]"
    return f"{text[:half]}\n{note}\n{text[-half:]}"


def read_file(path: Path) -> str:
    """As bytes, because `read_text` would change the file's line ends."""
    return path.read_bytes().decode()


def write_file(path: Path, content: str) -> str:
    """Write exactly what the model gave, in a new folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())
    return f"Wrote {path.name}."


def edit_file(path: Path, old: str, new: str) -> str:
    """Replace one piece of a file. With no match or several, we would be guessing."""
    text = read_file(path)
    first = text.find(old)
    if not old or first < 0:
        raise ValueError("`old` is not in the file. Read the file, and copy it exactly")
    if first != text.rfind(old):
        raise ValueError("`old` is in the file more than once. Add the lines around it")
    write_file(path, text.replace(old, new))
    return f"Edited {path.name}."


def bash(command: str) -> str:
    """What a command prints goes to the model, so hide variables that look secret."""
    env = {k: v for k, v in os.environ.items() if not re.search(SECRET, k.upper())}
    child = subprocess.Popen(
        command,
        shell=True,
        executable=SHELL,
        cwd=WORKSPACE,
        env=env,
        stdin=subprocess.DEVNULL,  # no input, or it could eat the user's next line
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # It and all that it starts are then one group.
    )
    began = time.monotonic()
    timer = threading.Timer(TIME_LIMIT, kill, [child.pid])  # It calls kill(child.pid).
    timer.start()
    try:
        assert child.stdout
        output = child.stdout.read(MAX_OUTPUT).decode(errors="replace")
        status = child.wait()
    finally:  # After Ctrl-C too.
        timer.cancel()
        kill(child.pid)
    if time.monotonic() - began >= TIME_LIMIT:
        return f"{output}\n[killed after {TIME_LIMIT} seconds]"
    return f"{output}\n[exit status {status}]"


def kill(pid: int) -> None:
    """End a command, and whatever it has started, unless they have all ended."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        try:
            os.killpg(pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            return


# Each tool's function, its description for the model, and the names of its arguments.
TOOLS: dict[str, Any] = {
    "read_file": (read_file, "Read a text file.", ["path"]),
    "write_file": (write_file, "Create or replace a text file.", ["path", "content"]),
    "edit_file": (edit_file, "Replace `old` with `new`, once.", ["path", "old", "new"]),
    "bash": (bash, f"Run a command in a new {SHELL}, in the workspace.", ["command"]),
}


def schemas() -> list[Any]:
    """The tools as a request lists them. This is all that the model knows of them."""
    found = []
    for name in TOOLS:
        _, description, arguments = TOOLS[name]
        strings = {argument: {"type": "string"} for argument in arguments}
        shape = {"type": "object", "properties": strings, "required": arguments}
        function = {"name": name, "description": description, "parameters": shape}
        found.append({"type": "function", "function": function})
    return found


def compact() -> None:
    """Replace the older messages with the model's summary of them."""
    cut = find_cut()
    if cut < 2:  # Summarising a single message would save little.
        return
    transcript = "\n".join(quote(message) for message in paired(messages[:cut]))
    request = f"<transcript>\n{transcript}\n</transcript>\n{SUMMARISE}"
    body = {"model": MODEL, "messages": [{"role": "user", "content": request}]}
    choice = post(body, quiet=True)
    summary = choice["message"].get("content") or ""
    if not summary.strip() or choice.get("finish_reason") == "length":
        show("[The summary was empty or cut short, so it replaces nothing.]")
        return
    show(f"[A summary replaces {cut} messages.]\n{summary}")
    remember({"role": "user", "content": f"Summary so far:\n{summary}", "cut": cut})


def find_cut() -> int:
    """The index of the first message to keep. Those kept fill half the budget."""
    cut = 0
    for index, message in enumerate(messages):
        if message["role"] != "tool":  # A result must stay with its call.
            cut = index
            if tokens(messages[cut:]) <= BUDGET // 2:
                break
    return cut


def quote(message: Any) -> str:
    """One message as text, shortened so that the request for a summary is small."""
    limit = 2000 if message["role"] == "tool" else MAX_RESULT
    return shorten(json.dumps(message, ensure_ascii=False), limit)


def tokens(value: Any) -> int:
    """An estimate: about four characters of JSON make a token."""
    return len(json.dumps(value)) // 4


def remember(message: Any) -> None:
    """Save first, so that we never act on something that a crash could lose."""
    with SESSION.open("a", encoding="utf-8") as file:
        file.write(json.dumps(message) + "\n")
    add(message)


def add(message: Any) -> None:
    """Put a new or a saved message in the list. One with a `cut` is a summary."""
    if "role" not in message:
        sys.exit(f"Another program wrote {SESSION}. Name a new file.")
    if "cut" in message:
        del messages[: message["cut"]]
        messages.insert(0, {"role": "user", "content": message["content"]})
    else:
        messages.append(message)


def resume() -> None:
    """Read the session back into the list, skipping any line that is damaged."""
    SESSION.touch(mode=0o600)  # If it is new, only its owner may read or write it.
    data = SESSION.read_bytes()
    for number, line in enumerate(data.splitlines(), start=1):
        try:
            if line.strip():
                add(json.loads(line))
        except ValueError:
            show(f"[Line {number} of the session is damaged, and was skipped.]")
    if data and not data.endswith(b"\n"):  # End a half-written last line.
        with SESSION.open("a", encoding="utf-8") as file:
            file.write("\n")


def paired(saved: list[Any]) -> list[Any]:
    """Give each call one result, real or UNKNOWN, and drop a result with no call."""
    sent: list[Any] = []
    places: dict[str, int] = {}  # for each open call, where in `sent` its result goes
    for message in saved:
        if message["role"] != "tool":
            sent.append(message)
            places = {}
            for call in message.get("tool_calls") or []:
                places[call["id"]] = len(sent)
                sent.append(tool_message(call, UNKNOWN))  # until the real one comes
        elif message["tool_call_id"] in places:
            place = places.pop(message["tool_call_id"])
            sent[place] = message
    return sent


def read_line(prompt: str) -> str:
    """Return "" at the end of the input. Bytes that are not UTF-8 are replaced."""
    print(prompt, end="", flush=True)
    return sys.stdin.buffer.readline().decode(errors="replace")


def show(text: str, end: str = "\n") -> None:
    """Print without control codes: a terminal obeys them, and one can hide text."""
    safe = [char if char.isprintable() or char in "\n\t" else " " for char in text]
    print("".join(safe), end=end, flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:  # Ctrl-C
        sys.exit("\nStopped.")
