"""Limits on our own code. A class does not run these, so a fork may outgrow them."""

import ast
import json
import re
from graphlib import TopologicalSorter
from itertools import pairwise

from shared.cli import stages
from shared.course import changes
from shared.files.diffs import unified

SHARED = stages.ROOT / "shared"


def test_each_stage_has_just_its_files():
    for number, folder in enumerate(stages.STAGES, 1):
        expected = {"minimal.py", "script.py", "__init__.py", "__main__.py"}
        expected |= {name for added in stages.ADDS[:number] for name in added}
        assert {path.name for path in folder.glob("*.py")} == expected


def test_the_first_agent_fits_a_screen_and_each_step_is_small():
    assert (stages.STAGES[0] / "agent.py").read_text().count("\n") <= 50
    for step in pairwise(stages.STAGES):
        diff = unified(*((folder / "agent.py").read_text() for folder in step))
        assert diff.count("\n+") <= 50, step


def test_no_file_or_function_is_long_and_neither_is_the_whole():
    sources = {n: s.decode() for n, s in changes.sources(stages.STAGES[-1]).items()}
    assert sum(source.count("\n") for source in sources.values()) <= 1000
    for name, source in sources.items():
        assert source.count("\n") <= 160, name
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                assert node.end_lineno - node.lineno < 20, node.name


def test_the_prompt_and_the_schemas_stay_under_a_thousand_tokens(bench):
    bench.talk("hi")
    assert len(json.dumps(bench.requests[0])) / 4 < 1000


def test_shared_has_at_most_six_loose_modules():
    assert len(list(SHARED.glob("[!_]*.py"))) <= 6


def imports():
    """Each module of shared/, and those that it imports anywhere, even for a type."""
    paths = {}
    for path in SHARED.rglob("*.py"):
        parts = path.relative_to(stages.ROOT).with_suffix("").parts
        if "tasks" not in parts:
            paths[".".join(parts).removesuffix(".__init__")] = path
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{name} has a relative import"
                inner = [f"{node.module}.{alias.name}" for alias in node.names]
                graph[name] |= {n if n in paths else node.module for n in inner}
    return {name: found & paths.keys() for name, found in graph.items()}


def test_shared_has_no_import_cycle():
    graph = imports()
    assert "shared.llm.stream" in graph["shared.llm.chat_api"]
    TopologicalSorter(graph).prepare()  # Its error names a cycle.


def test_the_client_imports_neither_the_screen_nor_the_mock_nor_any_file_code():
    for name, found in imports().items():
        if name.startswith("shared.llm"):
            assert not re.search(r"shared\.(ui|mock|files)", " ".join(found)), name


def test_shared_names_no_extra():
    for path in SHARED.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        assert not re.search(r"extras\.(hooks|mcp|project|small|tree|verify)", source)
