"""Agents as learners write them: ordinary styles, and ordinary slips.

Each is a stage, and then pairs: text in that stage's answer, and what replaces it.
Stage 6 is the last agent, which is judged on every step.
"""

IMPORT = "import httpx\n"
READ = '    return sys.stdin.buffer.readline().decode(errors="replace")\n'
SHOW = '    print("".join(safe), flush=True)\n'
POST = "client.post(URL, content=data)"
SAVE = """    with SESSION.open("a", encoding="utf-8") as file:
        file.write(json.dumps(message) + "\\n")
"""
WRITE = '    LOG.write(json.dumps(message) + "\\n")\n'
CLIENT = "client = httpx.Client(headers=HEADERS, timeout=600)\n"
GATE = '    return read_line("Allow? [y/N] ").strip().lower() in ("y", "yes")\n'
MAIN = "        main()\n"
LOOP = "    while True:\n        line = read_line"


def importing(*lines):
    return IMPORT, IMPORT + "".join(f"{line}\n" for line in lines)


def reading(handler):
    body = f"    try:\n        return input() + '\\n'\n    {handler}\n"
    return READ, body


RIGHT = {
    "the first answer": (1,),
    "the last agent": (6,),
    "input() and EOFError": (3, reading("except EOFError:\n        return ''")),
    "a bare except that leaves": (1, reading("except:\n        exit()")),
    "readline": (1, importing("import readline", "readline.set_history_length(9)")),
    "fileinput": (
        1,
        importing("import fileinput", "LINES = fileinput.input()"),
        (READ, "    return next(LINES, '')\n"),
    ),
    "logging to stdout": (
        1,
        importing("import logging", "logging.basicConfig(stream=sys.stdout)"),
        (SHOW, "    logging.warning(text)\n"),
    ),
    "stdout wrapped again": (
        1,
        importing("import io", "sys.stdout = io.TextIOWrapper(sys.stdout.buffer)"),
    ),
    "stdout made line-buffered": (
        1,
        importing("sys.stdout.reconfigure(line_buffering=True)"),
        (SHOW, "    print(text)\n"),
    ),
    "httpx.post with json": (1, (POST, "httpx.post(URL, headers=HEADERS, json=body)")),
    "a transport with retries": (
        1,
        ("timeout=600", "transport=httpx.HTTPTransport(retries=2)"),
    ),
    "it lists the models first": (
        1,
        (MAIN, f"        client.get(URL[:-16] + 'models').json()['data']\n{MAIN}"),
    ),
    "a dataclass and argparse": (
        1,
        importing(
            "import argparse, dataclasses",
            "argparse.ArgumentParser().parse_args()",
            "@dataclasses.dataclass",
            "class Turn:\n    text: 'str'\n    Kind = str\n    kind: Kind",
            "def label(turn: Turn) -> str:\n    return f\"{turn['a']!r:>{9}}\\n\"",
        ),
    ),
    "a session that is opened once and never flushed": (
        5,
        (CLIENT, f"{CLIENT}LOG = open(SESSION, 'a')\n"),
        (SAVE, WRITE),
    ),
    "a session that is saved by atexit": (
        5,
        importing("import atexit, io", "LOG = io.StringIO()"),
        (MAIN, f"        atexit.register(save)\n{MAIN}"),
        (
            "def add(",
            "def save():\n    open(SESSION, 'a').write(LOG.getvalue())\ndef add(",
        ),
        (SAVE, WRITE),
    ),
}

# The step that fails first, and then the agent.
SLIPS = {
    "a syntax error": ("reply", 1, ("def main() -> None:", "def main()")),
    "a name that is not defined": ("reply", 1, ("append(ask())", "append(aks())")),
    "no Bearer": ("reply", 1, ("Bearer ", "")),
    "GET": ("reply", 1, (POST, "client.request('GET', URL, content=data)")),
    "a wrong path": ("reply", 1, ("/chat/completions", "/v1/chat/completions")),
    "a form in place of JSON": ("reply", 1, ("content=data", "data=body")),
    "the answer on stderr": ("reply", 1, (SHOW, "    print(text, file=sys.stderr)\n")),
    "no flush": (
        "reply",
        1,
        (", flush=True)\n    return", ")\n    return"),
        (SHOW, "    print(text)\n"),
    ),
    "all of stdin at once": ("reply", 1, (".readline()", ".read()")),
    "no reply is kept": ("history", 1, ("messages.append(ask())", "ask()")),
    "no EOFError": ("end-of-input", 1, (READ, "    return input()\n")),
    "a bare except that goes on": (
        "end-of-input",
        1,
        reading("except:\n        return ' '"),
    ),
    "status 1 at the end": (
        "end-of-input",
        1,
        (MAIN, f"{MAIN}        sys.exit('Bye')\n"),
    ),
    "null content": ("read", 2, ('reply.get("content") or ""', 'reply["content"]')),
    "the first call alone": (
        "many-calls",
        2,
        ("calls:\n            messages", "calls[:1]:\n            messages"),
    ),
    "a path that is not resolved": (
        "workspace",
        2,
        ('["path"]).resolve()', '["path"])'),
    ),
    "any answer that has a y": (
        "gate",
        3,
        (GATE, '    return "y" in read_line("Allow? ")\n'),
    ),
    "two readers of stdin": (
        "gate",
        3,
        (GATE, "    return sys.stdin.readline() == 'y\\n'\n"),
    ),
    "no bash": ("shell", 3, ('    "bash": (bash', '    "shell": (bash')),
    "no question before bash": (
        "shell",
        3,
        (GATE, f"    if name == 'bash':\n        return True\n{GATE}"),
    ),
    "an empty summary is kept": ("empty-summary", 4, ("not summary.strip() or ", "")),
    "os._exit, which skips the saving": (
        "resume",
        *RIGHT["a session that is saved by atexit"],
        ("    except KeyboardInterrupt:", "        os._exit(0)\n    except KeyError:"),
    ),
    "a torn line is not ended": ("torn-line", 5, ('file.write("\\n")', "pass")),
    "an error's body is not read": (
        "retry",
        6,
        ("                response.read()\n", ""),
    ),
    "iter_lines": (
        "stream",
        6,
        (
            "response.iter_bytes()",
            "(f'{x}\\n'.encode() for x in response.iter_lines())",
        ),
    ),
}

# Right in a terminal. The page must say these words, and give no verdict.
BEYOND = {
    "urllib": (
        "anything but httpx",
        1,
        importing("from urllib.request import Request, urlopen"),
        (
            POST,
            "httpx.Response(200, content=urlopen(Request(URL, data, HEADERS)).read())",
        ),
    ),
    "open(0)": (
        "sys.stdin",
        1,
        importing("LINES = open(0)"),
        (READ, "    return LINES.readline()\n"),
    ),
    "a package, inside a handler of every error": (
        "module called rich",
        1,
        (
            SHOW,
            f"    try: import rich\n    except Exception: return\n{SHOW}",
        ),
    ),
    "a thread": (
        "thread",
        1,
        importing("import threading", "threading.Thread(target=str).start()"),
    ),
    "asyncio": (
        "asyncio",
        1,
        importing("import asyncio", "async def start():\n    main()"),
        (MAIN, "        asyncio.run(start())\n"),
    ),
    "a command at the start": ("process", 1, importing("os.system('exit 0')")),
}
