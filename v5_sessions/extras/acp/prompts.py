"""An editor's prompt is a list of blocks: text, links to files, and whole files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from shared.errors import UsageError
from shared.files.excerpts import size_of
from shared.llm.messages import new_call
from shared.text import clean

from ...agent import Agent
from ...tools import Action
from ..project.project import announce


@dataclass
class Attached:
    name: str
    is_file: bool  # and not a web page, say
    text: str | None  # None: it is binary


@dataclass
class Prompt:
    text: str = ""
    attached: list[Attached] = field(default_factory=list)


def read_prompt(blocks: Sequence[Any], workspace: Path) -> Prompt:
    """A link becomes the file's name, so that the model reads it through the gate."""
    prompt = Prompt()
    for block in blocks:
        if block.type == "text":
            words = clean(block.text)
        elif block.type == "resource_link":
            words = name_of(block.uri, workspace) + lines_in(block.uri)
        elif block.type == "resource":
            uri, text = block.resource.uri, getattr(block.resource, "text", None)
            words = name_of(uri, workspace)
            prompt.attached.append(Attached(words, words != uri, text))
            words += lines_in(uri)
        else:
            raise UsageError(f"Pinocchio takes only text. Leave out the {block.type}.")
        runs_on = prompt.text[-1:].strip() and not re.match(r"[.,;:?!)]*(\s|$)", words)
        prompt.text += f" {words}" if runs_on else words
    if not prompt.text.strip():
        raise UsageError("The prompt is empty.")
    return prompt


def lines_in(uri: str) -> str:
    """An editor gives a selection as #L71:72 or #L71-L72."""
    found = re.search(r"^file:.*#L(\d+)(?:[:-]L?(\d+))?$", uri)
    return f" (lines {found[1]} to {found[2] or found[1]})" if found else ""


def name_of(uri: str, workspace: Path) -> str:
    if not uri.lower().startswith("file:"):
        return uri
    try:
        parts = urlsplit(uri)
        host = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
        path = Path(url2pathname(host + parts.path))
        # The editor may know the workspace by a link. The file keeps its own name,
        # since a rule may be about that.
        for folder in reversed(path.parents):
            if not host and folder.resolve() == workspace:
                return path.relative_to(folder).as_posix()
    except (ValueError, OSError, RuntimeError):
        raise UsageError(f"{uri!r} is not the address of a file.") from None
    is_inside = path.is_relative_to(workspace)
    return path.relative_to(workspace).as_posix() if is_inside else str(path)


def with_attachments(agent: Agent, prompt: Prompt, text: str) -> str:
    """The editor has read the files, but the gate still decides what is sent."""
    files = ""
    for item in prompt.attached:
        try:
            if item.text is None:
                raise ValueError("it is not text")
            if size_of(files + item.text) // 4 > agent.context.budget // 2:
                raise ValueError("files may fill half of --budget")
            if item.is_file:
                approve_reading(agent, item.name)
            files += announce(agent, item.name, clean(item.text)) + "\n\n"
        except (ValueError, OSError, RuntimeError) as error:
            why = str(error).partition(". ")[0].rstrip(".")
            agent.ui.notice(f"Left out {item.name}: {why}.")
    return files + text


def approve_reading(agent: Agent, path: str) -> None:
    """The editor is told of it as a call, since a question must be about one."""
    call = new_call("read_file", path=path)
    agent.ui.show_call(call)
    try:
        request = agent.tools.check(call)
        agent.gate.before_plan(request)
        agent.gate.before_run(request, Action(run=str))
    except (ValueError, OSError) as error:
        agent.ui.show_result(call, f"error: {error}")
        raise
    agent.ui.show_result(call, "Attached by the editor.")
