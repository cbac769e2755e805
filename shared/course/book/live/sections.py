"""The HTML of the labs, and of the box in which an agent is talked to."""

import json
import shlex
from collections.abc import Sequence
from html import escape
from string import Template

from shared.cli import stages
from shared.cli.flags import FAULTS
from shared.course.book.contents import LESSONS, PATH, title_of
from shared.course.book.document import read
from shared.course.book.prose import rendered
from shared.course.capstone.judge import STEPS
from shared.course.capstone.step import WIRE
from shared.course.demo import script_of
from shared.course.lab.catalogue import Lab, all_labs
from shared.mock.chat import Run

WITHOUT_A_SHELL = {"Fix the failing test.": "Replace world with stranger in greet.py."}
LABS = """<section class="page" id="labs"><h1>Labs</h1>
<p>Each lab is a stage with something missing or wrong. You change the code here, and
the terminal's own checks judge it. Your work is kept in this browser.</p>"""
RUN_HERE = """<p class="caption">In this page, Talk to my agent stands for
<code>lab run</code>, and Trace under it for <code>trace</code>. A real model needs a
terminal.</p>"""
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
        "talk": scene(f"lab run {lab.name}", lab.scene() or script_of(lab.stage))
        | {"stage": lab.number, "files": lab.files},
    }
    return Template(read("live/lab.html")).substitute(
        name=lab.name,
        title=escape(lab.title),
        lesson=f"{lab.stage.name}/README.md",
        number=lab.number,
        warning=NEEDS_TERMINAL.format(name=lab.name) if lab.needs_shell else "",
        brief=rendered("LAB.md", lab.brief, []),
        note=RUN_HERE if "`pinocchio" in lab.brief and not lab.needs_shell else "",
        about="" if lab.needs_shell else escape(json.dumps(about)),
    )


def scene(words: str, runs: Sequence[Run]) -> dict[str, object]:
    """A conversation offers the lines of its runs, with an empty one between two."""
    texts = [text for run in runs for text in ["", *(say.text for say in run.turns)]]
    lines = [WITHOUT_A_SHELL.get(text, text) for text in texts[1:]]
    return {"command": f"pinocchio {words} {shlex.join(runs[0].flags)}", "lines": lines}


def templates() -> str:
    scenes = [scene(stage.name[:2], script_of(stage)) for stage in stages.STAGES]
    faults = "".join(
        f'<option value="{name}">{name}: {escape(does)}</option>'
        for name, does in FAULTS.items()
    )
    talk = Template(read("live/talk.html"))
    filled = talk.substitute(scenes=escape(json.dumps(scenes)), faults=faults)
    first = escape(stages.example("first_request.py"))
    steps = [
        {"name": s.name, "stage": s.stage, "isCore": s.name not in WIRE} for s in STEPS
    ]
    about = {"steps": steps, "pages": [*PATH, "docs/teaching.md"]}
    bench = Template(read("live/bench.html"))
    return filled + bench.substitute(first=first, course=escape(json.dumps(about)))
