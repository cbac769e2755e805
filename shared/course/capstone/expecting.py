"""The ways in which a step fails."""


class Unmet(Exception):
    """The program did not do what the step expects. The text says what it did."""


class Exited(Unmet):
    """It ended with a status other than 0. The text quotes its last error."""


class Crashed(Exited):
    """It did not choose to end: it left a stack trace, or a signal killed it."""


class Stalled(Unmet):
    """It is still running, but is not doing what we wait for."""


class TimedOut(Stalled):
    pass


class OutOfTime(Unmet):
    """The time for all of the steps together is used up."""


class NotStarted(Unmet):
    """There was no program to judge, so the step's hint would not help."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unmet(otherwise)
