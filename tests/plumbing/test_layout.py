"""The stages stay self-contained copies of each other."""

import re
import shutil
from itertools import pairwise

import pytest

from shared.cli import stages
from shared.course.authoring import carry

STEPS = list(pairwise(stages.STAGES))


def test_carried_files_are_byte_identical():
    for number, (before, after) in enumerate(STEPS, 1):
        for name in carry.carried(number):
            assert (before / name).read_bytes() == (after / name).read_bytes(), (
                f"{after.name}/{name} differs. Run python -m "
                "shared.course.authoring.carry on the copy that you changed."
            )


def test_no_stage_imports_another_and_shared_imports_none():
    for folder in [*stages.STAGES, stages.ROOT / "shared"]:
        for path in folder.rglob("*.py"):
            source = path.read_text(encoding="utf-8")
            found = re.findall(r"^\s*(?:from|import) (v\d_\w+)", source, re.MULTILINE)
            assert set(found) <= {folder.name}, path


def test_carry_updates_every_copy(tmp_path):
    for folder in stages.STAGES:
        shutil.copytree(folder, tmp_path / folder.name)
    changed = tmp_path / "v3_permissions/tools.py"
    changed.write_text("changed")
    carry.main([str(changed)])
    assert [p.read_text() for p in tmp_path.glob("*/tools.py")] == ["changed"] * 4
    with pytest.raises(Exception, match="by hand"):
        carry.main([str(changed.with_name("agent.py"))])
