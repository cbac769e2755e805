"""A class of thirty with ordinary mess, graded as a lecturer would grade it."""

import csv
import os
import subprocess
import sys

from measure.grading import from_a_mac, from_windows, lab_folder, under, zipped

from shared.cli import stages
from shared.commands import sandbox
from shared.course.lab.catalogue import all_labs
from shared.course.lab.own import load
from shared.course.player import child_environment

HOME = stages.ROOT / "docs/examples/write-count"
LAB = load(HOME)
TODO = b'raise NotImplementedError("count_lines")'
STARTER = lab_folder(LAB.starter(), LAB)

# The right sheet: a name, its score, and words of its notes or its first failure.
# The first thirty are the roster, in order, and have the ids 20260101 to 20260130.
SHEET = [
    ("Ada Lovelace", "100", ""),
    ("Ben King", "", "handed in nothing"),
    ("Cy Young", "75", "no line break"),
    ("Zoë Ångström", "100", ""),
    ("José Núñez", "100", ""),
    ("李雷", "100", ""),
    ("Siobhán O'Neill", "100", "from the starter"),
    ("Ann Lee", "100", ""),
    ("Ann Lee", "", "may have handed in Ann Lee"),
    ("Dara Okafor", "0", "untouched starter"),
    ("Eli Cohen", "", "cannot be read"),
    ("Fay Wong", "", "It holds report.pdf"),
    ("Gus Berg", "0", "cannot read count.py"),
    ("Hana Sato", "100", "and not"),
    ("Ivan Petrov", "100", ""),
    ("Jo March", "", "This holds build-v2"),
    ("Kofi Mensah", "", "`shared` does not have"),
    ("Lena Fischer", "75", ""),
    ("Mo Salah", "100", ""),
    ("Nia Jones", "", "may have handed in 20260121_jones"),
    ("Omar Haddad", "", "may have handed in 20260121_jones"),
    ("Priya Nair", "100", ""),
    ("Quinn Late", "100", ""),
    ("Rosa Díaz-Vega", "", "It holds"),
    ("Sam Hill", "", "UTF-16"),
    ("Tara Singh", "100", ""),
    ("Uma Rao", "", "handed in nothing"),
    ("Vik Sum", "", "No count.py"),
    ("Wen Zhao", "100", ""),
    ("Yara Costa", "", "No count.py"),
    ("Ann Lee", "75", "could be Ann Lee 20260108 or Ann Lee 20260109"),
    ("20260121_jones", "100", "could be Omar Haddad 20260121 or Nia Jones 20260120"),
    ("rao_lab_2", "100", "not on the roster"),
    ("Mary Ben King", "75", "not on the roster"),
]


def written(body):
    return STARTER | {"count.py": STARTER["count.py"].replace(TODO, body)}


def handed_in():
    right = written(b"return Action(lambda: str(len(path.read_text().splitlines())))")
    half = written(b"return Action(lambda: str(path.read_text().count('\\n')))")
    packed = zipped(under("write-count", right))
    other, count = all_labs()["build-v2"], right["count.py"]
    moved = right | {"count.py": b"from shared.disk import read_lines\n" + count}
    helped = right | {"count.py": b"from .aux import *\n", "aux.py": count}
    renamed = {"count (1).py" if n == "count.py" else n: d for n, d in right.items()}
    return {
        "lab_1_20260101_lovelace.zip": packed,
        "lab_1_20260103_young.zip": zipped(half),
        "lab_1_20260104_angstrom.zip": from_a_mac("Zoë's lab", right),
        **under("Nunez, Jose/Práctica 1", from_windows(right)),
        "李雷.zip": zipped({"作业.zip": packed}),
        "siobhan_oneill.py": count,
        "Ann Lee 20260108.zip": packed,
        "Ann Lee.zip": zipped(half),
        **under("20260110", STARTER),
        "lab_1_20260111_cohen.zip": packed[:700],
        "Fay Wong/report.pdf": b"%PDF",
        **under("Gus Berg", written(b"return (")),
        **under("Hana Sato", half),
        **under("hana_sato_FINAL_v2", right),
        "student15@uni.example.zip": packed,
        "Jo March.zip": zipped(under("build-v2", lab_folder(other.solution(), other))),
        **under("Kofi Mensah", moved),
        "Lena Fischer - write-count (1).zip": zipped(half),
        **under("s20260119", helped),
        "20260121_jones.zip": packed,
        "NairPriya_late.zip": packed,
        "Quinn Late.ZIP": packed,
        "Rosa Diaz Vega.rar": b"Rar!",
        **under("Sam Hill", right | {"count.py": count.decode().encode("utf-16")}),
        "Tara Singh/Tara Singh/write-count.zip": packed,
        "rao_lab_2.zip": packed,
        "Vik Sum/.DS_Store": b"",
        "20260129 Wendy Zhao.zip": packed,
        **under("Yara Costa", renamed),
        "Mary Ben King.zip": zipped(half),
        "receipts.xlsx": b"",
        "Thumbs.db": b"",
    }


def roster():
    """As a spreadsheet saves it, with its rows numbered and a total at the end."""
    lines = ["Agents, autumn term;;;", "", "No;Name;Student number;Email"]
    for number, (name, *_) in enumerate(SHEET[:30], 1):
        lines.append(
            f"{number};{name};{20260100 + number:,};student{number}@uni.example"
        )
    return "\r\n".join([*lines, ";Total;30;", ";;;"]).encode("utf-8-sig")


def test_every_row_of_a_class_of_thirty_is_right(tmp_path):
    files = under("class", handed_in()) | {"roster.csv": roster()}
    for age, (name, data) in enumerate(files.items()):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
        os.utime(tmp_path / name, (1e9 + 60 * age,) * 2)
    argv = [sys.executable, "-m", "shared", "lab", "grade", HOME, "class"]
    argv += ["--roster", "roster.csv", "--csv", "marks.csv"]
    argv += ["--no-sandbox"] if sandbox.why_unavailable() else []
    subprocess.run(argv, cwd=tmp_path, env=child_environment(), check=True)
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    rows = {line["id"] or line["name"].lstrip("'"): line for line in lines}
    wrong = []
    for number, (name, score, words) in enumerate(SHEET, 1):
        row = rows.get(str(20260100 + number) if number <= 30 else name)
        found = row and (row["name"].lstrip("'"), row["score"])
        if found != (name, score) or words not in row["notes"] + row["first_failure"]:
            wrong.append((name, row))
    assert wrong == [] and len(lines) == len(SHEET)
