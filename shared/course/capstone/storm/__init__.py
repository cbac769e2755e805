"""`pinocchio capstone --storm`: faults that meet, judged by rules, and then shrunk."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from shared.course.capstone.chance import Chance
from shared.course.capstone.expecting import NotStarted, OutOfTime, Unmet
from shared.course.capstone.judge import Judge
from shared.course.capstone.repeat import Repeat
from shared.course.capstone.report import wrapped
from shared.course.capstone.step import Step
from shared.course.capstone.storm.conversation import Conversation
from shared.course.capstone.storm.rules import rule_of
from shared.course.capstone.storm.scenes import SCENES, Scene
from shared.course.capstone.trial import Trial
from shared.text import count, visible

LENGTH = 8  # scenes in a storm
AT_ONCE = min(os.cpu_count() or 1, 4)
ENDING = "Your agent exits, is started again, and is asked a plain question."


@dataclass
class Wreck:
    seed: int
    scenes: list[Scene]  # up to the one in which we noticed
    reached_the_end: bool
    why: Unmet


def drawn(seed: int) -> list[Scene]:
    weights = [scene.weight for scene in SCENES]
    return Chance.of(seed, "scenes").choices(SCENES, weights, k=LENGTH)


def weather(judge: Judge, seed: int, scenes: Sequence[Scene]) -> Wreck | None:
    """Play one storm, as one long step of the capstone's."""
    begun: list[Scene] = []
    reached_the_end = False

    async def play(trial: Trial) -> None:
        nonlocal reached_the_end
        talk = Conversation(trial)
        talk.start()
        for scene in scenes:
            talk.scene += 1
            begun.append(scene)
            await scene.play(talk)
        talk.scene += 1
        talk.answer(await talk.turn())
        reached_the_end = True
        await talk.leave()
        talk.start()
        await trial.shows(talk.answer(await talk.turn()))
        talk.check_traces()

    failed = replace(judge, seed=seed).judge(Step("storm", 5, "", play, ""))
    return Wreck(seed, begun, reached_the_end, failed.why) if failed else None


@contextmanager
def workers(judge: Judge) -> Iterator[tuple[Judge, ThreadPoolExecutor]]:
    """However this ends, each storm under way stops, and ends its processes."""
    stop = threading.Event()

    def check() -> None:
        if stop.is_set():
            raise OutOfTime

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        yield replace(judge, check=check), pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def first_wreck(judge: Judge, storms: int) -> Wreck | None:
    """Storm N has the seed plus N, so that it can be played again alone."""
    seeds = range(judge.seed, judge.seed + storms)
    with workers(judge) as (stoppable, pool):
        found = pool.map(lambda seed: weather(stoppable, seed, drawn(seed)), seeds)
        for number, wreck in enumerate(found, 1):
            show_progress(f"Storm {number} of {storms}")
            if wreck:
                return wreck
    return None


def shrunk(judge: Judge, wreck: Wreck) -> Wreck:
    """One scene alone if that breaks the rule, or else so few that none can go."""

    def first_to_break(tries: list[list[Scene]]) -> Wreck | None:
        with workers(judge) as (stoppable, pool):
            for other in pool.map(lambda s: weather(stoppable, wreck.seed, s), tries):
                if other and rule_of(other.why) is rule_of(wreck.why):
                    return other
        return None

    show_progress(f"Shrinking {count(len(wreck.scenes), 'scene')}")
    alone = [[scene] for scene in dict.fromkeys(reversed(wreck.scenes))]
    wreck = first_to_break([[], *alone]) or wreck
    while len(scenes := wreck.scenes) > 2:
        show_progress(f"Shrinking {count(len(scenes), 'scene')}")
        fewer = [scenes[:n] + scenes[n + 1 :] for n in range(len(scenes))]
        if (smaller := first_to_break(fewer)) is None:
            break
        wreck = smaller
    return wreck


def story(wreck: Wreck, repeat: Repeat) -> str:
    told = [scene.story for scene in wreck.scenes]
    told.append("You say something more." if told else "You say something.")
    told += [ENDING] if wreck.reached_the_end else []
    rows = [wrapped(f"  {number}. ", text) for number, text in enumerate(told, 1)]
    *others, last = sorted({str(scene.lesson) for scene in wreck.scenes}) or ["5"]
    which = f"Lessons {', '.join(others)} and {last}" if others else f"Lesson {last}"
    again = repeat.with_flags("--storm", "1", "--seed", str(wreck.seed))
    return "\n".join(
        [
            "A storm broke a rule. This is the least of it that still does:",
            *rows,
            "",
            wrapped("Problem:  ", str(wreck.why)),
            wrapped("Rule:     ", rule_of(wreck.why).value),
            wrapped("Read:     ", f"{which}."),
            f"To repeat this storm:\n  {visible(again)}",
        ]
    )


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"{text:40}", end="\r", file=sys.stderr, flush=True)


def main(judge: Judge, storms: int, repeat: Repeat) -> int:
    try:
        wreck = first_wreck(judge, storms)
        if wreck and not isinstance(wreck.why, NotStarted):
            wreck = shrunk(judge, wreck)
    finally:
        show_progress("")
    if wreck is None:
        print(
            f"No rule was broken in {count(storms, 'storm')}, from seed {judge.seed}."
        )
    elif isinstance(wreck.why, NotStarted):
        print(wrapped("Problem:  ", str(wreck.why)))
    else:
        print(story(wreck, repeat))
    return 1 if wreck else 0
