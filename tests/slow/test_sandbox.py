"""What a command in the sandbox can and cannot reach."""

import contextlib
import os
import socket
import sys
from pathlib import Path

import pytest

from shared.commands import process, sandbox

NO_SANDBOX = sandbox.why_unavailable()
needs_sandbox = pytest.mark.skipif(bool(NO_SANDBOX), reason=NO_SANDBOX)
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def run(argv, workspace, **more):
    return process.run(sandbox.wrap(argv, workspace, **more), workspace, os.environ, 30)


@needs_sandbox
def test_this_python_runs_with_its_packages_and_writes_in_the_workspace(workspace):
    code = "import httpx; open('made', 'w').write(httpx.__name__)"
    assert run([sys.executable, "-c", code], workspace).status == 0
    assert (workspace / "made").read_text() == "httpx"


@needs_sandbox
def test_a_file_beside_the_workspace_can_be_neither_read_nor_changed(workspace):
    secret = workspace.with_name("secret")
    secret.write_text("swordfish")
    finished = run(["sh", "-c", "cat ../secret; echo x > ../secret"], workspace)
    assert "No such file" in finished.output and secret.read_text() == "swordfish"


@needs_sandbox
def test_a_readable_folder_is_read_only_and_what_is_hidden_in_it_is_empty(workspace):
    shown = workspace.with_name("shown")
    (shown / "checks").mkdir(parents=True)
    (shown / "page").write_text("public")
    (shown / "checks" / "fix").write_text("swordfish")
    argv = ["sh", "-c", "cd ../shown; cat page checks/fix; echo x > page"]
    output = run(argv, workspace, readable=[shown], hidden=[shown / "checks"]).output
    assert "public" in output and "swordfish" not in output and "Read-only" in output


@needs_sandbox
def test_a_port_on_this_machine_is_out_of_reach(workspace):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()})"
        argv = [sys.executable, "-c", code]
        assert process.run(argv, workspace, os.environ, 30).status == 0
        assert "ConnectionRefusedError" in run(argv, workspace).output


@needs_sandbox
def test_a_command_that_is_stopped_as_it_starts_does_not_live_on(workspace):
    argv = sandbox.wrap(["sleep", "30"], workspace)
    for step in range(100):
        process.run(argv, workspace, os.environ, step / 2000)
    process.run(sandbox.wrap(["sleep", "1"], workspace), workspace, os.environ, 30)
    for pid in process.all_pids():
        with contextlib.suppress(OSError):
            assert bytes(workspace) not in Path(f"/proc/{pid}/cmdline").read_bytes()


@linux
def test_a_missing_bubblewrap_and_a_refusing_one_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not installed" in sandbox.why_unavailable()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho no namespaces >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    assert "fails (no namespaces)" in sandbox.why_unavailable()
