"""Grades sixty made-up submissions of build-v2, checks each row, and times it.

Run `python -m measure.grading [FOLDER]` in tests/. With a FOLDER, the class is only
written there. What each row should be follows from how its submission was made.
"""

import io
import json
import subprocess
import sys
import tempfile
import time
import unicodedata
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from shared import __version__
from shared.cli import stages
from shared.course.lab.catalogue import RELEASE, all_labs

LAB = all_labs()["build-v2"]
MOST, NO_SCORE = "over half of the checks fail", "it cannot be found or read"

OWN = """\
    def turn(self, text: str) -> None:
        if lacks_answer(self.messages):
            self.remember(note("That was stopped."))
        self.remember(user(text))
        steps = 0
        while steps < self.max_steps:
            steps += 1
            self.remember(reply := self.ask())
            if not reply.get("tool_calls"):
                return
            self.run_all(reply["tool_calls"])
        raise StepCap("Too many steps.")

    def ask(self) -> Message:
        history = [system(self.prompt)] + paired(self.messages)
        try:
            return self.model.complete(history, self.ui, self.tools.schemas())
        except Interrupted as stop:
            self.remember(stop.reply)
            raise

    def run_all(self, calls: list[ToolCall]) -> None:
        waiting = list(calls)
        try:
            for call in calls:
                self.ui.show_call(call)
                result = for_model(call, self.run(call), self.messages)
                self.ui.show_result(call, result["content"])
                self.remember(result)
                waiting.pop(0)
        except KeyboardInterrupt as stop:
            for call in waiting:
                self.remember(cancelled(call, call is self.started, stop))
            raise

    def run(self, call: ToolCall) -> str:
        try:
            asked = self.tools.check(call)
            action = asked.tool.plan(**asked.arguments)
            self.ui.show_change(action.preview)
            self.started = call
            return action.run()
        except Exception as error:
            return error_result(error, self.tools.workspace)

"""
AT_CAP, ASKING = 'raise StepCap("Too many steps.")', "steps += 1"
CAP = "a turn stops at the step cap"
# Each slip is a change to OWN, and the checks that it fails.
SLIPS = {
    "cap": (AT_CAP, "return", CAP),
    "seen": (
        "(call), self.messages)",
        "(call), [])",
        "a model that repeats itself is told",
    ),
    "change": (
        "self.ui.show_change(action.preview)",
        "pass",
        "a change is shown even when nobody is asked",
    ),
    "shown": (
        'self.ui.show_result(call, result["content"])',
        "pass",
        "each call and result is shown",
    ),
}


def lab_folder(files, lab=LAB):
    """As `lab start` writes it."""
    brief = f"# {lab.name}: {lab.title}\n\n{lab.brief}\n{RELEASE} {__version__}.\n"
    files = files | {"LAB.md": brief}
    return {name: text.encode() for name, text in files.items()}


def answer(*changes):
    """A student's own right answer, with each old text replaced by the next."""
    files, own = LAB.starter(), OWN
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert own.count(old) == 1, old
        own = own.replace(old, new)
    agent = files["agent.py"]
    start, end = agent.index("    def turn("), agent.index("    def remember(")
    return lab_folder(files | {"agent.py": agent[:start] + own + agent[end:]})


def with_code(files, top="", end=""):
    return files | {"agent.py": top.encode() + files["agent.py"] + end.encode()}


def under(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def from_windows(files):
    bom = b"\xef\xbb\xbf"
    return {name: bom + data.replace(b"\n", b"\r\n") for name, data in files.items()}


class Unmarked(zipfile.ZipInfo):
    """A name in bytes that the zip does not mark as UTF-8."""

    encoding = "utf-8"

    def _encodeFilenameFlags(self):
        return self.filename.encode(self.encoding), self.flag_bits


def zipped(files, encoding=""):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            info = Unmarked(name) if encoding else zipfile.ZipInfo(name)
            if encoding:
                info.encoding = encoding
            info.filename = name  # as it is, on Windows too
            archive.writestr(info, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()


def from_a_mac(folder, files):
    folder = unicodedata.normalize("NFD", folder)
    forks = {f"__MACOSX/{folder}/._{name}": b"\0\5\x16\7" for name in files}
    return zipped(under(folder, files | {".DS_Store": b"\0"}) | forks, "utf-8")


def checkout():
    ours = {
        f"{stage.name}/{path.name}": path.read_bytes()
        for stage in stages.STAGES
        for path in [*stage.glob("*.py"), stage / "README.md"]
    }
    return ours | {"pyproject.toml": b"", ".git/HEAD": b"", ".venv/lib/agent.py": b""}


@dataclass
class Student:
    """`handed` is a folder's files, or a zip's bytes. The rest is the right row."""

    name: str
    handed: dict | bytes
    fails: list | str = field(default_factory=list)
    says: str = ""  # in the first failure
    notes: list = field(default_factory=list)  # words of each

    def why_wrong(self, row, total):
        statuses = {check["name"]: check["status"] for check in row["checks"]}
        failed = [name for name, status in statuses.items() if status == "failed"]
        not_run = list(statuses.values()).count("not run")
        if self.fails == NO_SCORE:
            is_right = row["score"] is None and self.says in row["first_failure"]
            return "" if is_right and "not marked" in row["notes"] else str(row)
        if self.fails == MOST:
            is_right = len(failed) > row["total"] / 2 and row["score"] < 10
        else:
            is_right = sorted(failed) == sorted(self.fails)
            is_right &= (row["score"] == 100) == (not failed)
        is_right &= row["passed"] + len(failed) + not_run == row["total"]
        is_right &= not not_run
        is_right &= row["total"] == total
        is_right &= (row["first_failure"] is None) == (not self.fails)
        is_right &= self.says in (row["first_failure"] or "")
        is_right &= len(row["notes"]) == len(self.notes)
        is_right &= all(a in b for a, b in zip(self.notes, row["notes"], strict=False))
        shown = {key: value for key, value in row.items() if key != "checks"}
        return "" if is_right else f"{shown}, having failed {failed[:5]}"


def slipped(name, pack, *slips):
    changes = [text for slip in slips for text in SLIPS[slip][:2]]
    return Student(name, pack(answer(*changes)), [SLIPS[slip][2] for slip in slips])


def dozen():
    """One of each kind, which tests/slow grades too."""
    right, starter = answer(), lab_folder(LAB.starter())
    ours = lab_folder(LAB.solution())
    reworded = ours["agent.py"].replace(b"# ", b"# Mine: ").replace(b"    ", b"\t")
    borrowed = "\nfrom v2_tools.agent import Agent\n"
    return [
        Student(
            "Zoë Ångström", from_a_mac("Zoë's lab 2/build-v2", from_windows(right))
        ),
        slipped("=SUM(1+1)", lambda files: under("week 2/final", files), "cap", "seen"),
        Student("untouched", starter, MOST, "to be written", ["untouched starter"]),
        Student(
            "reworded", ours | {"agent.py": reworded}, notes=["equals the solution"]
        ),
        Student(
            "imports", with_code(starter, end=borrowed), MOST, "earns", ["imports"]
        ),
        Student("spins once", answer(AT_CAP, "while True: pass"), [CAP], "endless"),
        Student(
            "exits", with_code(right, "import sys; sys.exit(0)\n"), MOST, "SystemExit"
        ),
        Student(
            "kills itself once",
            answer(AT_CAP, "import os; os.kill(os.getpid(), 9)"),
            [CAP],
            "ended the whole process",
        ),
        Student("syntax", with_code(right, end="def ("), MOST, "cannot read agent.py"),
        Student("nothing", {}, NO_SCORE, "no files"),
        Student("escapes", zipped(right | {"../x.py": b""}), NO_SCORE, "leads out"),
        Student("moved", with_code(right, "import shared.disk\n"), NO_SCORE, "disk"),
    ]


def awkward():
    right, starter = answer(), lab_folder(LAB.starter())
    agent, other = right["agent.py"], all_labs()["fix-escaping-path"]
    took, chose = ["from the starter"], ["graded work/build-v2, and not"]
    deep = zipped({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped(right)})})})
    stubborn = "while True:\n" + " " * 12 + "try:\n" + " " * 16 + "while True: pass\n"
    stubborn += " " * 12 + "except BaseException: pass"
    meddling = "import pathlib; pathlib.Path(__file__).write_text('')\n"
    return [
        Student("ada", right),
        Student("007", zipped(right)),
        Student("José Núñez", zipped(under("Práctica 2", right), "cp437")),
        Student("李雷", zipped({"作业.zip": zipped(under("build-v2", right))})),
        Student("powershell", zipped({f"lab\\{n}": d for n, d in right.items()})),
        Student("one file", {"agent.py": agent}, notes=took),
        Student("renamed file", {"my homework (1).py": agent}, notes=took),
        Student("capitals", {name.upper(): data for name, data in right.items()}),
        Student("pushed", checkout() | under("work/build-v2", right)),
        Student("pushed no work", checkout(), NO_SCORE, "with no work/build-v2"),
        Student(
            "with a backup",
            under("work/build-v2", right) | under("work/build-v2.attempt-1", starter),
            notes=chose,
        ),
        Student(
            "reset",
            under("build-v2", starter) | under("build-v2.attempt-1", right),
            notes=["graded build-v2.attempt-1"],
        ),
        Student(
            "two labs",
            under("a", lab_folder(other.starter(), other)) | under("b", right),
        ),
        Student("wrong lab", lab_folder(other.starter(), other), NO_SCORE, other.name),
        Student("stray", right | {"try.py": b"def ("}, notes=["left out try.py"]),
        Student("conftest", right | {"conftest.py": b"raise SystemExit"}),
        Student("erases itself", with_code(right, meddling)),
        Student("applied", lab_folder(LAB.solution()), notes=["equals the solution"]),
        Student(
            "copied the stage",
            {name: text.encode() for name, text in LAB.solution().items()},
            notes=["equals the solution"],
        ),
        Student("own notes", right | {"LAB.md": b"My notes."}),
        Student("spins always", answer(ASKING, "while True: pass"), MOST, "endless"),
        Student("will not stop", answer(AT_CAP, stubborn), [CAP], "endless"),
        Student(
            "sleeps once",
            answer(AT_CAP, "import time; time.sleep(999)"),
            [CAP],
            "endless",
        ),
        Student(
            "hard exit", with_code(right, "import os; os._exit(0)\n"), MOST, "Exit"
        ),
        Student("reads input", answer(AT_CAP, "input()"), [CAP], "input()"),
        Student("skips", answer(AT_CAP, "import pytest; pytest.skip()"), [CAP], "skip"),
        Student(
            "needs a package", with_code(right, "import nowhere\n"), MOST, "nowhere"
        ),
        Student(
            "utf-16",
            right | {"agent.py": agent.decode().encode("utf-16")},
            NO_SCORE,
            "UTF-16",
        ),
        Student("damaged", zipped(right)[:500], NO_SCORE, "damaged.zip cannot be read"),
        Student("bomb", zipped(right | {"a": bytes(201_000_000)}), NO_SCORE, "200 MB"),
        Student("zips in zips", deep, NO_SCORE, "3 deep"),
        Student(
            "report only", {"report.pdf": b"%PDF"}, NO_SCORE, "It holds report.pdf"
        ),
    ]


def ordinary():
    """Sixteen with no slip, one or two, and handed in in the usual ways."""
    packs = [dict, zipped, from_windows, lambda files: from_a_mac("café", files)]
    slips = [
        [],
        [],
        ["cap"],
        ["seen"],
        ["change"],
        ["seen", "shown"],
        ["shown"],
        ["change", "cap"],
    ]
    return [
        slipped(f"student {n}", packs[(n + n // 8) % 4], *slips[n % 8])
        for n in range(16)
    ]


def write_class(folder, students):
    for student in students:
        if isinstance(student.handed, bytes):
            files = {f"{student.name}.zip": student.handed}
        else:
            files = under(student.name, student.handed)
            (folder / student.name).mkdir(parents=True)
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)


def wrong_rows(students, rows):
    by_name, total = {row["name"]: row for row in rows}, max(r["total"] for r in rows)
    assert sorted(row["name"] for row in rows) == sorted(s.name for s in students)
    return list(filter(None, (s.why_wrong(by_name[s.name], total) for s in students)))


def main():
    students = dozen() + awkward() + ordinary()
    if sys.argv[1:]:
        return write_class(Path(sys.argv[1]), students)
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows = Path(temporary, "class"), Path(temporary, "rows.json")
        write_class(folder, students)
        argv = [sys.executable, "-m", "shared", "lab", "grade", LAB.name, folder]
        began = time.monotonic()
        subprocess.run([*argv, "--json", rows], check=True)
        seconds = time.monotonic() - began
        wrong = wrong_rows(students, json.loads(rows.read_bytes()))
    print(*wrong, sep="\n")
    print(f"{len(students) - len(wrong)} of {len(students)} rows are right.")
    print(f"Grading took {seconds:.0f} s.")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
