"""A small model writes good code in a code block, and nonsense in a call's JSON. So
its call only names the file, and the tool asks for the new text in a second request."""

from copy import copy
from pathlib import Path

from shared.errors import ErrorResult
from shared.files.globs import Place
from shared.files.textfile import TextFile
from shared.llm.messages import ToolCall, new_call
from shared.options import Options
from shared.rules import Rule

from ...agent import Agent
from ...files import FILE_TOOLS, TEXT
from ...permissions import DENIED
from ...prompt import PROMPT
from ...tools import Action, Request, Tool, Toolbox
from .. import Extended
from .editor import new_text
from .outline import outline

MAX_FILE = 8000  # characters. A small model must write out every one of them again.
HIDDEN = {"list_dir", "write_file", "edit_file"}
SMALL_PROMPT = """You are Pinocchio, a coding agent. Your tools reach the project.
Until a task is done, each reply of yours is one tool call and nothing else.
To change or create a file, call change_file. To answer a question, call read_file
or bash, because you do not know what a file holds or what a program prints.
When all of the task is done, say so briefly. Never lie."""
ABOUT = "Change or create one file. Say in plain words what must be different."
PARAMETERS = {
    "type": "object",
    "properties": {"path": TEXT, "instruction": TEXT},
    "required": ["path", "instruction"],
}


def install(agent: Extended, options: Options) -> None:
    def plan(path: Path, instruction: str, name: str) -> Action:
        return change_file(agent, path, instruction, name)

    agent.prompt = agent.prompt.replace(PROMPT, SMALL_PROMPT) + "\n" + outline(options)
    tools = [tool for tool in agent.tools.tools if tool.name not in HIDDEN]
    agent.tools.tools = [*tools, Tool("change_file", ABOUT, PARAMETERS, plan)]
    agent.gate.checks.append(keep_name)
    # The gate judges the read and the write that the tool makes.
    agent.gate.rules.append(Rule("allow", "change_file"))


def keep_name(request: Request) -> None:
    """`path` has had its links followed, but a rule may be about a link's own name."""
    if request.tool.name == "change_file":
        request.arguments["name"] = request.path


def change_file(agent: Extended, path: Path, instruction: str, name: str) -> Action:
    for tool in ("read_file", "write_file", "edit_file"):  # before anything is paid for
        if agent.gate.look_up(tool, Place(agent.gate.root, name)) == "deny":
            raise PermissionError(DENIED)
    old = read(agent, path, name) if path.exists() else ""
    new = new_text(agent, name, old, instruction)
    if old:  # As an edit, it fails if the text that we read is no longer there.
        call = new_call("edit_file", path=name, old=old, new=new)
    else:
        call = new_call("write_file", path=name, content=new)
    return Action(lambda: run(agent, call))


def read(agent: Extended, path: Path, name: str) -> str:
    """The whole text, if the gate lets the model read it."""
    shown = run(agent, new_call("read_file", path=name))
    if isinstance(shown, ErrorResult):
        raise shown.cause
    text = TextFile(path).text
    if len(text) > MAX_FILE:
        raise ValueError(f"{name} has over {MAX_FILE:,} characters. Use bash for it.")
    if text and shown != text:
        raise ValueError(f"{name} cannot be shown as it is. Use bash for it.")
    return text


def run(agent: Extended, call: ToolCall) -> str:
    """A call of one of v5's own file tools, on the path that every call takes."""
    inner = copy(agent)  # It shares the gate and the screen.
    inner.tools = Toolbox(agent.tools.workspace, FILE_TOOLS)
    return Agent.run(inner, call)
