"""Plays 200 storms against a command, and counts each rule that breaks.

In tests/, run `python -m measure.storms COMMAND...`. It goes on after a failure.
"""

import sys
import time
from collections import Counter

from shared.course.capstone import TIMEOUT, storm
from shared.course.capstone.judge import Judge
from shared.course.capstone.storm.rules import rule_of

SEEDS = range(1000, 1200)


def main():
    began, broken = time.monotonic(), Counter()
    with storm.workers(Judge(sys.argv[1:], TIMEOUT)) as (judge, pool):
        found = pool.map(lambda s: storm.weather(judge, s, storm.drawn(s)), SEEDS)
        for wreck in filter(None, found):
            broken[rule_of(wreck.why).value] += 1
            print(f"Seed {wreck.seed}: {wreck.why}", flush=True)
    seconds = time.monotonic() - began
    print(f"{broken.total()} of {len(SEEDS)} broke, in {seconds:.0f} s. {dict(broken)}")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
