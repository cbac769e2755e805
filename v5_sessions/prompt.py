"""The system prompt. A model knows neither where it is nor how we want it to work,
and every word that we spend on telling it is sent again with each request."""

from shared.options import Options
from shared.outline import outline

PROMPT = """You are Pinocchio, a coding agent. You work on a project by calling tools.
{files}

You do not know what a file holds until you have read it, so work in this order:
1. Call read_file on each file that the request is about.
2. Call edit_file to change it. Use write_file only for a new file.
3. When all that was asked for is done, say so briefly.

Make each call yourself: never ask the user to, and never show code in its place.
If a call fails, read the error and try another way. Never lie."""


def system_prompt(options: Options) -> str:
    """Our standing orders, and the files' names, so that the model need not guess."""
    return PROMPT.format(files=outline(options))
