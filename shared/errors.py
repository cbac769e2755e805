"""Failures that we expect. Each is shown as one line, with no traceback."""


class Failure(Exception):
    """Ends the turn or, outside a turn, the program."""

    status = 1


class UsageError(Failure):
    """The command line or the environment is wrong. The text gives the cure."""

    status = 2


class ModelError(Failure):
    """The model gave no usable reply."""


class TooLong(ModelError):
    """The request does not fit the model's context window."""


class Cancelled(KeyboardInterrupt):
    """Ctrl-C, or `ui.cancel()`. `except Exception` does not catch it."""

    output: str | None = None  # what the command that it stopped had printed
