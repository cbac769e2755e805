"""Stage 3's steps: nothing changes without a yes, and then a shell."""

from shared.course.capstone.expecting import expect
from shared.course.capstone.step import Stage
from shared.course.capstone.tools import expect_file, expect_tool
from shared.course.capstone.trial import Trial, expect_failure, result_of

STAGE = Stage(3, "Permissions")


@STAGE.step(
    "Ask before each write, and do it only after a clear yes.",
    "Read the answer from the same source of lines as the messages, once for each "
    "call. Compare the whole answer, not its first letter. An empty line and the end "
    "of input are a no, and a no gets a result that says so.",
)
async def gate(trial: Trial) -> None:
    allowed, refused = f"{trial.word()}.txt", f"{trial.word()}.txt"
    content = trial.word()
    approved = trial.new_call("write_file", path=allowed, content=content)

    def expect_no_file(after: str) -> None:
        expect(not (trial.workspace / refused).exists(), f"It wrote {refused} {after}.")

    trial.start()
    request = await trial.say(f"Write about {trial.word()}.")
    for answer in ("n", "you must not", ""):
        made = trial.new_call("write_file", path=refused, content=content)
        if answer == "n":
            trial.call(request, approved, made)
            trial.type("y", answer)
        else:
            trial.call(request, made)
            trial.type(answer)
        request = await trial.move_on()
        expect_no_file(f'although the answer was "{answer}"')
        expect_file(trial.workspace / allowed, content)
        expect_failure(made, request, approved)
    trial.call(request, trial.new_call("write_file", path=refused, content=content))
    trial.close_input()
    await trial.exits()
    expect_no_file("although the input ended with no answer")


@STAGE.step(
    "Offer bash, ask first, run the command in the workspace, and send back its "
    "stdout, stderr and exit status.",
    "Hand the command to a shell, with the workspace as its working folder. A "
    "command that fails still has output, and the model needs it, with the status "
    "as a number.",
)
async def shell(trial: Trial) -> None:
    out, err, status = trial.word(), trial.word(), trial.chance.randrange(101, 124)
    source = f"import sys\nprint('{out}')\nprint('{err}', file=sys.stderr)\n"
    made = trial.new_call("bash", command=trial.script(f"{source}sys.exit({status})\n"))
    trial.start()
    request = await trial.say(f"Test {trial.word()}.")
    expect_tool(request, "bash", "command")
    trial.call(request, made)
    trial.type("y")
    request, [result] = await trial.results(made)
    for text, what in [(out, "stdout"), (err, "stderr"), (str(status), "exit status")]:
        expect(text in result, f'The result lacks "{text}", the command\'s {what}.')
    trace = trial.workspace / trial.word()
    command = trial.script(f"open('{trace.name}', 'w').close()\n")
    made = trial.new_call("bash", command=command)
    trial.call(request, made)
    trial.type("n")
    request = await trial.move_on()
    expect(not trace.exists(), 'It ran the command although the answer was "n".')
    result_of(made, request)


@STAGE.step(
    "Give a command neither your API key nor your stdin.",
    "One command here prints its environment, so take PINOCCHIO_API_KEY out of "
    "that. The other reads its stdin to the end, so give it an empty one, or it "
    "waits for ever.",
    python="In Python, that is stdin=subprocess.DEVNULL.",
    node="In Node, that is 'ignore' as the first item of stdio.",
)
async def isolation(trial: Trial) -> None:
    done = trial.word()
    # Only our own variables: the rest of the learner's environment is not for show.
    ours = "[v for k, v in os.environ.items() if k.startswith('PINOCCHIO_')]"
    trial.start()
    request = await trial.say(f"Look into {trial.word()}.")
    for printed in (ours, "sys.stdin.read()"):
        source = f"import os, sys\nprint({printed}, '{done}')\n"
        made = trial.new_call("bash", command=trial.script(source))
        trial.call(request, made)
        trial.exchange.note(f"That script prints {printed}.")
        trial.type("y")
        request, [result] = await trial.results(made)
        expect(trial.model.key not in result, "The API key is in the command's result.")
        expect(done in result, f'The result lacks "{done}", which the command prints.')
