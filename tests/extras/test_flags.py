import subprocess
import sys

import pytest

from shared.cli import dispatch, flags, stages
from shared.errors import UsageError
from shared.options import Options


def chosen(*argv):
    return flags.parse(stages.STAGES[-1], [*argv, "--cwd", "."]).extras


def test_extras_are_chosen_by_name_or_by_their_own_flag():
    assert chosen() == []
    assert chosen("--with", "Tree, project,", "--with", "tree") == ["tree", "project"]
    assert chosen("--verify", "make", "--hook", "x") == ["hooks", "verify"]


@pytest.mark.parametrize(
    "argv, advice",
    [
        (["v5", "--with", "nose"], "Use hooks, judge"),
        (["v5", "--with", "verify"], "--verify CMD"),
        (["v5", "--with", "hooks"], "--hook CMD"),
        (["v5", "--with", "mcp"], "--mcp FILE"),
        (["v5", "--verify", " "], "empty"),
        (["v5", "--verify", "a", "--verify", "b"], "once"),
        (["v5", "--with", "acp"], "Run `pinocchio acp`"),
        (["acp", "-p", "hi"], "The editor chooses"),
        (["acp", "--cwd=."], "The editor chooses"),
        (["acp", "chat.jsonl"], "The editor chooses"),
        (["v4", "--with", "tree"], "--help"),
    ],
)
def test_wrong_usage_gets_its_advice(argv, advice, capsys):
    assert dispatch.main(argv) == 2 and advice in capsys.readouterr().err


def test_a_program_cannot_give_its_rules_as_one_string():
    with pytest.raises(UsageError, match="as a list"):
        Options(deny="bash")


def test_when_they_are_off_nothing_of_them_is_imported_or_read(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Use tabs.")
    code = (
        "import sys; from shared.cli import dispatch\n"
        "dispatch.main(['v5', '--wire', '-p', 'hi']); "
        "print([name for name in sys.modules if 'extras' in name or 'mcp' in name])"
    )
    argv = [sys.executable, "-c", code]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.endswith("[]\n") and "tabs" not in done.stderr
