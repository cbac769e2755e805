"""v5 inside an editor, over the Agent Client Protocol."""

from collections.abc import Sequence

from shared.cli import flags, stages
from shared.errors import UsageError

HELP = """\
usage: pinocchio acp [OPTIONS]

v5 as an Agent Client Protocol agent, which an editor starts and talks to on stdio.
It takes the options and extras of `pinocchio v5 --help`, except for -p, --json,
--cwd, --continue and a session file. The settings for an editor are in:
  {page}"""
NOT_HERE = (
    "The editor chooses the folder and the session, and sends the prompts. "
    "Leave out -p, --json, --cwd, --continue and the session file."
)


def main(argv: Sequence[str]) -> int:
    v5, words = stages.STAGES[-1], {word.partition("=")[0] for word in argv}
    if words & {"-h", "--help"}:
        print(HELP.format(page=v5 / "extras" / "acp" / "README.md"))
        return 0
    options = flags.parse(v5, [*argv, "--cwd", "."])  # Each session has its own.
    chosen = [options.prompt, options.json, options.session, options.resume_latest]
    if any(chosen) or "--cwd" in words:
        raise UsageError(NOT_HERE)

    from .server import serve  # Only this needs the SDK.

    serve(options)
    return 0
