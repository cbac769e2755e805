"""The mock reads plain requests, and does nothing when it is unsure."""

import random
import re

import pytest

from shared.llm import user
from shared.mock.chat import Chat
from shared.mock.commands import PYTHON
from shared.mock.plain import TABLE, understand
from shared.mock.rules import answer

TOOLS = ["list_dir", "read_file", "write_file", "edit_file", "bash"]
MEANINGS = {
    ("list_files", "."): [
        "which files does this project have?",
        "What's in here?",
        "show me all the python files",
        "where is greet.py?",
    ],
    ("list_files", "src"): ["list src", "what is in the src folder?"],
    ("explore",): ["What does this project do?", "what's this repo about?"],
    ("read", "a.py"): ["what does a.py do?", "Give me a summary of a.py, please."],
    ("show", "a.py"): [
        "Could you pull up a.py for me?",
        "cat a.py",
        "let me see a.py",
        "open a.py",
    ],
    ("read_by_name", "notes"): ["I want to read the notes", "what's in the notes?"],
    ("search_files", "cat", "."): [
        "look through the files for the word cat",
        'is "cat" mentioned anywhere?',
        "where is cat defined?",
        "can you search for cat",
        "find every place that says cat",
    ],
    ("search_files", "cat", "a.py"): ["grep cat a.py", "does a.py mention cat?"],
    ("create", "hello.py", "print('hello')\n"): [
        "create a file called hello.py that prints hello",
        "write a script that prints \u201chello\u201d and save it as hello.py",
    ],
    ("create", "a.txt", "buy milk\n"): [
        "I need a new file named a.txt containing buy milk",
        'save "buy milk" as a.txt',
        'Overwrite a.txt with "buy milk".',
    ],
    ("create", "a", "don't stop.\n"): ["write a with don't stop."],
    ("create", "x", "Written by the mock.\n"): ["write x"],
    ("touch", "a.csv"): ["make an empty file called a.csv"],
    ("append", "a.txt", "bye"): ["add a line to a.txt saying bye", "put bye in a.txt"],
    ("replace", "up", "down", "a.py"): [
        "in a.py swap up for down please",
        "replace up with down everywhere in a.py",
        "update a.py, changing up to down",
        "edit a.py so that it says down instead of up",
        "change the direction from 'up' to 'down' in a.py",
    ],
    ("replace", "up", "", "a.py"): ['remove "up" from a.py'],
    ("delete", "a.py"): ["get rid of a.py", "please remove the file a.py, thanks"],
    ("run", f"{PYTHON} a.py"): ["execute a.py", "run a.py and show me the output"],
    ("run", f"{PYTHON} a.py 'A; b'"): ['run a.py with the name "A; b"'],
    ("run", "ls -la"): ["run the command `ls -la`", "Can you run ls -la?"],
    ("run", "ls ."): ["run ls ."],
    ("run", "if a; then run b; fi"): ["run if a; then run b; fi"],
    ("run_test", ""): ["can you run the tests?", "do the tests pass?"],
    ("fix_test", ""): ["the test is broken, please fix it", "Get the tests to pass."],
    ("fix_test", "test_a.py"): ["make test_a.py pass"],
}
UNSURE = """
don't delete a.txt | how would I delete a.txt? | should I remove a.txt?
what happens if I delete a.txt? | delete a.txt if it is empty | delete everything
delte a.txt | deleet a.txt
delete *.txt | delete line 3 from a.txt | remove the docstring from a.py
read a.txt and then delete it | create a.txt and delete b.txt | create a file
create a folder called docs | write a poem | write tests | write tests for a.py
write a.txt with a poem about cats | write a.txt with the contents of b.txt
write a.txt with hi and delete b.txt | write hello in French in a.txt
create a.py that prints the first ten primes | create a.py that prints fibonacci
create a.py with a function that adds | make a.py faster | make a.py print hi
add type hints to a.py | add b.txt to a.txt | I need the file a.txt
change the greeting to Hi in a.py | change up to something else in a.py
change tabs to spaces in a.py | replace up with down in everything
replace up with down in a.py and delete b.txt | rename a.txt to b.txt
run the linter | run a.py twice | run ls and then rm a.txt | run a.py? no, don't
in a.py, rename up to down, including where it is called
replace up with down on line 3 in a.py | create a.txt with the text hi in the b folder
run tests later | do not run the tests | how do I run a.py? | how do I fix the test?
delete the failing test | make a test that passes | fix the bug | explain recursion
what is the capital of France? | search the web for cats | find the bug in a.py
"""


def reply(text):
    return answer(Chat([user(text)], TOOLS), [])


@pytest.mark.parametrize("meaning", MEANINGS, ids=str)
def test_the_usual_ways_to_ask_mean_the_same(meaning):
    for text in MEANINGS[meaning]:
        action, arguments = understand(text)
        assert (action.__name__, *arguments) == meaning, text
        if meaning[0] not in ("create", "run"):  # Their text may end in a full stop.
            sentence = f"Please {text.rstrip('.?')}."
            assert understand(sentence) == understand(text), sentence


def test_when_unsure_it_calls_nothing_and_says_what_it_can_do():
    for text in UNSURE.strip().replace("\n", " | ").split(" | "):
        assert "no rule for that. I take:" in reply(text), text


@pytest.mark.parametrize(
    "text, words",
    [
        ("hey there!", "Hello!"),
        ("thanks a lot, that helped", "Glad to help"),
        ("What kinds of things can you help me with?", "a model. I take:"),
    ],
)
def test_it_makes_small_talk(text, words):
    assert words in reply(text)


def test_no_jumble_of_its_own_words_breaks_it_and_none_after_a_no_makes_a_call():
    words = re.findall(r"[a-z]{3,}", " ".join(TABLE))
    words += ["a.py", "a.txt", "the", "test", "in", "to", "with", "for", "and"] * 12
    words += ['"', "'a b'", '""', ".", "?", "\n", "\ue000", "\ue001", "\ud800"] * 3
    pick = random.Random(0)
    for _ in range(1000):
        text = " ".join(pick.choices(words, k=pick.randint(1, 8))).replace("\n \n", "")
        assert reply(text), text
        assert isinstance(reply(f"don't {text}"), str), text
