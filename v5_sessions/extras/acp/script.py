"""The demo stands in for an editor, and shows what passes between it and the agent."""

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from shared.cli import stages
from shared.course.player import child_environment
from shared.errors import Failure
from shared.schema import Json
from shared.text import one_line
from shared.ui.base import Event

REQUEST = "Replace world with stranger in greet.py."
YES = {"outcome": {"outcome": "selected", "optionId": "yes"}}


def play() -> Iterator[Event]:
    caption = "We play the editor. Each row is one message, or a run of pieces."
    yield {"type": "run", "caption": caption, "command": ["pinocchio", "acp"]}
    with tempfile.TemporaryDirectory(prefix="pinocchio-") as temporary:
        workspace = Path(temporary).resolve()
        stages.copy_sample(workspace)
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "shared", "acp"],
            env=child_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as agent:
            editor = Editor(agent)
            editor.request("initialize", "version 1", protocolVersion=1)
            new = editor.request("session/new", "cwd", cwd=temporary, mcpServers=[])
            prompt = [{"type": "text", "text": REQUEST}]
            editor.request("session/prompt", REQUEST, prompt=prompt, **new)
        if b"stranger" not in (workspace / "greet.py").read_bytes():
            raise Failure("We expected stranger in greet.py.")
    for label, rows in itertools.groupby(editor.rows, key=lambda row: row[0]):
        texts = [text for _, text in rows]
        for text in ["".join(texts)] if "_chunk" in label else texts:
            words = one_line(text.replace("```", ""), 44)
            yield {"type": "typed", "prompt": f"{label:<36}", "text": words}


class Editor:
    def __init__(self, agent: subprocess.Popen[bytes]) -> None:
        assert agent.stdin and agent.stdout
        self.stdin, self.stdout = agent.stdin, agent.stdout
        self.rows: list[tuple[str, str]] = []

    def send(self, message: Json) -> None:
        self.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.stdin.flush()

    def request(self, method: str, about: str, **params: object) -> Json:
        self.send({"id": method, "method": method, "params": params})
        self.rows.append((f"editor> {method}", about))
        for line in self.stdout:
            match json.loads(line):
                case {"result": dict(result)}:
                    about = result.get("stopReason") or ", ".join(result)
                    self.rows.append((" agent> result", about))
                    return result
                case {"method": "session/update", "params": {"update": update}}:
                    self.rows.append(
                        (f" agent> {update['sessionUpdate']}", gist(update))
                    )
                case {"method": asked, "id": number, "params": {"toolCall": call}}:
                    self.rows.append((f" agent> {asked}", gist(call)))
                    self.rows.append(("editor> result", "yes"))
                    self.send({"id": number, "result": YES})
                case _:
                    break
        raise Failure(f"The agent did not answer {method}.")


def gist(update: Json) -> str:
    match update:
        case {"content": {"text": str(text)}}:
            return text
        case {"availableCommands": offered}:
            return " ".join(command["name"] for command in offered)
    words = [update[name] for name in ("title", "status") if name in update]
    return ", ".join(
        words + [f"a {part['type']}" for part in update.get("content", [])]
    )
