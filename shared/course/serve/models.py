"""What answers a learner's agent, in `serve` and `eval`: the mock, or the relay."""

from collections.abc import Callable
from dataclasses import dataclass, field

from shared.cli import flags, stages
from shared.course.capstone import program
from shared.course.serve.relay import SPEND, Relay
from shared.llm.endpoint import connect
from shared.mock.engine import Mock
from shared.options import Options


@dataclass
class Served:
    server: Mock | Relay
    name: str = "mock"
    about: str = "the mock, a script"
    token: str = "mock-key"  # what the agent is given as its key
    secret: str = field(default="", repr=False)  # the provider's, which it is not

    def environment(self, *settings: object) -> dict[str, str]:
        """The user's, without the key under any name, plus the contract's values."""
        usual = program.environment().items()
        kept = {k: v for k, v in usual if not self.secret or self.secret not in v}
        return kept | program.settings(*settings)


def add_spend_flag(parser: flags.Parser) -> None:
    about = f"stop a command's requests after this many in all (default: {SPEND})"
    parser.add_argument("--spend", type=flags.positive, metavar="TOKENS", help=about)


def mock(stage: str | None = None, fault: str | None = None) -> Mock:
    made = Mock(fault=fault or "")
    for folder in [stages.find(stage)] if stage else stages.STAGES:
        made.rules += stages.load(folder, "script").RULES
    return made


def choose(
    options: Options,
    spend: int | None,
    tell: Callable[[str], None],
    stage: str | None = None,
) -> Served:
    """This may lower `options.budget`, to fit the model's window."""
    model = connect(options)  # A wrong flag or a missing key shows now.
    if options.uses_mock:
        return Served(mock(stage, options.fault))
    for notice in model.notices:
        tell(notice)
    relay = Relay(model, tell, spend or SPEND)
    about = f"{model.name} at {model.url.netloc.decode()}, through the relay"
    secret = model.key if len(model.key) >= 6 else ""  # A shorter one may be any word.
    return Served(relay, model.name, about, relay.token, secret)
