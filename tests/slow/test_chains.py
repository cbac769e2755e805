"""The gate's view of a command line, against what a real bash does with it."""

import random
import shutil
import subprocess

import pytest

from shared.commands.chains import pieces, split, stays_inside
from shared.commands.denials import may_run
from shared.options import Options
from shared.ui import UI
from v3_permissions.permissions import Gate

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
PROGRAMS = ["ok", "no", "bad"]  # `no` fails, and no rule allows `bad`.
PRELUDE = "".join(
    f'{name}() {{ echo "{name} $(pwd -P)" >&9; return {int(name == "no")}; }}\n'
    for name in PROGRAMS
)
PARTS = ["ok", "no", "ok a", "bad", "ok 2>&1", "ok 'a;bad'", 'ok "a|bad"', "cd a"]
PARTS += ["cd ..", "cd link", "cd a/b", "cd ../a", "cd missing", "cd", "ok a\\ b"]
JOINS = [" && ", " || ", "; ", " | ", "&&", ";"]
NOISE = [
    *"'\"\\;&|#$`(){}<>=!\n ",
    "$(bad)",
    "`bad`",
    " bad",
    "\\;",
    "2>&1",
    ">x",
    "$'",
]


def lines(seed, number):
    chance = random.Random(seed)
    for _ in range(number):
        line = chance.choice(PARTS)
        for _ in range(chance.randrange(4)):
            line += chance.choice(JOINS) + chance.choice(PARTS)
        for _ in range(chance.randrange(3)):
            at = chance.randrange(len(line) + 1)
            line = line[:at] + chance.choice(NOISE) + line[at:]
        yield line


@pytest.fixture
def root(tmp_path):
    (tmp_path / "work/a/b").mkdir(parents=True)
    (tmp_path / "work/link").symlink_to(tmp_path)
    return (tmp_path / "work").resolve()


def ran(line, root):
    """Each program that bash started, and in which folder."""
    argv = [
        "bash",
        "-c",
        f'exec 9>&1 >/dev/null 2>&1\n{PRELUDE}eval "$1"',
        "bash",
        line,
    ]
    env = {"HOME": str(root.parent), "PATH": "/nonexistent"}
    argv[0] = shutil.which("bash")
    done = subprocess.run(argv, cwd=root, env=env, capture_output=True, input=b"")
    return [row.split(" ", 1) for row in done.stdout.decode().splitlines()]


def gate(root, **rules):
    options = Options(workspace=root, **rules)
    return Gate(options, UI(options))


def test_an_allowed_line_runs_only_what_a_rule_allows_and_stays_inside(root):
    rules = gate(root, allow=["bash:ok", "bash:ok *", "bash:no", "bash:cd *"])
    allowed = [x for x in lines(0, 6000) if rules.look_up("bash", x) == "allow"]
    assert sum(len(split(line)) > 1 for line in allowed) > 200
    for line in set(allowed):
        for program, folder in ran(line, root):
            assert program != "bad" and f"{folder}/".startswith(f"{root}/"), line
        assert sorted(path.name for path in root.rglob("*")) == ["a", "b", "link"], line


def test_a_deny_matches_each_part_of_a_line_that_we_understand(root):
    rules = gate(root, deny=["bash:bad*"], allow=["bash"])
    tried = [line for line in lines(1, 1500) if len(split(line)) > 1]
    for line in tried:
        if any(part.startswith("bad") for part in split(line)):
            assert rules.look_up("bash", line) == "deny", line
    assert len(tried) > 300


NESTS = ["$(%s)", 'ok "$(%s)"', "(%s)", "{ %s; }", "x=1 %s", "! %s", "time %s", "%s &"]
NESTS += ["if %s; then ok; fi", "for x in a; do %s; done", "no || %s"]
NESTS += ["case a in b) ok;; a) %s;; esac", "f() { %s; }; f", "ok <(%s)", "ok `%s`"]
NESTS += ["ok <<E\n$(%s)\nE\n", "ok <<'E'\n'\nE\n%s", "eval '%s'", "ok ${y:-$(%s)}"]
NESTS += ["[[ a && $(%s) ]]", "ok $((1 + $(%s)))", "x=(a $(%s))", ">x %s", "ok #'\n%s"]
NESTS += ["command %s", "x=bad; $x; %s", "trap '%s' EXIT", "((1 << 2))\n%s"]


def test_no_line_in_which_bash_runs_a_denied_program_gets_through(root):
    chance, stopped = random.Random(2), 0
    for _ in range(2500):
        line = chance.choice(["bad", "b'a'd a", "\\bad", "ok; bad", "ok bad"])
        for nest in chance.choices(NESTS, k=chance.randrange(1, 4)):
            line = nest % line
        for noise in chance.choices(NOISE, k=chance.randrange(3)):
            at = chance.randrange(len(line) + 1)
            line = line[:at] + noise + line[at:]
        if any(p.startswith("bad") for p in pieces(line)) or may_run(line, "bad*"):
            stopped += 1
        else:
            assert "bad" not in [row[0] for row in ran(line, root)], line
    assert 1000 < stopped < 2300


@pytest.mark.parametrize(
    "line",
    ["ok $x", "X=1 ok", "ok $(ok)", "ok \\; ok", "ok\nok", "ok >x", "(ok)", "ok & ok"],
)
def test_what_we_do_not_understand_has_no_parts_and_still_has_pieces(line):
    assert split(line) == [] and any("ok" in piece for piece in pieces(line))


def test_a_chain_is_not_split_for_powershell(monkeypatch, root):
    assert split("cd a && ok") == ["cd a", "ok"] and stays_inside("cd a && ok", root)
    monkeypatch.setattr(
        "shared.commands.process.find_shell", lambda: ("PowerShell", [])
    )
    assert split("cd a && ok") == []
