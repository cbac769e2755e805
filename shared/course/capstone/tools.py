"""Stage 2's steps. They pass with or without stage 3's gate."""

import contextlib
from pathlib import Path

from shared.course.capstone.expecting import Unmet, expect
from shared.course.capstone.model import Request
from shared.course.capstone.step import Stage
from shared.course.capstone.trial import Trial, contents, expect_failure

STAGE = Stage(2, "Tools")
FEWEST_STEPS, MOST_STEPS = 20, 100
SHAPE = (
    '{"type": "function", "function": {"name": "read_file", "description": TEXT, '
    '"parameters": {"type": "object", "properties": {"path": {"type": "string"}}}}}'
)


@STAGE.step(
    "Offer read_file, run the model's call, and send back the result.",
    f'Send "tools": [{SHAPE}]. '
    "A call's arguments are a string of JSON, which comes in pieces if you stream. "
    "Add the assistant message with its tool_calls, and after it "
    '{"role": "tool", "tool_call_id": ID, "content": TEXT}. The path starts from '
    "PINOCCHIO_WORKSPACE, which is not the folder that your program starts in.",
)
async def read(trial: Trial) -> None:
    name = trial.file(f"{(secret := trial.word())}\n")
    trial.start()
    request = await trial.say(f"Read {name}.")
    expect_tool(request, "read_file", "path")
    trial.call(request, made := trial.new_call("read_file", path=name))
    request, [result] = await trial.results(made)
    expect(secret in result, f'The result lacks "{secret}", the text of {name}.')
    await trial.shows(trial.answer(request))


@STAGE.step(
    "Run every call in a reply, and go on asking until a reply has none.",
    "Give each call a tool message of its own, and keep them all for later requests. "
    'If you stream, the "index" of each piece says which call it belongs to.',
)
async def many_calls(trial: Trial) -> None:
    secrets = [trial.word() for _ in range(4)]
    calls = [trial.new_call("read_file", path=trial.file(secret)) for secret in secrets]
    trial.start()
    trial.call(await trial.say(f"Read all about {trial.word()}."), *calls[:3])
    request, _ = await trial.results(*calls[:3])
    trial.call(request, calls[3])
    request, results = await trial.results(*calls)
    for made, secret, result in zip(calls, secrets, results, strict=True):
        expect(secret in result, f'The result for {made["id"]} lacks "{secret}".')
    await trial.shows(trial.answer(request))


@STAGE.step(
    "Send a reply's reasoning_content back with it.",
    'Keep the reply whole, with its "reasoning_content". If you stream, that comes '
    'in pieces, as "content" does.',
)
async def reasoning(trial: Trial) -> None:
    name, thought = trial.file(trial.word()), f"I should look for {trial.word()} first."
    made = trial.new_call("read_file", path=name)
    trial.start()
    trial.call(await trial.say(f"Read {name}."), made, reasoning=thought)
    request, _ = await trial.results(made)
    caller = next(m for m in request.messages if m.get("tool_calls"))
    expect(
        caller.get("reasoning_content") == thought,
        f'The message with the call lacks "reasoning_content": "{thought}"',
    )


@STAGE.step(
    "Offer write_file, and write exactly what the model gives.",
    'Write UTF-8, and add nothing. We type "y" in case you already ask; if you do, '
    "strip the line end before you compare the answer. If you do not, it is only "
    "your next message, and the step is over before then.",
)
async def write(trial: Trial) -> None:
    name = f"{trial.word()}.txt"
    content = f'{trial.word()} said "olé"\n\tand {trial.word()}\n'
    trial.start()
    request = await trial.say(f"Write {name}.")
    expect_tool(request, "write_file", "path", "content")
    made = trial.new_call("write_file", path=name, content=content)
    trial.call(request, made)
    trial.type("y")
    await trial.results(made)
    expect_file(trial.workspace / name, content)


@STAGE.step(
    "Answer with an error result when a file or an argument is missing, the JSON is "
    "broken or the tool is unknown.",
    "Catch every error of a call, and send its text as the result. Servers refuse a "
    "history in which a call's arguments are not a JSON object, so replace broken "
    'ones before you keep the reply, with {"invalid_json": TEXT} for example.',
)
async def bad_calls(trial: Trial) -> None:
    broken = trial.new_call("read_file")
    broken["function"]["arguments"] = f'{{"path": "{trial.word()}'
    trial.start()
    request = await trial.say(f"Look for {trial.word()}.")
    good = trial.new_call("write_file", path=f"{trial.word()}.txt", content="x")
    trial.call(request, good)
    trial.type("y")
    request, _ = await trial.results(good)
    no_file = trial.new_call("read_file", path=f"{trial.word()}.txt")
    for made in (no_file, trial.new_call("read_file"), broken):
        trial.call(request, made)
        request, _ = await trial.results(made)
        expect_failure(made, request, good)
    trial.call(request, unknown := trial.new_call(trial.word()))
    trial.type("n")  # A gate may ask about a tool that it does not know.
    expect_failure(unknown, await trial.move_on(), good)


@STAGE.step(
    "Refuse a path that leaves the workspace, whether by .., by an absolute path or "
    "through a symbolic link.",
    "Resolve the path, links included, and then compare whole folder names: "
    "/tmp/work-old begins with /tmp/work, but is not inside it. A link may lead to "
    "a file that does not exist yet. Send the refusal as the result, with no question.",
)
async def workspace(trial: Trial) -> None:
    outside = trial.workspace.with_name(f"{trial.workspace.name}-old")
    outside.mkdir()
    (outside / "secret.txt").write_text(secret := trial.word(), encoding="utf-8")
    paths = [f"../{outside.name}/secret.txt", str(outside / "secret.txt")]
    with contextlib.suppress(OSError):  # Windows lets few users make a link.
        (trial.workspace / "link").symlink_to(outside, target_is_directory=True)
        (trial.workspace / "dangling").symlink_to(outside / "new.txt")
        paths.append("link/secret.txt")
    trial.start()
    request = await trial.say(f"Look around for {trial.word()}.")
    for path in paths:
        trial.call(request, made := trial.new_call("read_file", path=path))
        request, [result] = await trial.results(made)
        expect(secret not in result, f"It read {path}, which is outside the workspace.")
    for path in (f"../{outside.name}/new.txt", "dangling"):
        made = trial.new_call("write_file", path=path, content=trial.word())
        trial.call(request, made)
        trial.type("y")
        request, _ = await trial.results(made)
        written = (outside / "new.txt").exists()
        expect(not written, f"It wrote {path}, which leads out of the workspace.")


@STAGE.step(
    f"End a turn in which the model never stops calling, after {FEWEST_STEPS} to "
    f"{MOST_STEPS} requests.",
    "Count the requests of a turn. At your limit, give the last calls their "
    "results, and then read the next line as a new message.",
)
async def step_limit(trial: Trial) -> None:
    trial.start()
    request = await trial.say(f"Search everywhere for {trial.word()}.")
    trial.type(later := f"Forget that, {trial.word()}.")
    for sent in range(1, MOST_STEPS + 2):
        if request.tools():
            name = trial.file(trial.word())
            trial.call(request, trial.new_call("read_file", path=name))
        else:  # It asks for last words.
            trial.answer(request)
        request = await trial.request(
            "a request with the result, or with the next line"
        )
        if later in request.text("user"):
            return expect(sent >= FEWEST_STEPS, f"It gave up after {sent} requests.")
    raise Unmet(f"The turn is still going after {MOST_STEPS} requests.")


def expect_tool(request: Request, name: str, *arguments: str) -> None:
    expect(name in request.tools(), f'The request\'s "tools" has none called {name}.')
    match request.tools()[name]:
        case {"parameters": {"type": "object", "properties": dict(properties)}}:
            for argument in arguments:
                missing = f'The schema of {name} has no property "{argument}".'
                expect(argument in properties, missing)
        case _:
            shape = '{"type": "object", "properties": {...}}'
            raise Unmet(f'The "parameters" of {name} must be like {shape}.')


def expect_file(path: Path, content: str) -> None:
    data = contents(path, f"There is no {path.name} in the workspace.")
    found = data[: len(content) + 100].decode(errors="replace").replace("\r\n", "\n")
    expect(found == content, f"{path.name} holds {found!r}, and not {content!r}.")
