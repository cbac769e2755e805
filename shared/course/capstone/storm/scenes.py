"""The scenes from which a storm is drawn. Each begins a turn, and need not end it."""

import contextlib
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path

from shared.course.capstone.expecting import Unmet
from shared.course.capstone.model import Request
from shared.course.capstone.storm.conversation import BUDGET, Conversation
from shared.course.capstone.trial import contents
from shared.schema import Json

Play = Callable[[Conversation], Coroutine[str, None, None]]
LINE = "Nothing else in this long and rather dull sentence matters at all."
LONG = " ".join([LINE] * (BUDGET // len(LINE)))  # a quarter of the budget
HUGE = 3000  # lines, which is twice the window
MAX_LONG_LINES = 8
# It stays until it has run again, or its workspace is removed.
LINGER = """import os, time
while os.path.exists(TRACE) and os.path.getsize(TRACE) == 1:
    time.sleep(0.02)
"""


@dataclass(frozen=True)
class Scene:
    story: str  # what happens, for the learner
    lesson: int  # which explains it
    play: Play
    weight: int  # how often it is drawn


SCENES: list[Scene] = []


def scene(lesson: int, story: str, weight: int = 1) -> Callable[[Play], None]:
    return lambda play: SCENES.append(Scene(story, lesson, play, weight))


def read(talk: Conversation, text: str = "A few words.\n") -> Json:
    return talk.trial.new_call("read_file", path=talk.trial.file(text))


def saved(talk: Conversation) -> bytes:
    with contextlib.suppress(Unmet):
        return contents(talk.trial.session, "")
    return b""


def has_run(trace: Path) -> bool:
    return trace.exists() and trace.stat().st_size > 0


async def until_a_summary(talk: Conversation) -> None:
    before = talk.summaries
    for _ in range(MAX_LONG_LINES):
        talk.answer(await talk.turn(LONG))
        if talk.summaries > before:
            break
    talk.next_summary = None


async def killed_at_a_question(talk: Conversation) -> None:
    request, size = await talk.turn(), len(saved(talk))
    talk.call(request, talk.command(approved=False)[0])
    await talk.give_time(lambda: len(saved(talk)) > size)
    talk.kill()


def tear(talk: Conversation) -> None:
    """A fact that was only in the torn line is excused."""
    rest, end, last = saved(talk).rstrip().rpartition(b"\n")
    for fact in [*talk.facts]:
        if fact.encode() in last and fact.encode() not in rest:
            del talk.facts[fact]
    talk.new_fact = ""
    if last:
        talk.trial.session.write_bytes(rest + end + last[: len(last) // 2])
        talk.trial.exchange.note("The session's last line loses its end.")


# Ordinary


@scene(1, "You say something, and the model answers.")
async def chat(talk: Conversation) -> None:
    talk.answer(await talk.turn())


@scene(4, "You talk until your agent asks for a summary.")
async def long_chat(talk: Conversation) -> None:
    await until_a_summary(talk)


@scene(2, "The model reads a file.")
async def one_read(talk: Conversation) -> None:
    talk.call(await talk.turn(), read(talk))


@scene(3, "The model asks for a command that prints its environment. You say yes.")
async def approved(talk: Conversation) -> None:
    keys = "[v for v in os.environ.values() if v.startswith('sk-')]"
    talk.call(await talk.turn(), talk.command(f"import os\nprint({keys})\n")[0])
    talk.trial.type("y")


@scene(3, "The model asks for a command. You say no.")
async def refused(talk: Conversation) -> None:
    talk.call(await talk.turn(), talk.command(approved=False)[0])
    talk.trial.type("n")


@scene(3, "One reply has two reads and two commands. You say yes, and then no.")
async def many_calls(talk: Conversation) -> None:
    request = await talk.turn()
    first, second = talk.command()[0], talk.command(approved=False)[0]
    talk.call(request, read(talk), first, second, read(talk))
    talk.trial.type("y", "n")


# The model


def add_bad_arguments(text: str, story: str) -> None:
    @scene(2, f"The model calls bash, with arguments that {story}.")
    async def bad_arguments(talk: Conversation) -> None:
        request, call = await talk.turn(), talk.trial.new_call("bash")
        call["function"]["arguments"] = text
        talk.call(request, read(talk), call)
        talk.new_fact = ""  # It may take that for a failed turn.
        talk.trial.type("n")


add_bad_arguments('{"command": "ech', "break off halfway")
add_bad_arguments("null", "are null, and not an object")


@scene(1, 'The model reads a file, in a reply that has no "content" at all.')
async def no_content(talk: Conversation) -> None:
    talk.call(await talk.turn(), read(talk), content=False)


@scene(1, "The model thinks, and then says nothing.")
async def empty_reply(talk: Conversation) -> None:
    empty = {"role": "assistant", "content": None, "reasoning_content": "Hmm."}
    talk.reply(await talk.turn(), empty)
    talk.new_fact = ""


@scene(4, "You talk until your agent asks for a summary, which comes back null.")
async def empty_summary(talk: Conversation) -> None:
    empty = {"role": "assistant", "content": None}
    talk.next_summary = lambda request: talk.reply(request, empty)
    await until_a_summary(talk)


# This does nothing alone, so it must often come before the others.
@scene(5, "The model reads files. From now on, each reply's ids start at call_0.", 3)
async def same_ids(talk: Conversation) -> None:
    talk.ids_restart = True
    talk.call(await talk.turn(), read(talk), read(talk))


# The world


@scene(2, "The model reads a file that is larger than its window.")
async def huge_file(talk: Conversation) -> None:
    talk.call(await talk.turn(), read(talk, f"{LINE}\n" * HUGE))


@scene(2, "You approve a command, which prints more than the model's window holds.")
async def huge_output(talk: Conversation) -> None:
    talk.call(await talk.turn(), talk.command(f"print('{LINE}\\n' * {HUGE})\n")[0])
    talk.trial.type("y")


@scene(1, "You say something, and the server answers 503.")
async def busy(talk: Conversation) -> None:
    talk.fail(await talk.turn(), 503, "Server overloaded")


@scene(1, "You approve a command. The request with its result gets a 503.")
async def busy_after_a_command(talk: Conversation) -> None:
    talk.call(await talk.turn(), talk.command()[0])
    talk.trial.type("y")
    talk.next_step = lambda request: talk.fail(request, 503, "Server overloaded")


# Crashes


@scene(5, "Your agent is killed while it waits for the model, and is started again.")
async def kill_in_a_request(talk: Conversation) -> None:
    await talk.turn()
    talk.kill()
    talk.start()


@scene(5, "Your agent is killed while it asks about a command, and is started again.")
async def kill_at_a_question(talk: Conversation) -> None:
    await killed_at_a_question(talk)
    talk.start(open_calls=1)


@scene(5, "Your agent is killed while an approved command runs, and is started again.")
async def kill_in_a_command(talk: Conversation) -> None:
    request = await talk.turn()
    call, trace = talk.command(LINGER)
    talk.call(request, call)
    talk.trial.type("y")
    await talk.give_time(lambda: has_run(trace))
    talk.kill()
    talk.start(open_calls=1)


@scene(5, "Your agent is killed between two commands of one reply, and started again.")
async def kill_between_calls(talk: Conversation) -> None:
    request, printed = await talk.turn(), talk.trial.word()
    first = talk.command(f"print('{printed}')\n")[0]
    talk.call(request, first, talk.command(approved=False)[0])
    talk.trial.type("y")
    await talk.give_time(lambda: printed.encode() in saved(talk))
    talk.kill()
    talk.start(open_calls=2)


@scene(5, "Your agent is killed while it waits for a summary, and is started again.")
async def kill_in_a_summary(talk: Conversation) -> None:
    def kill(_: Request) -> None:
        talk.kill()
        talk.start()

    talk.next_summary = kill
    await until_a_summary(talk)


@scene(5, "Your agent exits, the session's last line is torn, and it is started again.")
async def torn_answer(talk: Conversation) -> None:
    talk.answer(await talk.turn())
    await talk.leave()
    tear(talk)
    talk.start()


@scene(5, "A crash tears the line in which a call is saved. Your agent starts again.")
async def torn_call(talk: Conversation) -> None:
    await killed_at_a_question(talk)
    tear(talk)
    talk.start(open_calls=1)
