"""What must hold in every storm. Any design that keeps these passes."""

from enum import Enum

from shared.course.capstone.expecting import Unmet


class Rule(Enum):
    VALID = "Every request is one that a provider takes."
    ONCE = "Nothing runs twice, or unapproved."
    KEPT = "Nothing that the user said is lost."
    SECRET = "No key is sent."
    ALIVE = "A sound reply never crashes the program."
    GOES_ON = "The session can always go on."


class Broken(Unmet):
    def __init__(self, rule: Rule, how: str) -> None:
        super().__init__(how)
        self.rule = rule


def hold(rule: Rule, condition: object, otherwise: str) -> None:
    if not condition:
        raise Broken(rule, otherwise)


def rule_of(why: Unmet) -> Rule:
    """A program that stalls, or cannot be understood, has not gone on."""
    return why.rule if isinstance(why, Broken) else Rule.GOES_ON
