"""The ways in which a step fails, and the words that no program can know."""

import random


class Unmet(Exception):
    """The program did not do what the step expects. The text says what it did."""


class TimedOut(Unmet):
    pass


class NotStarted(Unmet):
    """There was no program to judge, so the step's hint would not help."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unmet(otherwise)


def word() -> str:
    pairs = (random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(5))
    return "".join(pairs)
