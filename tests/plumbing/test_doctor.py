"""`pinocchio doctor` finds each trouble, says what to do, and never shows a key."""

import io
import sys

import httpx
import pytest

from harness import NO_SHELL, Bench, call, posix, say, stream
from shared.cli import dispatch
from shared.mock.engine import error

KEY = "sk-0123456789"


@pytest.fixture
def doctor(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if NO_SHELL:  # Python stands in, so that the other checks can be tested.
        stand_in = ("Python", [sys.executable, "-c", "print('ready')"])
        monkeypatch.setattr("shared.commands.process.find_shell", lambda: stand_in)

    def run(*argv):
        """The lines that call for a fix."""
        status = dispatch.main(["doctor", *argv])
        out = "".join(capsys.readouterr())
        assert KEY not in out and status == ("\nFIX" in "\n" + out)
        return "\n".join(line for line in out.splitlines() if line.startswith("FIX"))

    return run


@pytest.fixture
def server(doctor, respx_mock, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("shared.course.doctor.mock", lambda: "respx has the wire")

    def run(reply, models, *argv):
        chat = respx_mock.post(f"{Bench.URL}/chat/completions").mock(reply)
        signed = {"Authorization": f"Bearer {KEY}"}
        respx_mock.get(f"{Bench.URL}/models", headers=signed).mock(models)
        fixes = doctor("--provider", "openai", "--base-url", Bench.URL, *argv)
        assert chat.call_count == (reply is not None)
        return fixes

    return run


def test_a_sound_setup_needs_no_fix(doctor):
    assert doctor() == ""


def test_an_old_python(doctor, monkeypatch):
    monkeypatch.setattr("shared.course.doctor.MINIMUM", (9, 0))
    assert "Make .venv again" in doctor()


def test_a_checkout_that_is_not_what_runs(doctor, tmp_path):
    (tmp_path / "v1_loop").mkdir()
    (tmp_path / "pyproject.toml").touch()
    assert "pip install -e ." in doctor()


def test_a_console_that_is_not_utf_8(doctor, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr("sys.stdout", console)
    assert dispatch.main(["doctor"]) == 1
    assert b"Set PYTHONIOENCODING" in console.buffer.getvalue()


@posix
def test_the_checks_that_need_a_shell_are_not_skipped_here():
    assert not NO_SHELL


def test_no_shell(doctor, monkeypatch):
    monkeypatch.setattr(
        "shared.commands.process.find_shell", lambda: ("sh", ["no-such-shell"])
    )
    assert "Put bash on your PATH" in doctor()


def test_nowhere_to_write(doctor, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    assert "Set TMPDIR" in doctor()


@pytest.mark.parametrize(
    "data",
    [
        f"DEEPSEEK_API_KEY={KEY}".encode(),
        f'A=1\r\n\r\nexport deepseek_api_key = "{KEY}"\r\n'.encode(),
        f"DEEPSEEK_API_KEY={KEY}".encode("utf-8-sig"),
        f"DEEPSEEK_API_KEY={KEY}\r\n".encode("utf-16"),
    ],
)
def test_a_key_that_sits_unread(doctor, tmp_path, monkeypatch, data):
    (tmp_path / ".env").write_bytes(data)
    assert "export DEEPSEEK_API_KEY=..." in doctor()
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    assert doctor() == ""


def test_a_blank_or_commented_key_is_no_trouble(doctor, tmp_path):
    (tmp_path / ".env").write_text(f'GROQ_API_KEY=""\n# OPENAI_API_KEY={KEY}\n')
    assert doctor() == ""


@pytest.mark.parametrize(
    "reply, words",
    [
        (stream(call("read_file", path="greet.py")), ""),
        (stream(say("I cannot.")), "did not call the tool"),
        (error(401, f"Bad key {KEY}"), "OPENAI_API_KEY"),
    ],
)
def test_one_request_shows_whether_a_model_calls_tools(server, reply, words):
    fixes = server(reply, error(401, "No."), "--model", "m")
    assert words in fixes and bool(words) == bool(fixes)


def listing(*names):
    return httpx.Response(200, json={"data": [{"id": name} for name in names] or None})


@pytest.mark.parametrize(
    "models, ending",
    [
        (listing("other", "qwen3:4b"), "models are: qwen3:4b, other."),
        (listing(*map(str, range(20))), ", and 8 more."),
        (listing(), "Download or load one first."),
        (listing("qwen:latest"), "ends in /v1."),
        (httpx.Response(200, text="<html>"), "ends in /v1."),
    ],
)
def test_a_wrong_model_name_gets_the_servers_own_list(server, models, ending):
    assert server(error(404, "Not found"), models, "--model", "qwen").endswith(ending)


def test_no_model_name_gets_the_list_too(server):
    assert server(None, listing("a")).endswith(
        "--model NAME. The server's models are: a."
    )
