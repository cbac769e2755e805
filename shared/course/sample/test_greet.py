"""Run this with: python test_greet.py"""

import runpy
import sys
from pathlib import Path

# An import could use a cached copy of greet.py, and miss an edit made a moment ago.
greet = runpy.run_path(str(Path(__file__).with_name("greet.py")))["greet"]


def test_someone_with_no_name_is_greeted() -> None:
    got, expected = greet(""), "Hello, stranger!"
    assert got == expected, f"greet.py gave {got!r}, expected {expected!r}"


if __name__ == "__main__":
    try:
        test_someone_with_no_name_is_greeted()
    except AssertionError as failure:
        sys.exit(f"FAILED: {failure}")
    print("1 test passed")
