"""The HTML of the labs, and of the box in which an agent is talked to."""

import json
from collections.abc import Sequence
from html import escape
from string import Template

from shared.cli import stages
from shared.cli.flags import FAULTS
from shared.course.book.code import sentence
from shared.course.book.contents import LESSONS, title_of
from shared.course.book.document import read
from shared.course.demo import script_of
from shared.course.lab.catalogue import Lab, all_labs
from shared.mock.chat import Run

WITHOUT_A_SHELL = {"Fix the failing test.": "Replace world with stranger in greet.py."}
LABS = """<section class="page" id="labs"><h1>Labs</h1>
<p>Each lab is a stage with something missing or wrong. You change the code here, and
the terminal's own checks judge it. Your work is kept in this browser.</p>"""
RUN_HERE = """<p class="caption">In this page, Talk to my agent does what
<code>pinocchio lab run</code> does, and always shows the request.</p>"""
NEEDS_TERMINAL = """<p class="warning">This lab needs a terminal. It is about what a
command can see, and a browser has no shell to run one in. Install Pinocchio, and run
<code>pinocchio lab start {name}</code>.</p>"""


def lab_sections() -> str:
    labs, index = all_labs().values(), LABS
    for number, stage in enumerate(stages.STAGES, 1):
        index += f"<h2>{escape(title_of(LESSONS[number - 1]))}</h2>"
        index += "".join(card(lab) for lab in labs if lab.stage == stage)
    return f"{index}</section>" + "".join(map(lab_section, labs))


def card(lab: Lab) -> str:
    """The page copies it to each place where a lesson offers the lab."""
    state = "Needs a terminal" if lab.needs_shell else "Open"
    return (
        f'<a class="lab-card" href="#lab/{lab.name}" data-card="{lab.name}">'
        f"<b>{escape(lab.title)}</b> <code>{lab.name}</code> <i>{state}</i></a>"
    )


def lab_section(lab: Lab) -> str:
    about = {
        "name": lab.name,
        "hints": [hint.strip() for hint in lab.hints],
        "edited": list(dict.fromkeys(edit["file"] for edit in lab.edits)),
        "talk": scene(lab.number, lab.scene() or script_of(lab.stage), lab.files),
    }
    return Template(read("live/lab.html")).substitute(
        name=lab.name,
        title=escape(lab.title),
        lesson=f"{lab.stage.name}/README.md",
        number=lab.number,
        warning=NEEDS_TERMINAL.format(name=lab.name) if lab.needs_shell else "",
        brief="".join(map(paragraph, filter(None, lab.brief.splitlines()))),
        note=RUN_HERE if "lab run" in lab.brief and not lab.needs_shell else "",
        about="" if lab.needs_shell else escape(json.dumps(about)),
    )


def paragraph(line: str) -> str:
    """A brief is plain text, with a line for each paragraph or item."""
    kind = "item" if line.startswith("- ") else ""
    return f'<p class="{kind}">{sentence(line.removeprefix("- "))}</p>'


def scene(number: int, runs: Sequence[Run], files: dict[str, str]) -> dict[str, object]:
    """A conversation starts as the demo does, and offers the demo's lines."""
    texts = (say.text for run in runs for say in run.turns)
    lines = dict.fromkeys(WITHOUT_A_SHELL.get(text, text) for text in texts)
    return {"stage": number, "flags": runs[0].flags, "lines": [*lines], "files": files}


def templates() -> str:
    scenes = {
        stage.name[:2]: scene(number, script_of(stage), {})
        for number, stage in enumerate(stages.STAGES, 1)
    }
    faults = "".join(
        f'<option value="{name}">{name}: {escape(does)}</option>'
        for name, does in FAULTS.items()
    )
    talk = Template(read("live/talk.html"))
    filled = talk.substitute(scenes=escape(json.dumps(scenes)), faults=faults)
    return filled + read("live/bench.html")
