"""What the grader tells the process that runs a student's code."""

from dataclasses import dataclass, field

from shared.course.lab.isolation import WAITING, Time

ORDERS, JOURNAL, WORK = "orders.json", "journal.jsonl", "work"  # in its folder
COMPUTING, IDLE = "computing", "idle"  # the two ways to hang
SLOWER = 4  # than the solution, after a hang
UNMEASURED = [0.25, 1.0]  # what a check is taken to need, where there is no solution


@dataclass
class Orders:
    lab: str
    patience: float
    checks: list[str] | None = None  # None: all of them, and list them first
    usual: dict[str, list[float]] = field(default_factory=dict)  # the solution's Time
    hangs: list[str] = field(default_factory=list)  # the kinds that there have been

    def limit(self, check: str) -> Time:
        """Code that has hung once may hang in every check, so it then gets less."""
        computing, in_all = self.patience, self.patience * WAITING
        usual = Time(*self.usual.get(check, UNMEASURED))
        if COMPUTING in self.hangs:
            computing = min(computing, 0.2 + SLOWER * usual.computing)
        if IDLE in self.hangs:
            in_all = min(in_all, 1 + SLOWER * usual.in_all)
        return Time(computing, in_all)

    def note_hang(self, check: str, spent: Time) -> str:
        kind = COMPUTING if spent.computing > self.limit(check).computing else IDLE
        self.hangs.append(kind)
        return kind
