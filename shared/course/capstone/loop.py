"""Stage 1's steps: a conversation, over a network that sometimes fails."""

import json
import time

from shared.course.capstone.expecting import Unmet, expect
from shared.course.capstone.model import Request, assistant
from shared.course.capstone.step import Stage
from shared.course.capstone.trial import MAX_ASIDE, Trial
from shared.mock import wire
from shared.schema import Json

STAGE = Stage(1, "The loop")


@STAGE.step(
    "Send a line to the model as a user message, and print the answer.",
    'POST {"model": ..., "messages": [{"role": "user", "content": LINE}]} with '
    'the headers "Content-Type: application/json" and "Authorization: Bearer KEY", '
    "and print choices[0].message.content.",
)
async def reply(trial: Trial) -> None:
    trial.start()
    request = await trial.say(f"Say something about {trial.word()}.")
    await trial.shows(trial.answer(request))


@STAGE.step(
    "Send the whole conversation each time, even when two lines arrive at once.",
    "Keep one list, and add both the user's line and the model's reply to it. Finish "
    "a turn before you take the next line.",
    node="In Node, rl.question() drops a line that comes early and rl.on('line') "
    "does not wait: use readline's async iterator.",
)
async def history(trial: Trial) -> None:
    name, question = f"My name is {trial.word()}.", f"What is my name, {trial.word()}?"
    trial.start()
    trial.type(name, question)
    first = await trial.request("a request with the first line")
    expect(question not in first.text(), "The second line was sent before its turn.")
    said = trial.answer(first)
    second = await trial.request("a request with the second line")
    expect_in_order(second, ("user", name), ("assistant", said), ("user", question))


@STAGE.step(
    "At the end of input, finish the turn and exit with status 0.",
    "The input can end while a request is still on its way. Leave the loop when "
    "there is no next line.",
    python="Python's input() raises EOFError there.",
)
async def end_of_input(trial: Trial) -> None:
    trial.start()
    request = await trial.say(f"Say goodbye to {trial.word()}.")
    trial.close_input()
    said = trial.answer(request)
    await trial.exits()
    await trial.shows(said)


@STAGE.step(
    "Ask for a stream, print the text as it arrives, and keep it exactly.",
    'Send "stream": true. A piece from the network can end in the middle of a line '
    "or of a character, so gather bytes and split them at \\n only. Skip lines that "
    'do not begin with "data:". An event\'s "choices" can be empty, and a delta\'s '
    '"content" absent or null.',
    python="Do not use httpx's iter_lines(), which also splits at U+2028.",
    node="In Node, decode with a TextDecoder and { stream: true }.",
)
async def stream(trial: Trial) -> None:
    first, last = trial.word(), trial.word()
    text = f"{first}\nhas a café\u2028and {last}"
    trial.start()
    request = await trial.say(f"Tell me about {trial.word()}.")
    expect(request.body.get("stream") is True, 'The request lacks "stream": true.')
    data = awkward_stream(text, request.usage(assistant(text)))
    pause = data.index("é".encode()) + 1
    trial.exchange.replied(assistant(text))
    trial.exchange.note("The stream pauses inside the é, until line 1 is shown.")
    request.begin_stream(data[:pause])
    await trial.shows(first)
    trial.exchange.note("The rest of the stream is sent.")
    request.end_stream(data[pause:])
    await trial.shows(last)
    expect(
        text in (await trial.say(f"And {trial.word()}?")).text("assistant"),
        f"The reply did not come back as it was streamed, which was {text!a}.",
    )


@STAGE.step(
    "Try again after a 429, waiting as long as its Retry-After header says, and "
    "after a stream that breaks off.",
    "Retry-After is in seconds. A stream that closes with neither a finish_reason "
    "nor [DONE] has broken off: throw away what it held, and send the same messages "
    "again.",
)
async def retry(trial: Trial) -> None:
    line, lost = f"Think about {trial.word()}.", trial.word()
    trial.start()
    request = await trial.say(line)
    refused = time.monotonic()
    trial.refuse(request, 429, "Rate limit reached", wait=1)
    request = await trial.request("the same request again")
    waited = request.arrived - refused
    expect(waited > 0.9, f"It was told to wait 1 s, and waited {waited:.1f} s.")
    expect_in_order(request, ("user", line))
    trial.answer(request)

    request = await trial.say(line := f"Now think about {trial.word()}.")
    trial.exchange.note(f'The stream breaks off after "{lost}".')
    request.begin_stream(b"".join(wire.streamed(assistant(lost))[:-2]))
    request.end_stream()
    request = await trial.request("the same request again")
    expect_in_order(request, ("user", line))
    said = trial.answer(request)
    request = await trial.say(f"And {trial.word()}?")
    expect(lost not in request.text(), f'It kept "{lost}" from the broken stream.')
    expect_in_order(request, ("user", line), ("assistant", said))


@STAGE.step(
    "After an HTTP 400, give up the turn but keep the program and the conversation.",
    "Catch the error around one turn, say what happened, and read the next line. Do "
    "not add an empty assistant message: servers refuse those.",
)
async def failed_turn(trial: Trial) -> None:
    name = f"My name is {trial.word()}."
    bad, later = f"Fail at {trial.word()}.", f"Hi, {trial.word()}."
    trial.start()
    said = trial.answer(await trial.say(name))
    request = await trial.say(bad)
    trial.type(later)
    for _ in range(MAX_ASIDE):
        trial.refuse(request, 400, "This request is refused on purpose.")
        request = await trial.request("a request with the next line")
        if later in request.text("user"):
            return expect_in_order(request, ("user", name), ("assistant", said))
    raise Unmet("It keeps sending a request that the server has refused with a 400.")


def expect_in_order(request: Request, *wanted: tuple[str, str]) -> None:
    """Each text must be in a message with its role, once, and after the one before."""
    places = []
    for role, text in wanted:
        times = request.text(role).count(text)
        expect(times, f'The request has no {role} message with "{text}" in it.')
        expect(times == 1, f'The request has "{text}" {times} times.')
        for index, message in enumerate(request.messages):
            if message["role"] == role and text in message["content"]:
                places.append(index)
    expect(places == sorted(places), "The messages are not in the order they happened.")


def awkward_stream(text: str, usage: Json) -> bytes:
    """What real servers add: a comment, a null, raw UTF-8 and an event of usage."""
    kind = "chat.completion.chunk"
    pieces = [None, *text.partition("\n")]
    choices: list[Json] = [
        {"delta": {"content": piece}, "finish_reason": None} for piece in pieces
    ]
    choices[0]["delta"]["role"] = "assistant"
    choices.append({"delta": {}, "finish_reason": "stop"})
    events = [wire.envelope(kind, choice) for choice in choices]
    events.append({**wire.envelope(kind, {}, usage), "choices": []})
    lines = [f"data: {json.dumps(event, ensure_ascii=False)}" for event in events]
    return "\n\n".join([": keep-alive", *lines, "data: [DONE]", ""]).encode()
