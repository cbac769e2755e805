"""With default settings, nothing is lost from a file and no secret is sent."""

import base64
import json
import random
import sys

import pytest

from harness import call, is_error, say, shell
from shared.commands import sandbox

PLOT = base64.b64encode(random.Random(0).randbytes(9000)).decode()


@pytest.mark.parametrize("data", ["café\n".encode("latin-1"), "中文\n".encode("gbk")])
def test_a_file_that_is_not_utf8_is_not_written_over(bench, data):
    (bench.dir / "a.txt").write_bytes(data)
    result = bench.use("write_file", path="a.txt", content="caf\ufffd\nmore\n")
    assert "UTF-8" in result and (bench.dir / "a.txt").read_bytes() == data


def test_encoded_data_is_left_out_and_cannot_then_be_lost(bench):
    (bench.dir / "a.ipynb").write_text(text := json.dumps({"png": PLOT, "x": 1}))
    shown = bench.use("read_file", path="a.ipynb")
    assert PLOT[:99] not in shown and "encoded data left out" in shown
    assert is_error(bench.use("write_file", path="a.ipynb", content=shown))
    assert (bench.dir / "a.ipynb").read_text() == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("credentials.json", "hunter2"),
        ("deep/.aws/config", "hunter2"),
        ("old.jsonl", '{"type": "session", "version": 1}\nhunter2'),
    ],
)
def test_the_usual_homes_of_a_secret_ask_and_are_not_searched(bench, name, text):
    (bench.dir / name).parent.mkdir(parents=True, exist_ok=True)
    (bench.dir / name).write_text(text)
    replies = [
        call("search", pattern="hunter"),
        call("read_file", path=name),
        say("ok"),
    ]
    bench.talk("go", "n", replies=replies, extras=["search"])
    assert len(bench.shown("question")) == 1 and "hunter2" not in bench.sent


@shell
def test_the_value_of_a_secret_variable_is_replaced_in_output(bench, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_abcdefgh1234")
    result = bench.use("bash", command="echo is $GITHUB_TOKEN")
    assert result.strip() == "is [value of GITHUB_TOKEN hidden]"


@pytest.mark.parametrize(
    ("real", "typed"), [("a\u00a0b.txt", "a b.txt"), ("it\u2019s.txt", "it's.txt")]
)
def test_a_name_that_only_looks_the_same_is_offered(bench, real, typed):
    (bench.dir / real).write_text("x")
    assert json.dumps(real) in bench.use("read_file", path=typed)


def test_search_says_what_it_did_not_read(bench):
    (bench.dir / "big.log").write_text(("y" * 9999 + "\n") * 1050 + "NEEDLE\n")
    replies = [call("search", pattern="NEEDLE"), say("ok")]
    bench.talk("go", replies=replies, extras=["search"])
    assert "big.log" in bench.results[0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_sandbox_that_apparmor_stops_says_so(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho Failed RTM_NEWADDR >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "AppArmor" in sandbox.why_unavailable()
