import pytest

from harness import call, posix, say
from v5_sessions.agent import Agent
from v5_sessions.extras.project.skills import field

ON = {"extras": ["project"]}
SKILL = "---\nname: tidy\ndescription: >\n  Sweeps the\n  shavings.\n---\nTHE BODY\n"


def put(bench, name, data):
    (bench.dir / name).parent.mkdir(parents=True, exist_ok=True)
    (bench.dir / name).write_bytes(data.encode())


@pytest.mark.parametrize("name", ["AGENTS.md", "agents.MD"])
def test_standing_orders_are_sent_announced_and_counted(bench, name):
    put(bench, name, "\ufeffUse tabs.\r\n")
    agent = bench.talk("hi", "/context", **ON)
    assert ">\nUse tabs.\n" in bench.messages[0]["content"]
    sizes = bench.shown("context")[0].sizes
    assert f"Added {name}: about {sizes[f'file {name}']} tokens" in bench.notices
    assert sum(sizes.values()) == sum(Agent.sizes(agent).values())


def test_a_mention_attaches_a_file_once_and_other_at_signs_stay_text(bench):
    put(bench, "my notes", "SPACED")
    text = 'See @greet.py, (@greet.py) @"my notes" ada@notes.txt @dataclass @@ -1 @@'
    bench.talk(text, "/context", **ON)
    assert bench.sent.count("def greet") == 1 and "SPACED" in bench.sent
    assert bench.messages[-1]["content"].endswith(text)
    assert len(bench.shown("notice")) == 2 and "Notes on" not in bench.sent
    assert "file greet.py" in bench.shown("context")[0].sizes


def test_a_mention_in_piped_text_stays_text(bench, monkeypatch):
    monkeypatch.setattr("shared.ui.base.read_to_the_end", lambda _: "see @notes.txt")
    bench.talk(prompt="@greet.py", **ON)
    assert "def greet" in bench.sent and "Notes on" not in bench.sent


@pytest.mark.parametrize(
    "text, value",
    [
        ("---\nname: a # short\n---", "a"),
        ('---\nName: say "go"\n---', 'say "go"'),
        ("---\nname: 'a # b'\n---", "a # b"),
        ("---\nname: |-\n  a\n\n  b\nother: c\n---", "a b"),
        ("# No header\nname: a\n---", ""),
    ],
)
def test_a_skills_header_is_read_as_yaml_would_be(text, value):
    assert field(text, "name") == value


def test_a_mention_obeys_the_workspace_and_the_gate(bench):
    for name in ("../outside.txt", ".env", "denied.txt"):
        put(bench, name, "SECRET")
    text = "@../outside.txt @.env @denied.txt @gret.py"
    bench.talk(text, "n", deny=["read_file:denied.txt"], **ON)
    assert "SECRET" not in bench.sent and bench.notices.count("Left out") == 4
    bench.talk("@.env", "y", **ON)
    assert "SECRET" in bench.sent


@posix
def test_standing_orders_cannot_be_a_link_to_somewhere_else(bench):
    put(bench, "../outside.txt", "SECRET")
    (bench.dir / "AGENTS.md").symlink_to("../outside.txt")
    bench.talk("hi", **ON)
    assert "SECRET" not in bench.sent and "outside the workspace" in bench.notices


def test_the_user_is_told_when_a_file_does_not_fit(bench):
    put(bench, "long.txt", "line\n" * 9000)
    bench.talk("@long.txt", **ON)
    assert "the start of long.txt" in bench.notices
    bench.talk("@long.txt", budget=2000, **ON)
    assert "half of --budget" in bench.notices and "line" not in bench.sent


@pytest.mark.parametrize("text", [SKILL, "\ufeff\r\n" + SKILL.replace("\n", "\r\n")])
def test_a_skill_is_listed_and_loaded_only_on_demand(bench, text):
    put(bench, ".agents/Skills/sweep/skill.md", text)
    replies = [call("skill", name="tidy"), call("skill", name="../x"), say("ok")]
    bench.talk("hi", "/context", replies=replies, **ON)
    first = str(bench.requests[0])
    assert "Skill tidy: Sweeps the shavings." in first and "THE BODY" not in first
    assert "THE BODY" in bench.results[0] and "Use one of: tidy" in bench.results[1]
    assert "file .agents/Skills/sweep/skill.md" in bench.shown("context")[0].sizes
