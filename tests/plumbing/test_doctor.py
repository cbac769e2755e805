"""`pinocchio doctor` finds each trouble, gives its cure, and never shows a key."""

import io

import pytest

from harness import Bench, call, say
from shared.cli import dispatch
from shared.mock.engine import error

KEY = "sk-0123456789"


@pytest.fixture
def doctor(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*argv):
        """The lines that call for a fix."""
        status = dispatch.main(["doctor", *argv])
        out = "".join(capsys.readouterr())
        assert KEY not in out and status == ("\nFIX" in "\n" + out)
        return "\n".join(line for line in out.splitlines() if line.startswith("FIX"))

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


def test_no_shell(doctor, monkeypatch):
    monkeypatch.setattr("shared.process.find_shell", lambda: ("sh", ["no-such-shell"]))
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
        (call("read_file", path="greet.py"), ""),
        (say("I cannot."), "did not call the tool"),
        (error(401, f"Bad key {KEY}"), "DEEPSEEK_API_KEY"),
    ],
)
def test_one_request_shows_whether_a_model_calls_tools(
    doctor, bench, monkeypatch, reply, words
):
    monkeypatch.setenv("DEEPSEEK_API_KEY", KEY)
    monkeypatch.setattr("shared.course.doctor.mock", lambda: "respx has the wire")
    bench.replies = [reply]
    fixes = doctor("--provider", "deepseek", "--base-url", Bench.URL)
    assert words in fixes and bool(words) == bool(fixes) and len(bench.requests) == 1
