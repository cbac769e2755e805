"""The stages stay self-contained copies of each other."""

import re
from itertools import pairwise

from shared.cli import stages

STEPS = list(pairwise(stages.STAGES))


def test_carried_files_are_byte_identical():
    for number, (before, after) in enumerate(STEPS, 1):
        carried = [name for added in stages.ADDS[1:number] for name in added]
        for name in ["__init__.py", "__main__.py", *carried]:
            assert (before / name).read_bytes() == (after / name).read_bytes(), (
                f"{after.name}/{name} differs. Copy your change to every stage."
            )


def test_no_stage_imports_another_and_shared_imports_none():
    for folder in [*stages.STAGES, stages.ROOT / "shared"]:
        for path in folder.rglob("*.py"):
            source = path.read_text(encoding="utf-8")
            found = re.findall(r"^\s*(?:from|import) (v\d_\w+)", source, re.MULTILINE)
            assert set(found) <= {folder.name}, path
