"""`-p` waits for all that is piped to it, and says so if that takes a while."""

import threading
from types import SimpleNamespace

from shared.options import Options
from shared.ui import UI


def test_a_silent_pipe_is_explained_and_what_comes_late_is_kept(monkeypatch):
    ui, events, told = UI(Options(prompt="go")), [], threading.Event()
    ui.listeners += [events.append, lambda _: told.set()]
    pipe = SimpleNamespace(read=lambda _: b"late" if told.wait(30) else b"")
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=pipe, isatty=lambda: False))
    monkeypatch.setattr("shared.ui.keyboard.PATIENCE", 0)
    assert list(ui.lines()) == ["go\n\nlate"]
    assert "stdin" in events[0]["text"]
