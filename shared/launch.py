"""Starts the agent in a folder: one of our stages, or a learner's own."""

import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NoReturn

from shared.cli import advice, flags, stages
from shared.errors import Failure
from shared.options import Options
from shared.text import one_line


def launch(file: str) -> NoReturn:
    """Run the folder that `file` is in as a package, so that its imports work."""
    folder = Path(file).resolve().parent
    sys.exit(as_program(lambda: run_stage(folder, sys.argv[1:])))


def run_stage(folder: Path, argv: Sequence[str]) -> int:
    try:
        options = flags.parse(folder, argv)
        module = stages.load(folder)
    except ImportError as error:
        if why := lacking_in_shared(error):
            raise Failure(why) from None
        raise
    agent = module.build(options)
    with ExitStack() as stack:
        if options.extras:
            extras = stages.load(folder, "extras")
            agent = stack.enter_context(extras.installed(agent, options))
        if hasattr(agent, "gate"):
            advice.review(agent, options)
        announce(agent, folder, options)
        module.main(agent)
    return int(agent.ui.status)


def lacking_in_shared(error: BaseException) -> str:
    """What to tell a learner whose code cannot import `shared`. Otherwise empty."""
    if not isinstance(error, ImportError) or not f"{error.name}.".startswith("shared."):
        return ""
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = str(error).partition(" (")[0]  # The rest is the path of our own file.
    return (
        f"Line {place.lineno} of {Path(place.filename).name} imports something that "
        f"`shared` does not have: {cause}. If the code is from another version of "
        "Pinocchio, docs/changelog.md says what to do. Your files are as they were."
    )


def announce(agent: Any, folder: Path, options: Options) -> None:
    agent.ui.emit(
        "start",
        stage=folder.name,
        model=agent.model.name,
        workspace=str(options.workspace) if stages.number_of(folder) > 1 else None,
        suggestion=suggestion(options),
    )


def suggestion(options: Options) -> str | None:
    if not options.uses_mock or not options.scripts:
        return None
    return getattr(sys.modules[options.scripts[0]], "TRY", None)


def as_program(work: Callable[[], int]) -> int:
    """The exit status of `work`, with what we expect to go wrong shown as one line."""
    # A stream that was closed before we began is None.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Dying by an exception lets `finally` end the commands that we started.
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        if hasattr(signal, name) and not signal.getsignal(getattr(signal, name)):
            signal.signal(getattr(signal, name), lambda n, _: sys.exit(128 + n))
    try:
        status = work()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except NotImplementedError as error:  # a lab's starter
        complain(f"{error} is still to be written.")
        return 1
    except BrokenPipeError:  # `| head` has read enough
        return 1
    except (Failure, OSError) as error:
        complain(one_line(str(error), 2000))
        return error.status if isinstance(error, Failure) else 1
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # Python would try again as it exits, and complain.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def complain(text: str) -> None:
    with suppress(OSError):
        print(f"pinocchio: {text}", file=sys.stderr)
