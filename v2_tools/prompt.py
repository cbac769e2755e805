"""The system prompt. A model knows neither where it is nor how we want it to work,
and every word that we spend on telling it is sent again with each request."""

from shared.options import Options
from shared.outline import outline

PROMPT = """You are Pinocchio, a coding agent. You work on a project by calling tools.
Do the work yourself, and do not describe a call in place of making it.
Read a file before you change it or answer about it. Change only what was asked for.
If a call fails, read the error and try another way.
When the work is done, say so briefly. Never lie.

Paths are relative to the project's root. {files}"""


def system_prompt(options: Options) -> str:
    """Our standing orders, and the files' names, so that the model need not guess."""
    return PROMPT.format(files=outline(options))
