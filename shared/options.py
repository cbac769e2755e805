"""Everything that can be chosen about a run. `cli/flags.py` fills it from a command."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shared.errors import UsageError


@dataclass(kw_only=True)
class Options:
    # v1
    provider: str = ""  # empty: the server at `base_url`, or else the mock
    model: str = ""
    base_url: str = ""
    api: str = ""  # chat, messages or responses. Empty: the provider's usual one.
    extra_body: dict[str, Any] = field(default_factory=dict)
    prompt: str | None = None
    json: bool = False
    wire: bool = False
    fault: str = ""
    # v2
    workspace: Path = field(default_factory=Path.cwd)
    max_steps: int = 50
    # v3
    yes: bool = False
    allow: list[str] = field(default_factory=list)
    deny: list[str] = field(default_factory=list)
    # v4
    budget: int = 24_000
    # v5
    session: Path | None = None
    resume_latest: bool = False
    # v5's extras
    extras: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # their flags, by extra
    # For a program that brings its own UI or Model. They are used as they are.
    ui: Any = None
    client: Any = None
    # Set by the launcher: the modules whose RULES the mock follows.
    scripts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if isinstance(self.allow, str) or isinstance(self.deny, str):
            raise UsageError('Give rules as a list, like deny=["bash"].')

    @property
    def uses_mock(self) -> bool:
        return self.provider in ("", "mock") and not self.base_url
