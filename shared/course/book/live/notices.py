"""The page that gives the licence of everything that the live book carries."""

import json
import re
from html import escape
from importlib.metadata import Distribution, distribution

from shared.course.book.live.sources import distributions
from shared.course.book.live.vendor import ACE, LICENCES, PYODIDE

ABOUT = """<h1>Licences</h1>
<p>This file carries the software below. Pyodide is unchanged. Its source, which names
the C libraries that are compiled into it, is at
<a href="https://github.com/pyodide/pyodide">github.com/pyodide/pyodide</a>.</p>"""
PYTHON_NOTICE = "Copyright (c) 2001 Python Software Foundation; All Rights Reserved"
LICENCE_FILE = re.compile(r"(?i)[^/]+\.dist-info/(licenses/|licen[cs]e|copying)")


def licences_section(ace_licence: str) -> str:
    listed = LICENCES.files("licenses/MPL-2.0.json", "licenses/Python-2.0.1.json")
    mozilla, python = (json.loads(data)["licenseText"] for data in listed.values())
    texts = {
        f"Pyodide {PYODIDE.version}": mozilla,
        "Python": f"{PYTHON_NOTICE}\n\n{python}",
        f"Ace {ACE.version}": ace_licence,
    }
    for package in [*distributions(), distribution("pinocchio-tutorial")]:
        texts[f"{package.name} {package.version}"] = licence_of(package)
    folds = "".join(
        f"<details><summary>{escape(name)}</summary><pre>{escape(text)}</pre></details>"
        for name, text in texts.items()
    )
    return f'<section class="page" id="licences">{ABOUT}{folds}</section>'


def licence_of(package: Distribution) -> str:
    files = [f for f in package.files or [] if LICENCE_FILE.match(f.as_posix())]
    texts = [file.read_text(encoding="utf-8") for file in files]
    return "\n\n".join(texts or package.metadata.get_all("License-Expression", []))
