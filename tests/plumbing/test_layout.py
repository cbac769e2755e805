"""The stages stay self-contained copies of each other, and stay small."""

import ast
import json
import re
import shutil
from itertools import pairwise

import pytest

from shared.cli import stages
from shared.course import changes
from shared.course.authoring import carry
from shared.files.diffs import unified

STEPS = list(pairwise(stages.STAGES))


def test_carried_files_are_byte_identical():
    for number, (before, after) in enumerate(STEPS, 1):
        for name in carry.carried(number):
            assert (before / name).read_bytes() == (after / name).read_bytes(), (
                f"{after.name}/{name} differs. Run python -m "
                "shared.course.authoring.carry on the copy that you changed."
            )


def test_each_stage_has_just_its_files():
    for number, folder in enumerate(stages.STAGES, 1):
        expected = {"agent.py", "script.py", *carry.carried(number)}
        assert {path.name for path in folder.glob("*.py")} == expected


def test_no_stage_imports_another_and_shared_imports_none():
    for folder in [*stages.STAGES, stages.ROOT / "shared"]:
        for path in folder.rglob("*.py"):
            source = path.read_text(encoding="utf-8")
            found = re.findall(r"^\s*(?:from|import) (v\d_\w+)", source, re.MULTILINE)
            assert set(found) <= {folder.name}, path


def test_the_first_agent_fits_a_screen_and_each_step_is_small():
    assert (stages.STAGES[0] / "agent.py").read_text().count("\n") <= 45
    for step in STEPS:
        diff = unified(*((folder / "agent.py").read_text() for folder in step))
        assert diff.count("\n+") <= 39, step


def test_no_file_or_function_is_long_and_neither_is_the_whole():
    sources = {n: s.decode() for n, s in changes.sources(stages.STAGES[-1]).items()}
    assert sum(source.count("\n") for source in sources.values()) <= 820
    for name, source in sources.items():
        assert source.count("\n") <= 135, name
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                assert node.end_lineno - node.lineno < 20, node.name


def test_shared_names_no_extra_and_the_client_does_not_import_the_mock():
    for path in (stages.ROOT / "shared").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if "released" not in path.parts:
            assert not re.search(r"extras\.(hooks|mcp|project|tree|verify)", source), (
                path
            )
        assert path.parent.name != "llm" or "shared.mock" not in source, path


def test_carry_updates_every_copy(tmp_path):
    for folder in stages.STAGES:
        shutil.copytree(folder, tmp_path / folder.name)
    changed = tmp_path / "v3_permissions/tools.py"
    changed.write_text("changed")
    carry.main([str(changed)])
    assert [p.read_text() for p in tmp_path.glob("*/tools.py")] == ["changed"] * 4
    with pytest.raises(Exception, match="by hand"):
        carry.main([str(changed.with_name("agent.py"))])


def test_the_prompt_and_the_schemas_stay_under_a_thousand_tokens(bench):
    bench.talk("hi")
    assert len(json.dumps(bench.requests[0])) / 4 < 1000
