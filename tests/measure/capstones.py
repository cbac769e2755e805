"""Grades sixty capstones on all 23 steps, five of which hang, and times it.

Run `python -m measure.capstones` in tests/.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from shared.cli import stages


def main():
    right = stages.example("one_file_agent.py")
    with tempfile.TemporaryDirectory() as folder:
        for number in range(60):
            path = Path(folder, f"class/student {number}/mine.py")
            path.parent.mkdir(parents=True)
            path.write_text(right if number % 12 else "while True: pass", "utf-8")
        argv = [sys.executable, "-m", "shared", "capstone", "--grade", "class"]
        argv += ["--json", "rows.json", "--", sys.executable, "mine.py"]
        began = time.monotonic()
        subprocess.run(argv, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        rows = json.loads(Path(folder, "rows.json").read_bytes())
    scores = Counter(row["score"] for row in rows)
    print(f"Scores: {dict(scores)}. Grading took {time.monotonic() - began:.0f} s.")
    return scores != {100: 55, 0: 5}


if __name__ == "__main__":
    sys.exit(main())
