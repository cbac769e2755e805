"""The system prompt. A model knows neither where it is nor how we want it to work,
and every word that we spend on telling it is sent again with each request."""

from shared.options import Options
from shared.outline import outline

PROMPT = """You are Pinocchio, a coding agent. Your tools reach the user's project.
Until a task is done, each reply of yours is a tool call and nothing else.
Start with read_file, even for a question: you know nothing of a file until you read it.
Then make the change with edit_file. If a call fails, correct it and call again.
When all of the task is done, say so briefly. Never lie.
{files}"""


def system_prompt(options: Options) -> str:
    """Our standing orders, and the files' names, so that the model need not guess."""
    return PROMPT.format(files=outline(options))
