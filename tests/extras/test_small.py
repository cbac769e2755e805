import pytest

from harness import call, ctrl_c, posix, say, stream
from v5_sessions.extras.small.editor import text_in
from v5_sessions.extras.small.omissions import left_out

CONFIG = "TIMEOUT = 30\nRETRIES = 3\nHOST = 'localhost'\nPORT = 8080\n"
SIXTY = CONFIG.replace("30", "60")
PARTS = [f"def f{n}(x):\n    return x + {n}\n\n" for n in range(10)]
CODE = "".join(PARTS)
MOCK = {"provider": "mock", "base_url": "", "yes": True}
MOCK["scripts"] = ["v5_sessions.extras.small.script"]


def block(text):
    return say(f"Here it is.\n```python\n{text}```")


def change(bench, reply, *answers, path="config.py", **options):
    """The text of config.py after one call, whose own request gets `reply`."""
    file = bench.dir / "config.py"
    if not file.exists():
        file.write_text(CONFIG)
    bench.summary = reply
    replies = [call("change_file", path=path, instruction="Do it."), say("ok")]
    options = {"yes": not answers, "extras": ["small"], **options}
    bench.talk("Double the timeout.", *answers, replies=replies, **options)
    return file.read_text()


def test_the_editor_gets_the_file_and_the_users_words_and_no_tools(bench):
    assert change(bench, block(SIXTY), "y") == SIXTY
    request = bench.summary_request()
    assert CONFIG in request and "Double the timeout." in request
    assert "tools" not in bench.summaries[0] and "no tools" in bench.notices
    assert "+TIMEOUT = 60" in bench.shown("question")[0].preview
    offered = [tool["function"]["name"] for tool in bench.requests[0]["tools"]]
    assert offered == ["read_file", "bash", "change_file"]
    assert "greet.py" in bench.messages[0]["content"]


def test_a_no_to_the_diff_changes_nothing(bench):
    assert change(bench, block(SIXTY), "n") == CONFIG
    assert "did not approve" in bench.results[0]


def test_a_new_file_is_made(bench):
    change(bench, block("x = 1\n"), path="a/new.py")
    assert (bench.dir / "a/new.py").read_text() == "x = 1\n"


def test_a_bom_and_crlf_are_kept(bench):
    file = bench.dir / "config.py"
    file.write_text(CONFIG, encoding="utf-8-sig", newline="\r\n")
    change(bench, block(SIXTY))
    assert file.read_bytes() == SIXTY.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize(
    "tool", ["read_file", "write_file", "edit_file", "change_file"]
)
def test_a_deny_holds_before_anything_is_sent(bench, tool):
    assert change(bench, block(SIXTY), deny=[f"{tool}:config.py"]) == CONFIG
    assert "denied" in bench.results[0] and not bench.summaries


@posix
def test_a_secret_is_asked_about_even_under_a_links_name(bench):
    (bench.dir / ".env").symlink_to("config.py")
    assert change(bench, block(SIXTY), "n", path=".env") == CONFIG
    assert not bench.summaries


def test_the_live_session_is_protected(bench):
    change(bench, block("gone\n"), path="s.jsonl", session=bench.dir / "s.jsonl")
    assert "denied" in bench.results[0] and not bench.summaries


@pytest.mark.parametrize(
    "reply, clue",
    [
        (lambda: stream(block(SIXTY), "length"), "cut short"),
        (block("TIMEOUT = 60\n"), "left out"),
        (say("Set it to 60."), "code block"),
        (block(CONFIG), "stayed the same"),
    ],
)
def test_a_reply_that_is_not_the_whole_new_file_is_refused(bench, reply, clue):
    assert change(bench, reply) == CONFIG and clue in bench.results[0]


@pytest.mark.parametrize("data", [b"x = 1\n" * 2000, b"caf\xe9\n"], ids=["long", "odd"])
def test_a_file_that_cannot_be_shown_whole_is_refused_unsent(bench, data):
    (bench.dir / "f").write_bytes(data)
    change(bench, block("x\n"), path="f")
    assert (bench.dir / "f").read_bytes() == data and not bench.summaries


def test_a_file_that_changed_meanwhile_is_not_overwritten(bench):
    def slowly():
        (bench.dir / "config.py").write_text("mine\n")
        return block(SIXTY)

    assert change(bench, slowly) == "mine\n"


def test_ctrl_c_during_the_request_is_recorded_as_not_run(bench):
    assert change(bench, ctrl_c, "next") == CONFIG and "not run" in bench.results[0]


def test_the_editors_request_is_counted(bench):
    (bench.dir / "config.py").write_text(CONFIG)
    bench.talk("Replace 30 with 60 in config.py.", extras=["small"], **MOCK)
    counts = [reply.usage["prompt_tokens"] for reply in bench.shown("reply")]
    assert len(counts) == 3 and bench.shown("done")[0].tokens_in == sum(counts)
    assert (bench.dir / "config.py").read_text() == SIXTY


@pytest.mark.parametrize(
    "new, request_",
    [
        ("".join(PARTS[:6]) + "# ... the rest is unchanged\n", "Fix f7"),
        ("".join(PARTS[:9]) + "// el resto sigue igual\n", "Fix f1"),
        ("".join(PARTS[:3] + PARTS[4:]), "Fix f1"),
        (CODE.replace("    return x + 3", "    ..."), "Fix f1"),
        ("".join(PARTS[:8]) + "# ...\n" + "a = 1\n" * 9, "Add a"),
        ("def g():\n" + "    print('hello')\n" * 30, "Add g"),
    ],
)
def test_a_part_that_is_left_out_is_noticed(new, request_):
    assert left_out(CODE, new, request_)


@pytest.mark.parametrize(
    "new, request_",
    [
        (CODE.replace("x + 1", "x - 1"), "Fix f1"),
        (CODE.replace("    return x + 1", "    # Fixed.\n    return x - 1"), "Fix f1"),
        ("".join(PARTS[:3] + PARTS[4:]), "Remove f3"),
        (CODE.replace("(x)", "(n)").replace("x +", "n +"), "Rename the parameter"),
        (CODE + "def g():\n    ...\n", "Add a stub"),
    ],
)
def test_a_whole_file_is_taken(new, request_):
    assert left_out(CODE, new, request_) == ""


AREA = "def area(w, h):\n    return w * h\n"
PERIMETER = "def perimeter(w, h):\n    print('here')\n    return 2 * (w + h)\n"
SHAPES = AREA + PERIMETER


@pytest.mark.parametrize(
    "request_",
    [
        "Fix area. Do not touch perimeter.",
        "Fix area as perimeter does it",
        "Don't remove perimeter",
        "Fix area, and never delete perimeter",
        "Remove the print from perimeter",
        "Remove perimeter's print",
        "Remove the perimeter comment",
        "Remove all but perimeter",
        "Delete the print and fix perimeter",
        "Remove the print. perimeter is fine",
        "Rename perimeter to outline",
        "Arregla area y no toques perimeter",
    ],
)
def test_to_name_a_function_is_not_to_ask_for_its_removal(request_):
    assert "perimeter" in left_out(SHAPES, AREA, request_)


@pytest.mark.parametrize(
    "request_",
    [
        "Remove perimeter.",
        "Delete the unused function `perimeter()` from shapes.py",
        "Do not touch area. Get rid of perimeter, and tidy up.",
    ],
)
def test_what_the_user_asked_to_remove_may_go(request_):
    assert left_out(SHAPES, AREA, request_) == ""


@pytest.mark.parametrize(
    "old, new, request_",
    [
        (CODE, CODE.replace(PARTS[3], "def g(x):\n    return x\n"), "Add g"),
        (CODE, CODE.replace("return x + 3", "pass"), "Fix f1. Leave f3 alone."),
        (CONFIG, CONFIG.replace("PORT = 8080", "PORTS = 2"), "Add PORTS"),
        ("httpx\nrich\n", "httpx\nflask\n", "Add flask after rich"),
        ("if a:\n  # Ask Ada.\n  b\n", "if a:\n  c = 1\n  b\n", "Set c"),
    ],
)
def test_new_lines_do_not_push_old_ones_out(old, new, request_):
    assert left_out(old, new, request_)


@pytest.mark.parametrize(
    "old, new, request_",
    [
        (SHAPES, SHAPES.replace("perimeter", "rim"), "Give it a shorter name"),
        (
            CODE,
            CODE.replace(PARTS[3], "def g(x):\n    return x\n"),
            "Replace f3 with g",
        ),
        (CODE, "".join(PARTS[3:]), "Remove the functions f0, f1 and f2"),
        (CONFIG, CONFIG.replace("'localhost'", "os.environ['SERVER']"), "Fix it"),
        ("httpx\nrich\n", "httpx\nflask\n", "Swap rich for flask"),
        ("Teh cat sat.\n", "The cat sat.\n", "Fix the typo"),
    ],
)
def test_a_line_may_be_changed_renamed_or_replaced_on_request(old, new, request_):
    assert left_out(old, new, request_) == ""


def test_tabs_come_back_and_the_likest_block_is_the_file():
    reply = "```\nmake all\n```\nand\n```\nall:\n    cc -O2 a.c\n```"
    assert text_in(reply, "all:\n\tcc a.c\n") == "all:\n\tcc -O2 a.c\n"


def test_the_list_of_files_is_short_and_a_deny_on_listing_hides_it(bench):
    for number in range(300):
        (bench.dir / f"file-{number}").touch()
    bench.talk("hi", extras=["small"])
    assert len(bench.prompt) < 1100 and bench.prompt.endswith(" more.")
    bench.talk("hi", extras=["small"], deny=["list_dir"])
    assert "file-1" not in bench.prompt
