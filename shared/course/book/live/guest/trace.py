"""The trace of a session that the page holds."""

from shared.course.trace import drawing
from shared.course.trace.entries import read
from shared.course.trace.findings import Findings
from shared.errors import UsageError


def page(text: str, name: str) -> str:
    try:
        lines = text.encode(errors="replace").splitlines()
        return drawing.page(Findings(*read(lines)), name)
    except UsageError as why:
        return f'<body style="background: white">{why}'
