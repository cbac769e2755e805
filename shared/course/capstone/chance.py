"""Everything in a step that no program can know beforehand comes from here."""

import random


def new_seed() -> int:
    return random.SystemRandom().randrange(10**9)


class Chance(random.Random):
    """Each trial has its own, so no other step or thread can change what it draws."""

    @classmethod
    def of(cls, seed: int, name: str) -> "Chance":
        return cls(f"{seed} {name}")

    def word(self) -> str:
        pairs = (self.choice("bdfgklmnprstvz") + self.choice("aeiou") for _ in range(5))
        return "".join(pairs)
