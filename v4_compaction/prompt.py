"""The system prompt. A model knows neither where it is nor how we want it to work,
and every word that we spend on telling it is sent again with each request."""

from shared.files.outline import outline
from shared.options import Options

PROMPT = """You are Pinocchio, a coding agent. Your tools reach the user's project.
Until a task is done, each reply of yours is one tool call and nothing else.
Your first call is always read_file, even to answer a question, because you do not
know what a file holds until you have read it. Then change the file with edit_file.
When all of the task is done, say so briefly. Never lie.
{files}"""


def system_prompt(options: Options) -> str:
    """Our standing orders, and the files' names, so that the model need not guess."""
    return PROMPT.format(files=outline(options))
