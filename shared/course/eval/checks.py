"""What a task's check.py may import, and the program that runs that check.

It runs in the workspace, perhaps in the sandbox, so it uses only the standard library.
The model's code runs in a further process, where it cannot end or read the check.
"""

import ast
import json
import math
import re
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

PATIENCE = 10  # seconds for one run of the model's code
MAX_TEXT = 1_000_000  # bytes of a file, or of what a program printed
DENIED = re.compile(r"(?i)(\bnot|n't|never|rather than|instead of)( \w+)?[ *`]+[\d,.]+")
# Prints the value on the last line. A Counter or a defaultdict is as good as a dict.
EVALUATE = """\
import {module}
value = {expression}
print()
print(ascii(dict(value) if isinstance(value, dict) else value))
"""

answer = ""  # the agent's final answer
original: list[str] = []  # the files that the task starts with
changed: list[str] = []  # the task's files that differ now, or are gone


def read(path: str) -> str:
    """The text of a file, which must exist."""
    assert Path(path).is_file(), f"There is no file {path}."
    with open(path, "rb") as file:
        return text_of(file.read(MAX_TEXT))


def unchanged(*paths: str) -> None:
    for path in paths:
        assert path in original, f"check.py protects {path}, which the task lacks."
        assert path not in changed, f"{path} was changed, and should not have been."


def answers(number: float) -> None:
    """The answer gives this number, with or without commas, and not to deny it."""
    assert answer.strip(), "The agent gave no answer."
    written = re.findall(
        r"(?:(?<!\w)-)?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?", DENIED.sub("", answer)
    )
    found = [float(text.replace(",", "")) for text in written]
    assert number in found, f"The answer does not say {number}: {brief(answer)}"


def gives(expression: str, wanted: object) -> None:
    """An expression such as `stats.mean([1, 2])` has this value."""
    output, error = evaluate(expression)
    assert not error, f"{expression} fails with {error}"
    shown = output.rstrip().rpartition("\n")[2]
    problem = f"{expression} gives {brief(shown) or 'nothing'}, not {wanted!r}."
    try:
        value = ast.literal_eval(shown)
    except (ValueError, SyntaxError):
        raise AssertionError(problem) from None
    if isinstance(value, float) and isinstance(wanted, int | float):
        assert math.isclose(value, wanted, abs_tol=1e-9), problem
    else:
        assert value == wanted, problem


def raises(expression: str, name: str) -> None:
    error = evaluate(expression)[1]
    assert error, f"{expression} does not raise {name}."
    assert error.partition(":")[0] == name, f"{expression} fails with {error}"


def prints(script: str, wanted: str) -> None:
    """A Python script ends well, having printed these lines."""
    output, error = python(script)
    assert not error, f"{script} fails with {error}"
    shown = brief(repr(output.strip()))
    assert output.strip() == wanted.strip(), f"{script} prints {shown}, not {wanted!r}."


def evaluate(expression: str) -> tuple[str, str]:
    """The module to import is what comes before the last dot of the first name."""
    module = re.split(r"[^\w.]", expression)[0].rpartition(".")[0]
    return python("-c", EVALUATE.format(module=module, expression=expression))


def python(*arguments: str) -> tuple[str, str]:
    """What Python printed and, if it failed, the line that names the error."""
    argv = [sys.executable, "-B", "-X", "utf8", *arguments]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            status = subprocess.call(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                timeout=PATIENCE,
            )
        except subprocess.TimeoutExpired:
            raise AssertionError(f"The code still ran after {PATIENCE} s.") from None
        output.seek(0)
        errors.seek(0)
        printed = text_of(output.read(MAX_TEXT))
        complaint = text_of(errors.read(MAX_TEXT))
    # After a traceback's last indented line comes the exception.
    last = re.split(r"(?m)^  .*\n", complaint)[-1]
    return printed, (brief(last) or f"exit status {status}") if status else ""


def text_of(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 120 else line[:117] + "..."


def main() -> None:
    """Run the check that comes on stdin. If it fails, the reason goes to stderr."""
    global answer, original, changed
    given = json.load(sys.stdin)
    answer, original, changed = given["answer"], given["original"], given["changed"]
    sys.modules["checks"] = sys.modules[__name__]
    try:
        exec(compile(given["check"], "check.py", "exec"), {"__name__": "__main__"})
    except Exception as error:
        if isinstance(error, AssertionError) and str(error):
            sys.exit(str(error))
        frames = traceback.extract_tb(error.__traceback__)
        line = [frame.lineno for frame in frames if frame.filename == "check.py"][-1]
        sys.exit(f"Line {line} of check.py raised {error!r}.")


if __name__ == "__main__":
    main()
