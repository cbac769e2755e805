"""Stage 4's steps: conversations several times as long as the budget."""

from shared.course.capstone.expecting import expect
from shared.course.capstone.model import Request
from shared.course.capstone.step import Stage
from shared.course.capstone.trial import Trial

STAGE = Stage(4, "Compaction")
FILLER = "Nothing else in this sentence matters. "


class Facts:
    """Words that the user asks to have remembered.

    A summary lists those that its request holds, so a fact survives only if the
    program passes it on: in a message, or from one summary to the next.
    """

    def __init__(self, trial: Trial, empty_summaries: int = 0) -> None:
        self.trial, self.empty_summaries = trial, empty_summaries
        self.words: list[str] = []
        self.summaries: list[str] = []  # a word that stands in each, and nowhere else
        trial.budget = trial.chance.randrange(5000, 7000)
        trial.summarise = self.summarise

    def summarise(self, request: Request) -> str:
        if self.empty_summaries:
            self.empty_summaries -= 1
            return ""
        self.summaries.append(self.trial.word())
        text = request.text()
        found = ", ".join(fact for fact in self.words if fact in text) or "nothing"
        return f"Summary {self.summaries[-1]}: the user said to remember {found}."

    def filler(self, share: int) -> str:
        """Text that takes up one part in `share` of the budget."""
        return (FILLER * (self.trial.budget * 4 // share // len(FILLER))).strip()

    async def tell(self) -> Request:
        self.words.append(self.trial.word())
        request = await self.trial.say(f"Remember {self.words[-1]}. {self.filler(16)}")
        self.expect_all(request)
        return request

    async def chat(self, turns: int) -> None:
        """Eight turns fill the budget."""
        for _ in range(turns):
            self.trial.answer(await self.tell(), f" {self.filler(16)}")

    def expect_all(self, request: Request) -> None:
        text = request.text()
        for number, fact in enumerate(self.words, 1):
            expect(
                fact in text,
                f'The user said "Remember {fact}" in turn {number}, and that is now '
                "in neither a message nor a summary.",
            )


@STAGE.step(
    "Keep a long chat near the budget with summaries, losing no fact, and sending "
    "the newest line word for word.",
    "Send the older messages in a request with no tools, and put its answer in "
    "their place. The next summary must be made from that summary too, or what it "
    "says is lost. A system message may only come first.",
)
async def summary(trial: Trial) -> None:
    facts = Facts(trial)
    trial.start()
    await facts.chat(28)
    expect(facts.summaries, "It never asked for a summary.")


@STAGE.step(
    "Compact in the middle of a long turn too, counting the calls' arguments, and "
    "never parting a call from its results.",
    "Check the size before every request, not only at a new line. Measure the whole "
    "JSON, since a write_file call carries its file in its arguments. If the cut "
    "lands on a tool message, move it back to the assistant message that called.",
)
async def long_turn(trial: Trial) -> None:
    facts = Facts(trial)
    trial.start()
    for writes in (False, True):
        request = await facts.tell()
        for _ in range(12):
            if writes:
                name, content = trial.word(), facts.filler(4)
                made = trial.new_call("write_file", path=name, content=content)
                trial.call(request, made)
                trial.type("y")
            else:
                texts = [f"{trial.word()} {facts.filler(12)}" for _ in range(3)]
                calls = [trial.new_call("read_file", path=trial.file(t)) for t in texts]
                trial.call(request, *calls)
            request = await trial.request("the next request of the turn")
            facts.expect_all(request)
        trial.answer(request)


@STAGE.step(
    "When a summary comes back empty, replace nothing and carry on with the turn.",
    "Look at the summary before you use it. If it is empty, ask again, or send the "
    "messages as they are and try later.",
)
async def empty_summary(trial: Trial) -> None:
    facts = Facts(trial, empty_summaries=1)
    trial.start()
    await facts.chat(18)
