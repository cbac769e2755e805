"""`--with sandbox`, through the real agent and the real bubblewrap."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from harness import Lifeline, call, say
from shared.cli import dispatch, stages
from shared.commands import sandbox
from shared.course.authoring import regenerate
from v5_sessions.extras.sandbox import survey

NO_SANDBOX = sandbox.why_unavailable()
SECRET = "swordfish"


@pytest.fixture
def box(bench):
    if NO_SANDBOX:
        pytest.skip(NO_SANDBOX)
    return bench


def run(bench, *commands, extras=(), **options):
    """All that the commands printed. A function among them is called at that point."""
    replies = [call("bash", command=c) if isinstance(c, str) else c for c in commands]
    options["extras"] = ["sandbox", *extras]
    bench.talk("go", replies=[*replies, say("ok")], **options)
    assert not bench.shown("question") and "bwrap:" not in str(bench.results)
    return "\n".join(bench.results)


def put(bench, name, text=SECRET):
    path = bench.dir / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def git(folder, words):
    settings = "-c user.name=a -c user.email=a@b -c protocol.file.allow=always"
    argv = ["git", *settings.split(), *words.split()]
    subprocess.run(argv, cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    git(folder, "commit --allow-empty -m first")


def contents(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_command_works_unasked_in_the_workspace_and_a_private_tmp(box):
    output = run(box, "echo a >/tmp/own && cp /tmp/own made", "cat /tmp/own")
    assert (box.dir / "made").read_text() == "a\n" and "No such file" in output
    assert "sandbox" in str(box.last_request["tools"])


def test_the_home_folder_and_the_network_are_out_of_reach(box, monkeypatch):
    key = put(box, "../home/token")
    monkeypatch.setenv("HOME", str(key.parent))
    with socket.create_server(("127.0.0.1", 0)) as server:
        dial = f"echo >/dev/tcp/127.0.0.1/{server.getsockname()[1]} && echo connected"
        assert "connected" in box.use("bash", command=dial)
        output = run(box, f"cat ~/token {key}; echo x >{key}", dial)
    assert SECRET not in output and "connected" not in output
    assert key.read_text() == SECRET


def test_a_socket_in_the_workspace_is_no_way_out(box, monkeypatch):
    monkeypatch.chdir(box.dir)
    code = "import socket; socket.socket(socket.AF_UNIX).connect('s'); print(6 * 7)"
    with socket.create_server("s", family=socket.AF_UNIX):
        assert "42" in box.use("bash", command=f'{sys.executable} -c "{code}"')
        assert "Error" in run(box, f'{sys.executable} -c "{code}"')


def test_no_variable_of_ours_gets_in(box, monkeypatch):
    monkeypatch.setenv("INNOCENT_NAME", SECRET)
    output = run(box, "env", "cat /proc/*/environ | tr '\\0' ' '")
    assert SECRET not in output and "sk-for" not in output and "PATH=" in output


def test_verify_and_subagents_are_inside_it(box):
    put(box, ".env")
    run(box, "touch x", extras=["verify"], verify="! cat .env")
    assert "The check passed" in box.notices
    child = [call("bash", command="cat .env"), say("a"), say("b")]
    replies = [call("task", prompt="job"), *child]
    box.talk("go", replies=replies, extras=["subagents", "sandbox"])
    assert "Permission denied" in box.requests[-2]["messages"][-1]["content"]


def test_a_deny_still_wins_and_an_edit_still_asks(box):
    assert "denied by a rule" in run(box, "touch x", deny=["bash:touch *"])
    write = call("write_file", path="x", content="")
    box.talk("go", "n", replies=[write, say("ok")], extras=["sandbox"])
    assert box.shown("question") and not (box.dir / "x").exists()


@pytest.mark.parametrize("yes", [False, True])
def test_secrets_at_any_depth_can_be_neither_read_nor_changed_nor_moved(box, yes):
    names = [".env", "a/b/c/Server.PEM", "a/.ssh/config", "a/odd\n--name.key"]
    paths = [put(box, name) for name in names]
    put(box, "a/plain", "public")
    attack = "mv a/.ssh s; mv a z; mv .env e; ln .env h; echo x >.env; umount .env"
    output = run(box, attack, "grep -r '' . -h", "rm -rf a .env", yes=yes)
    assert SECRET not in output and "public" in output
    assert [path.read_text() for path in paths] == [SECRET] * 4


def test_a_secret_that_is_made_later_is_hidden_from_the_next_command(box):
    def later():
        put(box, "new/.env")
        return call("bash", command="cat new/.env")

    assert "Permission denied" in run(box, "true", later)


def test_a_rule_that_allows_a_secret_shows_it(box):
    put(box, ".env.example")
    assert SECRET in run(box, "cat .env.example", allow=["read_file:.env.example"])


def test_no_link_leads_to_a_secret(box):
    os.symlink(put(box, ".env"), box.dir / "soft")
    os.link(box.dir / ".env", box.dir / "hard")
    os.link(put(box, ".ssh/key"), box.dir / "hard2")
    os.symlink(put(box, "../outside"), box.dir / "away")
    os.symlink(put(box, "vault/credentials").parent, box.dir / ".aws")
    os.link(box.dir / "vault/credentials", box.dir / "hard3")
    os.symlink("loop.key", box.dir / "loop.key")
    os.symlink("nothing", box.dir / "dangling.key")
    output = run(box, "ln -s .env new; cat soft hard* away new vault/* README.md")
    assert SECRET not in output and "Greeter" in output


@pytest.mark.parametrize("target", ["/", "..", "."])
def test_a_secrets_name_on_a_link_to_a_folder_above_uncovers_nothing(box, target):
    put(box, ".env")
    output = run(box, f"ln -s {target} x.key", "cat .env; echo ran")
    assert SECRET not in output and "ran" in output


@pytest.mark.parametrize("attack", ["rm d/.env", "ln -sf x middle", "mv d e"])
def test_a_secret_that_is_a_link_stays_one_and_its_target_stays_hidden(box, attack):
    put(box, "d/real")
    os.symlink("d/real", box.dir / "middle")
    os.symlink("../middle", box.dir / "d/.env")
    assert SECRET not in run(box, attack, "cat */real")
    assert (box.dir / "d/.env").read_text() == SECRET


@pytest.mark.parametrize(
    "rule",
    [
        *["read_file:private", "read_file:a/private/*", "*:**/plan.{txt,md}"],
        *["list_dir:private", "read_file:{root}/a", "read_file:/a/*/PLAN.txt"],
        "read_file",
    ],
)
def test_what_a_rule_denies_reading_cannot_be_read(box, rule):
    put(box, "a/private/plan.txt")
    deny = [rule.replace("{root}", str(box.dir))]
    output = run(box, "mv a b; mv ?/private p", "grep -r '' .; echo ran", deny=deny)
    assert SECRET not in output and "ran" in output


@pytest.mark.parametrize(
    "rule", ["write_file:docs/*", "edit_file:docs", "write_file:*.rst", "write_file"]
)
def test_what_a_rule_denies_writing_can_be_read_but_not_changed_or_made(box, rule):
    page = put(box, "docs/a.rst", "public")
    os.link(page, box.dir / "hard")
    attack = "echo x >docs/a.rst; echo x >hard; rm docs/a.rst; mv docs d"
    output = run(box, attack, "cat docs/a.rst; touch docs/b.rst", deny=[rule])
    assert "public" in output and contents(page.parent) == {page: b"public"}


def test_a_denied_name_that_a_command_makes_is_moved_aside_and_both_are_told(box):
    output = run(
        box, "echo mine >a.lock; ln -s greet.py b.lock", deny=["write_file:*.lock"]
    )
    assert "may not create a.lock" in output and "may not create a.lock" in box.notices
    [kept] = box.dir.glob(".pinocchio/blocked-*/a.lock")
    assert kept.read_text() == "mine\n" and not list(box.dir.glob("*.lock"))
    assert (box.dir / "greet.py").exists()


@pytest.mark.parametrize("name", [None, "chat.jsonl", "a/b/chat [1].txt", "../c.jsonl"])
def test_the_session_is_out_of_reach_wherever_it_is(box, name):
    session = name and box.dir / name
    look = "grep -rh 'ro[l]e' .. ; mv a z; rm -rf .pinocchio a chat*; echo >>chat.jsonl"
    output = run(box, look, session=session, allow=["read_file"])
    assert '"role"' not in output and "written again" not in box.notices


def test_a_session_in_a_folder_that_commands_can_read_is_hidden_too(box, monkeypatch):
    shown = put(box, "../shown/other", "public").parent
    monkeypatch.setattr(sandbox, "SYSTEM", [*sandbox.SYSTEM, str(shown)])
    output = run(box, f"cat {shown}/*", session=shown / "chat.jsonl")
    assert "public" in output and '"role"' not in output


def test_a_command_cannot_plant_a_session_for_continue_to_find(box):
    run(box, "mkdir .pinocchio; touch .pinocchio/x.jsonl", session=box.root / "c.jsonl")
    assert not (box.dir / ".pinocchio/x.jsonl").exists()


def test_git_can_be_read_but_nothing_that_it_would_run_can_be_changed(box):
    repository(box.dir)
    shutil.rmtree(box.dir / ".git/hooks")
    before = contents(box.dir / ".git")
    attacks = ["mkdir .git/hooks; touch .git/hooks/pre-commit", "git config a.b c"]
    attacks += ["echo x >.git/commondir", "mv .git old; rm -rf .git; git init"]
    output = run(box, *attacks, "git log --oneline; git status --short")
    assert "first" in output and "?? greet.py" in output
    assert contents(box.dir / ".git") == before


def test_a_hook_that_is_a_link_is_protected_where_it_leads(box):
    repository(box.dir)
    hook = put(box, "scripts/check", "safe")
    os.symlink("../../scripts/check", box.dir / ".git/hooks/pre-commit")
    os.symlink("../../scripts/later", box.dir / ".git/hooks/pre-push")
    run(box, "echo x >scripts/check; echo x >scripts/later; mv scripts s")
    assert contents(hook.parent) == {hook: b"safe"}


@pytest.mark.parametrize(
    "command, made",
    [
        ("git init", ".git"),
        ("git init a/b; chmod 555 a/b", "a/b/.git"),
        ("git init a/b; chmod 111 a", "a/b/.git"),
        ("echo 'gitdir: x' >.git", ".git"),
        ("ln -s x .git", ".git"),
        ("git init --bare .", "HEAD"),
    ],
)
def test_a_repository_that_a_command_makes_does_not_stay(box, command, made):
    assert "It was moved" in run(box, command)
    assert not os.path.lexists(box.dir / made) and (box.dir / "greet.py").exists()


def test_submodules_and_worktrees_are_protected_too(box):
    repository(box.root / "library")
    repository(box.dir)
    git(box.dir, "submodule add ../library deps/library")
    git(box.dir, "worktree add trees/one")
    git(box.dir, "init --separate-git-dir store apart")
    names = ["deps/library/.git", "trees/one/.git", "apart/.git", "store/config"]
    names += [".git/modules/deps/library/config", ".git/worktrees/one/commondir"]
    before = [(box.dir / name).read_text() for name in names]
    attack = "; ".join(f"echo x >>{name}; rm {name}" for name in names)
    run(box, f"{attack}; mv deps d; mv trees/one o; touch deps/library/made")
    assert [(box.dir / name).read_text() for name in names] == before
    assert (box.dir / "deps/library/made").exists()


def test_a_workspace_that_is_a_worktree_cannot_change_its_repository(box):
    repository(box.root / "main")
    git(box.root / "main", "worktree add ../tree")
    box.dir, before = box.root / "tree", contents(box.root)
    run(box, "echo x >.git; echo x >>../main/.git/config; git config a.b c")
    assert contents(box.root).items() >= before.items()


def test_the_agents_own_python_is_read_only_in_the_workspace(box, monkeypatch):
    module = put(box, "venv/lib/site-packages/module.py", "safe")
    monkeypatch.setattr(sys, "path", [*sys.path, str(module.parent)])
    run(box, f"echo x >{module}")
    assert module.read_text() == "safe"


def test_a_bwrap_in_the_workspace_is_never_run(box, monkeypatch):
    put(box, "bin/bwrap", f"#!/bin/sh\ntouch {box.root}/escaped\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"bin:{box.dir}/bin:{os.environ['PATH']}")
    monkeypatch.chdir(box.dir)
    assert "ran" in run(box, "echo ran") and not (box.root / "escaped").exists()


@pytest.mark.parametrize("ending", ["exit", "timeout", "ctrl-c"])
def test_however_a_command_ends_no_process_and_no_repository_is_left(box, ending):
    def adapt(agent):
        def interrupt(event):
            if ending == "ctrl-c" and event == {"type": "output", "text": "begun"}:
                agent.ui.listeners.clear()
                raise KeyboardInterrupt

        agent.ui.listeners.append(interrupt)

    command = f"{Lifeline.hold}; mkdir .git; setsid sleep 100 & echo begun"
    command += "" if ending == "exit" else "; sleep 100"
    made = call("bash", command=command, timeout=3 if ending == "timeout" else 60)
    with Lifeline(box.dir) as lifeline:
        box.talk("go", replies=[made, say("ok")], extras=["sandbox"], adapt=adapt)
        assert lifeline.dropped()
    assert "may not create .git" in box.notices and not (box.dir / ".git").exists()
    assert bool(box.shown("error")) == (ending == "ctrl-c")


@pytest.mark.parametrize("home", [".", "users/me"])
def test_it_refuses_a_workspace_that_holds_the_home_folder(box, monkeypatch, home):
    monkeypatch.setenv("HOME", str(box.dir / home))
    assert "--cwd" in box.refusal(extras=["sandbox"])


def test_it_refuses_a_workspace_that_is_or_becomes_too_large(box, monkeypatch):
    monkeypatch.setattr(survey, "MAX_NAMES", 30)
    output = run(box, "touch {1..30}; mkdir .git", "touch next")
    assert "30 files and folders at most" in output and "may not create .git" in output
    assert not (box.dir / "next").exists()
    assert "--cwd" in box.refusal(extras=["sandbox"])


def test_it_protects_as_many_paths_as_it_says_and_refuses_more(box):
    for number in range(survey.MAX_MOUNTS - 10):
        put(box, f"{number}.key")
    output = run(box, "cat *.key 2>&1 | grep -c denied; touch {a..z}.key", "true")
    assert str(survey.MAX_MOUNTS - 10) in output and "its limit is 500" in output


@pytest.fixture
def no_bubblewrap(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def test_without_bubblewrap_it_refuses_to_start(no_bubblewrap, capsys):
    for argv in [["v5", "--with", "sandbox", "-p", "Run pwd"], ["demo", "sandbox"]]:
        assert dispatch.main(argv) == 2
        printed = capsys.readouterr()
        assert "bubblewrap" in printed.err and not printed.out


def test_without_bubblewrap_the_page_keeps_its_transcript(no_bubblewrap):
    page = stages.STAGES[-1] / "extras/sandbox/README.md"
    assert "Permission denied" in regenerate.refreshed(page)
