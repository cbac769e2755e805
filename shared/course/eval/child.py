"""The agent's process: a normal start, with commands confined and the prompt replaced.

The first argument is a JSON file of what to change. The rest are the stage's flags.
"""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from shared.cli import stages
from shared.commands import process
from shared.errors import Failure
from shared.launch import as_program, run_stage
from shared.options import Options


def main() -> int:
    setup = json.loads(Path(sys.argv[1]).read_bytes())
    folder = Path(setup["agent"])
    confine_commands(setup["wrapper"], setup["environment"])
    if setup["prompt"] is not None:
        replace_prompt(stages.load(folder), setup["prompt"])
    return run_stage(folder, sys.argv[2:])


def confine_commands(wrapper: list[str], environment: dict[str, str]) -> None:
    """Every stage, and so every copy of one, starts its commands with `process.run`."""
    run = process.run

    def confined(
        argv: Sequence[str], cwd: Path, env: Mapping[str, str], *rest: Any, **more: Any
    ) -> process.Finished:
        # What the agent has set stays. What it only inherited from the user does not.
        own = {name: env[name] for name in env if env[name] != os.environ.get(name)}
        return run([*wrapper, *argv], cwd, environment | own, *rest, **more)

    vars(process)["run"] = confined


def replace_prompt(module: Any, prompt: str) -> None:
    build = module.build

    def build_with_prompt(options: Options) -> Any:
        agent = build(options)
        if not isinstance(getattr(agent, "prompt", None), str):
            raise Failure(
                "--prompt sets agent.prompt, and this agent has no such text."
            )
        agent.prompt = prompt
        return agent

    module.build = build_with_prompt


if __name__ == "__main__":
    sys.exit(as_program(main))
