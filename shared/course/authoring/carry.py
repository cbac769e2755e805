"""`python -m shared.course.authoring.carry FILE` copies a stage's file to every
other stage that has it."""

import sys
from collections.abc import Sequence
from pathlib import Path

from shared.cli import stages
from shared.cli.flags import Parser
from shared.errors import UsageError
from shared.launch import as_program


def carried(number: int) -> list[str]:
    """The files that stage `number` hands on unchanged."""
    names = ["__init__.py", "__main__.py"]
    for added in stages.ADDS[1:number]:
        names += added
    return names


def main(argv: Sequence[str]) -> int:
    parser = Parser("python -m shared.course.authoring.carry", "Carry files forward.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    for file in parser.parse_args(argv).files:
        source = file.resolve()
        number = stages.STAGES.index(stages.find(source.parent.name)) + 1
        if source.name not in carried(number):
            raise UsageError(f"{file} differs by stage. Change each copy by hand.")
        for later, name in enumerate(stages.NAMES, 1):
            target = source.parent.parent / name / source.name
            if source.name in carried(later) and target != source:
                target.write_bytes(source.read_bytes())
                print(f"{name}/{source.name}")
    return 0


if __name__ == "__main__":
    sys.exit(as_program(lambda: main(sys.argv[1:])))
