"""A rule matches what its author meant, or says that it cannot."""

import sys

import pytest

from harness import call, posix, say
from shared.cli import advice, dispatch
from shared.files.globs import Place, literal


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


@pytest.mark.parametrize(
    "glob, yes, no",
    [
        ("**/*.py", "top.py a/b/c.py", "top.txt"),
        ("src/**/*.py", "src/a.py src/a/b.py", "a.py"),
        ("src/**", "src/a src/a/b", "srcs/a"),
        ("*.{py,j{s,sx}}", "a.py b/c.js d.jsx", "a.ts"),
        ("/top.py", "top.py", "a/top.py"),
        ("/out/", "out/a/b", "a/out/b"),
        ("./Docs/", "docs/a", "doc/a"),
        ("src\\*.py", "src/a.py", "a.py"),
        ("\\#*", "#a", "a"),
        ("[^a].py", "b.py", "a.py"),
        ("*.{py, md}", "a.md", "a.txt"),
        ("e\u0301", "\xe9", "e"),
        ("*.md", "a.md a/b.md", "a.py"),
    ],
)
def test_a_glob_means_what_it_does_in_a_shell_or_a_gitignore(root, glob, yes, no):
    for name in yes.split():
        assert Place(root, name).fits(glob) and Place(root, name).touches(glob), name
    assert not Place(root, no).fits(glob) and not Place(root, no).touches(glob)


def test_a_rule_that_stops_takes_the_widest_reading(root):
    for glob, name in [
        ("/*.py", "a/b.py"),
        ("/", "a"),
        ("private", "a/private/b"),
        ("app/[id]/*", "app/[id]/page"),
    ]:
        assert Place(root, name).touches(glob) and not Place(root, name).fits(glob)


def test_a_literal_glob_names_one_odd_file(root):
    glob = literal(root / "a[1]{x,y}.jsonl")
    assert Place(root, "a[1]{x,y}.jsonl").touches(glob)
    assert not Place(root, "a1{x,y}.jsonl").touches(glob)


@posix
def test_an_absolute_glob_outside_allows_nothing_inside(root):
    assert not Place(root, "etc/a").fits("/etc/*")


@posix
def test_a_link_has_every_name_on_its_way_and_changes_no_other_rule(root):
    (root / "api").mkdir()
    for link, target in [("a", "api/.env"), ("api/.env", "../b"), (".env", "dev")]:
        (root / link).symlink_to(target)
    (root / "docs").symlink_to("api")
    assert str(Place(root, "a")) == "a -> b" and Place(root, "a").touches(".env")
    assert Place(root, "x/.env").touches(".env") and Place(root, "dev").touches(".env")
    assert not Place(root, "x/dev").touches(".env")
    assert not Place(root, "docs/x").fits("docs/*")
    assert not Place(root, "api/x").fits("docs/*")


@pytest.fixture
def start(root, monkeypatch, capsys):
    def run(*flags):
        monkeypatch.chdir(root)
        monkeypatch.setattr("sys.stdin", None)
        status = dispatch.main(["v3", "-p", "hi", *flags])
        return status, " ".join(capsys.readouterr().err.split())

    return run


@pytest.mark.parametrize(
    "glob", ["!a", r".*\.py$", "@(a|b)", "*.py,*.js", "'a'", "{1..3}", "{a,b}" * 9]
)
def test_what_is_no_glob_is_refused(start, glob):
    status, said = start("--deny", f"write_file:{glob}")
    assert status == 2 and glob in said


@pytest.mark.parametrize(
    "flag, rule, words",
    [
        ("--deny", "write_file:x", "--deny 'edit_file:x'"),
        ("--deny", "edit_file", "--deny 'write_file'"),
        ("--deny", "bash:rm", "--deny 'bash:rm *'"),
        ("--deny", "bash:git push:*", "--deny 'bash:git push *'"),
        ("--deny", "bash:git {push,reset} *", "braces"),
        ("--deny", "read_file:../x", "outside"),
        ("--deny", "*:*.py *.md", "matches no file"),
        ("--deny", "*:.py", "matches no file"),
        ("--deny", "*:*| *sh", "matches no file"),
        ("--allow", "*:*.md", "no command"),
        ("--allow", "write_file:docs", "--allow 'write_file:docs/*'"),
    ],
)
def test_a_rule_that_leaves_a_gap_gets_a_notice(start, root, flag, rule, words):
    (root / "docs").mkdir()
    status, said = start(flag, rule)
    assert status == 0 and words in said


def test_rules_with_no_gap_get_none(start):
    rules = ["write_file:x", "edit_file:x", "bash:rm", "bash:rm *", "*:y"]
    assert start(*(f"--deny={rule}" for rule in rules)) == (0, "")


@pytest.mark.parametrize("rule", ["*:echo *", "b*:echo*"])
def test_a_rule_that_is_plainly_for_commands_allows_them(bench, rule):
    bench.talk("go", replies=[call("bash", command="echo a"), say("ok")], allow=[rule])
    assert not bench.shown("question")


def test_denying_list_dir_keeps_names_out_of_the_prompt(bench):
    bench.talk("hi", deny=["list_dir"])
    assert "greet.py" not in bench.sent


def test_a_program_may_deny_a_tool_that_it_took_away(bench):
    def adapt(agent):
        agent.tools.tools.pop()

    bench.talk("go", replies=[call("list_dir"), say("ok")], adapt=adapt, deny=["bash"])
    assert bench.answer == "ok"


def test_the_user_hears_if_our_environment_hides_the_projects(root, monkeypatch):
    ours, theirs = root / "ours", root / "project/.venv"
    theirs.mkdir(parents=True)
    (theirs / "pyvenv.cfg").touch()
    monkeypatch.setattr(sys, "prefix", str(ours))
    for order, found in [([ours, theirs], theirs), ([theirs, ours], None), ([], None)]:
        monkeypatch.setattr("os.get_exec_path", lambda o=order: [p / "bin" for p in o])
        assert advice.shadowed_environment(theirs.parent) == found
