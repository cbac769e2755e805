"""A deny holds wherever its command stands in a line. No command is run here."""

import pytest

from harness import call, say
from shared.commands import process

RUNS_RM = [
    "f=x && rm $f",
    'for f in *.txt; do rm "$f"; done',
    "for f do rm $f; done",
    "if rm x; then :; fi",
    "if true; then rm x; else ls; fi",
    "ls | while read f; do rm $f; done",
    "until rm x; do :; done",
    "case $a in *.c | *.h) ls;; *) rm x;; esac",
    "f() { rm x; }; f",
    "function f { rm x; }; f",
    "! rm x",
    "A=1 B='a b' rm x",
    ">log 2>&1 rm x",
    "'rm' x",
    'r"m" x',
    "\\rm x",
    "r\\\nm x",
    "/bin/rm x",
    "../bin/RM.exe x",
    "env -u A -i B=1 rm x",
    "env -S 'rm x'",
    "sudo -Eu root -- rm x",
    "sudo --user root nice -n 5 rm x",
    "time -p rm x",
    "time { rm x; }",
    "timeout -s KILL 5 rm x",
    "flock --wait 5 lock rm x",
    "command rm x",
    "exec rm x",
    "nohup rm x &",
    "uv run --with a rm x",
    "ls | xargs rm",
    "ls | xargs -0 -n 1 -I{} rm {}",
    "find . -exec ls {} + -execdir rm {} \\;",
    "find . -exec sh -c 'rm \"$1\"' _ {} \\;",
    "bash -o pipefail -lc 'cd a; rm x'",
    "docker exec box sh -c 'ls && rm x'",
    "su root -c 'rm x'",
    "watch -n 1 'ls; rm x'",
    "eval 'rm x'",
    "trap 'rm x' EXIT",
    'echo "a $(echo `rm x`)"',
    "echo ${a:-$(rm x)}",
    "echo $((1 + $(rm x)))",
    "((rm x) && ls)",
    "diff <(rm x) y",
    "cat ${a:-<(rm x)}",
    "cat <<E\n$(rm x)\nE",
    "cat <<-'E'\n\tit's\n\tE\nrm x",
    "ls # it's\nrm x",
]
MAY_RUN_RM = [
    "$cmd x",
    '"$(which rm)" x',
    "r${a} x",
    "$'\\x72m' x",
    "/bin/r? x",
    "{rm,x}",
    "a=(b)c rm x",
    "sudo $cmd x",
    'eval "$line"',
    'bash -c "echo $a"',
    "echo 'rm x' | sh",
    "bash <<E\nrm x\nE",
    "source <(cat x)",
    "ls | xargs -I % sh -c %",
    "find . -exec {} x \\;",
    "echo 'never closed",
    "$(" * 2000,
    "sudo " * 3000 + "ls",
]
HARMLESS = [
    "echo rm x",
    "git commit -m 'Tidy; rm x'",
    "rmdir x",
    "command -v rm ls",
    "sudo grep rm x",
    'timeout 5 python "$f" $(ls)',
    'ls | xargs -0 -I{} grep "$word" {}',
    "find . -name rm -exec wc -l {} +",
    'for f in rm *.py; do wc "$f"; done',
    "case $a in rm | *) ls;; esac",
    "[ -f x ] && [[ $a < b && $b =~ (c|d) ]]",
    "n=$((n * 2)); ((n > 1)); for ((i = 0; i < $n; i++)); do ls; done",
    "files=(rm $a *.py)",
    "cat >a.sh <<'E'\nrm x\n$(rm y)\nE",
    "ls # rm x",
    "source .venv/bin/activate && bash test.sh $a",
    "bash -c 'echo $a'",
]


@pytest.fixture
def result(bench, monkeypatch):
    """What the model is told under --yes, by a shell that only says "ran"."""
    monkeypatch.setattr(process, "find_shell", lambda: ("bash", []))
    monkeypatch.setattr(process, "run", lambda *_, **__: process.Finished("ran", 0))

    def of(command, rule="bash:rm *"):
        replies = [call("bash", command=command), say("ok")]
        bench.talk("go", replies=replies, deny=[rule], yes=True)
        return bench.results[0]

    return of


@pytest.mark.parametrize("line", RUNS_RM)
def test_a_denied_command_is_denied_wherever_it_stands(result, line):
    assert "denied by a rule" in result(line)


@pytest.mark.parametrize("line", MAY_RUN_RM, ids=lambda line: line[:30])
def test_a_line_that_may_run_it_is_stopped_and_the_model_is_told_why(result, line):
    assert "cannot tell" in result(line)


@pytest.mark.parametrize("line", HARMLESS)
def test_a_line_that_does_not_run_it_is_not_stopped(result, line):
    assert result(line) == "ran"


@pytest.mark.parametrize(
    "rule, stopped, runs",
    [
        ("bash:git push *", "git $verb origin", "git log $branch"),
        ("bash:rm -rf /*", "rm -rf $folder", "rm -rf build/$name"),
        ("*:*git push*", "git $verb", "echo $HOME"),
        ("bash:curl * | *", "curl x | cat", "curl x"),
    ],
)
def test_a_variable_counts_only_where_it_could_make_a_match(
    result, rule, stopped, runs
):
    assert result(stopped, rule) != "ran" and result(runs, rule) == "ran"


def test_with_no_deny_on_commands_an_unclear_line_runs(result):
    assert result("$cmd x", "read_file:x") == "ran"


def test_a_deny_holds_under_powershell(result, monkeypatch):
    monkeypatch.setattr(process, "find_shell", lambda: ("PowerShell", []))
    for line in ["foreach ($f in ls) { rm x }", "& 'rm' x", "& $cmd x", "iex $line"]:
        assert result(line) != "ran", line
    assert result("$n = 1; ls | where { $_.Length -gt $n }") == "ran"
