"""Whatever happens to a session's file, nothing is lost without a word."""

import json
import shutil

import pytest

from harness import posix, say
from shared.errors import Failure
from shared.options import Options
from shared.sessions import HEADER, HeldFile
from shared.ui import UI

SOUND = {
    "type": "compaction",
    "summary": "S",
    "request": "",
    "summarised": 1,
    "keep": 1,
}
ODD = [{"keep": -1}, {"keep": True}, {"keep": 1.5}, {"role": "user"}, {"summary": ""}]
ODD += [{"summarised": "2"}, {"branch": []}, {"request": None}, {"tool_calls": 3}]


@pytest.mark.parametrize("odd", ODD)
def test_a_compaction_with_odd_fields_is_damage(bench, odd):
    file = bench.dir / "s.jsonl"
    entries = [{"role": "user", "content": "FIRST"}, say("ok"), SOUND | odd]
    file.write_bytes(HEADER + "".join(json.dumps(e) + "\n" for e in entries).encode())
    bench.talk("/messages", "hi", session=file)
    assert "line 4" in bench.notices and "FIRST" in bench.sent


def test_a_branch_that_lacks_any_of_its_copies_is_damage(bench):
    file = bench.dir / "s.jsonl"
    long = "word " * 200
    bench.talk(
        *[long] * 3, "/compact", "d", "e", "/branch 4", extras=["tree"], session=file
    )
    lines = file.read_bytes().splitlines(keepends=True)
    copies = sum(b'"copy"' in line for line in lines)
    assert bench.summaries and 0 < copies < 8
    for lost in range(copies + 1):
        file.write_bytes(b"".join(lines[: len(lines) - lost]))
        bench.talk(session=file)
        assert ("/branch 4" in bench.notices) == bool(lost)


@pytest.fixture
def held(tmp_path):
    file = HeldFile(tmp_path / ".pinocchio/s.jsonl", UI(Options()))
    file.take()
    file.append(HEADER + b"mine\n")
    yield file
    file.release()


@posix
def test_a_deleted_folder_comes_back_private_ignored_and_locked(held):
    shutil.rmtree(held.path.parent)
    assert held.contents() == held.path.read_bytes() == HEADER + b"mine\n"
    assert held.path.stat().st_mode & 0o077 == 0
    assert held.path.with_name(".gitignore").exists()
    with pytest.raises(Failure, match="in use"):
        HeldFile(held.path, held.ui).take()


@pytest.mark.parametrize("found", [b"", HEADER, b"someone's data\n"])
def test_a_replaced_file_comes_back_and_what_replaced_it_is_kept(held, found):
    held.path.write_bytes(found)
    assert held.contents() == held.path.read_bytes() == HEADER + b"mine\n"
    aside = [file.read_bytes() for file in held.path.parent.glob("*.replaced-*")]
    assert aside == ([] if HEADER.startswith(found) else [found])


def test_a_workspace_that_cannot_hold_a_session_says_what_to_do(bench):
    (bench.dir / ".pinocchio").touch()
    assert "Name a file where you can write" in bench.refusal()
