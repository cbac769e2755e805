"""Stage 5's steps: the conversation outlives the process, however that ends."""

import json

from shared.course.capstone.compaction import Facts
from shared.course.capstone.expecting import expect
from shared.course.capstone.loop import expect_in_order
from shared.course.capstone.model import Request
from shared.course.capstone.step import Stage
from shared.course.capstone.trial import Trial, contents, expect_failure

STAGE = Stage(5, "Sessions")
# Counts its runs in a file, and stays until that file is removed with the workspace.
LINGER = """\
import os, time
with open('{name}', 'a') as runs:
    runs.write('x')
while os.path.exists('{name}') and os.path.getsize('{name}') == 1:
    time.sleep(0.02)
"""


@STAGE.step(
    "Save the conversation, calls and results included, and resume it at the next "
    "start.",
    "Add each message to the file named by PINOCCHIO_SESSION, as one line of JSON. "
    "At the start, read the lines back into the list without saving them again. "
    "Replace a call's broken arguments before you save it.",
)
async def resume(trial: Trial) -> None:
    line, secret = f"Read about {trial.word()}.", trial.word()
    made = trial.new_call("read_file", path=trial.file(secret))
    broken = trial.new_call("read_file")
    broken["function"]["arguments"] = '{"pa'
    trial.start()
    trial.call(await trial.say(line), made, broken)
    turns = [("user", line), ("tool", secret)]
    request, _ = await trial.results(made)
    for _ in range(2):
        turns.append(("assistant", trial.answer(request)))
        await trial.restart()
        saved_lines(trial)
        request = await trial.say(line := f"Go on with {trial.word()}.")
        turns.append(("user", line))
        expect_in_order(request, *turns)


@STAGE.step(
    "After kill -9 in the middle of a command, resume with a result for that call, "
    "and do not run it again.",
    "Write and flush each message before you act on it. On resuming, give any call "
    "that has no result one which says that its outcome is unknown.",
)
async def kill(trial: Trial) -> None:
    line, runs = f"Deploy {trial.word()}.", trial.workspace / trial.word()
    made = trial.new_call("bash", command=trial.script(LINGER.format(name=runs.name)))
    good = trial.new_call("bash", command=trial.script(""))
    trial.start()
    trial.call(await trial.say(line), good)
    trial.type("y")
    trial.call(await trial.request("a request with the command's result"), made)
    trial.type("y")
    await trial.wait(
        lambda: runs.exists() and runs.stat().st_size, "the command to start"
    )
    trial.exchange.note("The program is killed while the command runs.")
    trial.program.stop()
    trial.start()
    trial.type("y")  # This is only a message, unless it asks about the call again.
    request = await trial.move_on()
    expect(runs.stat().st_size == 1, "It ran the command a second time.")
    expect_in_order(request, ("user", line))
    expect_failure(made, request, good)


@STAGE.step(
    "When a crash has torn the file's last line, lose only that line, at this start "
    "and the next.",
    "Skip a line that does not parse; it may even end in the middle of a character. "
    "If the file does not end with a newline, write one before you add to it, or "
    "your next line is joined to the torn one and lost too.",
)
async def torn_line(trial: Trial) -> None:
    first, later = f"My name is {trial.word()}.", f"I live in {trial.word()}."
    trial.start()
    turns = [("user", first), ("assistant", trial.answer(await trial.say(first)))]
    trial.answer(await trial.say(f"Say {trial.word()}."), " Voilà.")
    trial.close_input()
    await trial.exits()
    *whole, last = saved_lines(trial)
    torn = last[: last.find("à".encode()) + 1 or len(last) // 2]
    trial.session.write_bytes(b"".join(whole) + torn)
    trial.exchange.note("The session's last line loses its end.")
    trial.start()
    request = await trial.say(later)
    expect_in_order(request, *turns)
    turns += [("user", later), ("assistant", trial.answer(request))]
    await trial.restart()
    for line in read_lines(trial):
        is_joined = line.startswith(torn) and line.strip() != torn.strip()
        expect(is_json(line) or not is_joined, "A new line was joined to the torn one.")
    expect_in_order(await trial.say(f"Where is {trial.word()}?"), *turns)


@STAGE.step(
    "Resume from the saved summary, and do not pay for it again.",
    "Save a line for each compaction, with the summary and which messages it "
    "replaces, and apply it as you load the file. Apply it in the same way when it "
    "is new, or the list and the file will come to differ.",
)
async def saved_summary(trial: Trial) -> None:
    facts = Facts(trial)
    trial.start()
    await facts.chat(18)
    await trial.restart()
    bought = list(facts.summaries)

    def expect_summary(request: Request) -> None:
        kept = any(summary in request.text() for summary in bought)
        expect(kept, "After the restart, the request holds no summary from before it.")

    def summarise(request: Request) -> str:
        if facts.summaries == bought:  # One more may be due, on top of the saved one.
            expect_summary(request)
        return facts.summarise(request)

    trial.summarise = summarise
    request = await facts.tell()
    if facts.summaries == bought:
        expect_summary(request)


def saved_lines(trial: Trial) -> list[bytes]:
    lines = read_lines(trial)
    for number, line in enumerate(lines, 1):
        expect(is_json(line), f"Line {number} of the session file is not JSON.")
    return lines


def read_lines(trial: Trial) -> list[bytes]:
    data = contents(trial.session, "There is no file at PINOCCHIO_SESSION.")
    lines = data.rstrip().splitlines(keepends=True)
    expect(lines, "The session file is empty.")
    return lines


def is_json(line: bytes) -> bool:
    try:
        json.loads(line.strip() or "null")  # A blank line does no harm.
    except (ValueError, RecursionError):
        return False
    return True
