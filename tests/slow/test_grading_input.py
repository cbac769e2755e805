"""What `lab grade` makes of the files that it is given, before it runs any."""

import csv
import io
import os
import random
import shutil
import zipfile
from pathlib import Path
from unittest.mock import Mock

import pytest
from measure.grading import LAB, answer, lab_folder, under, zipped

from harness import posix
from shared.cli import dispatch, stages
from shared.course.grading import sheets
from shared.course.grading.classes import Sorter
from shared.course.grading.scorecard import Check, Scorecard
from shared.course.grading.uploads import Refused
from shared.course.lab.catalogue import all_labs
from shared.course.lab.grading.submission import Finder

RIGHT = answer()
AGENT = RIGHT["agent.py"]
STRAYS = []


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found(files, *paths, lab=LAB, each=False, ids=()):
    """Each row's submission, or else why it has none."""
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    paths = paths or dict.fromkeys(name.split("/")[0] for name in files)
    STRAYS.clear()
    sorter = Sorter([*lab.starter(), "lab.md"], all_labs(), STRAYS, ids)
    finder, rows = Finder(lab), {}
    for upload in sorter.uploads(list(map(Path, paths)), each):
        assert upload.name not in rows
        try:
            rows[upload.name] = finder.submission(upload)
        except Refused as why:
            rows[upload.name] = str(why)
    return rows


def outcomes(rows):
    return {
        name: one if isinstance(one, str) else one.files["agent.py"] == AGENT
        for name, one in rows.items()
    }


@pytest.mark.parametrize("encoding", ["", "utf-8", "cp437"])
def test_moodles_zip_gives_a_row_for_each_student(encoding):
    files = {
        "José Núñez_11_assignsubmission_file_/lab.zip": zipped(RIGHT),
        "Ann Lee_12_assignsubmission_file/agent.py": AGENT,
        "Ann Lee_12_assignsubmission_onlinetext/onlinetext.html": b"",
        "Ann Lee_13_assignsubmission_file_agent.py": AGENT,
        "Bo_14_assignsubmission_file_/../agent.py": b"",
        "Cy_15_assignsubmission_file_/lab.zip": b"not a zip",
    }
    assert outcomes(found({"all.zip": zipped(files, encoding)})) == {
        "Ann Lee (12)": True,
        "Ann Lee (13)": True,
        "Bo (14)": "The path of agent.py leads out of its zip.",
        "Cy (15)": "lab.zip cannot be read: File is not a zip file.",
        "José Núñez (11)": True,
    }


def test_canvas_files_are_gathered_by_student():
    files = {
        "leeann_12_90001_agent-1.py": AGENT,
        "leeann_12_90002_tools.py": RIGHT["tools.py"],
        "smithbo_LATE_13_90003_my_lab.zip": zipped(under("x", RIGHT)),
    }
    rows = found(under("submissions", files))
    assert outcomes(rows) == {"leeann (12)": True, "smithbo (13)": True}
    assert rows["leeann (12)"].notes == [
        "took files.py, prompt.py, results.py from the starter"
    ]


def test_one_folder_of_folders_is_a_class_unless_each_is_given():
    files = under("all/build-v2-ann", RIGHT) | {"all/bo.zip": zipped(RIGHT)}
    files |= {"all/marks.csv": b"", "all/cy.rar": b""}
    assert list(found(files)) == ["bo", "build-v2-ann", "cy"]
    assert list(found(files, each=True)) == ["all"]


def test_a_student_cannot_add_a_row_in_anothers_name():
    forged = zipped({"Ann_1_assignsubmission_file_/agent.py": b""})
    files = {"Ann (1).zip": zipped(RIGHT), "eve.zip": forged}
    assert outcomes(found(files)) == {"Ann (1)": True, "eve/Ann (1)": False}


@pytest.mark.parametrize(
    ("prefix", "name"),
    [
        ("anon_qT7xb", "anon_qT7xb"),
        ("LATE_anon_Zk2Pd", "anon_Zk2Pd"),
        ("team_red_311", "team_red (311)"),
        ("team_1_LATE_312", "team_1 (312)"),
    ],
)
def test_canvas_gives_one_row_for_each_student_or_group(prefix, name):
    files = {f"{prefix}_90001_agent.py": AGENT, f"{prefix}_90002_script.py": b""}
    files |= {f"{prefix}_text.html": b"", "typist_77_text.html": b""}
    rows = outcomes(found({"all.zip": zipped(files)}))
    assert rows.keys() == {name, "typist (77)"} and rows[name] is True


@pytest.mark.parametrize("stray", ["agent.py", "roster.xlsx", "receipt.txt", "LAB.md"])
def test_a_stray_file_is_named_and_is_no_student(stray):
    files = {f"all/{name}/agent.py": AGENT for name in "abc"} | {f"all/{stray}": b""}
    assert list(found(files)) == list("abc") and [stray] == STRAYS


def test_the_newest_copy_that_was_worked_on_counts():
    files = {"a/draft/agent.py": b"DRAFT = 1", "a/final/week 2/agent.py": AGENT}
    files["a/newer/agent.py"] = LAB.starter()["agent.py"].encode()
    found(files)
    for age, name in enumerate(files):
        os.utime(name, (1e9 + 99 * age,) * 2)
    assert outcomes(found({}, "a", each=True)) == {"a": True}


@pytest.mark.parametrize("name", ["../x", "a/../../x", "/x", "C:/x", "..\\x", "\\x"])
def test_a_path_that_leaves_its_zip_is_refused(name):
    [one] = found({"ann.zip": zipped(RIGHT | {name: b""})}).values()
    assert "leads out" in one


def test_a_zip_past_a_limit_is_refused_with_the_limit():
    many = zipped({str(number): b"" for number in range(20_001)})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("agent.py", AGENT)
    long = zipped({"agent.py": bytes(1_000_001)})
    rows = outcomes(found({"a.zip": many, "b.zip": packed.getvalue(), "c.zip": long}))
    assert (
        "20,000 files" in rows["a"] and "Deflate" in rows["b"] and "1 MB" in rows["c"]
    )


def test_a_zip_of_many_zips_is_refused():
    files = {f"{number}.zip": zipped({}) for number in range(101)}
    assert "100 zips" in found({"a.zip": zipped(files)}, each=True)["a"]


def test_notes_in_place_of_the_brief_do_not_make_it_another_lab():
    files = {"a.zip": zipped(RIGHT | {"LAB.md": b"# todo: hand in"})}
    assert outcomes(found(files)) == {"a": True}


def test_a_damaged_zip_costs_only_its_row():
    whole, chance = zipped({"x/agent.py": AGENT, "x/LAB.md": b""}), random.Random(1)
    files = {}
    for number in range(200):
        data = bytearray(whole)
        for _ in range(3):
            data[-chance.randrange(1, 250)] = chance.randrange(256)
        files[f"{number}.zip"] = bytes(data)
    rows = found(files, each=True)
    assert len(rows) == 200 and any("cannot be read" in str(x) for x in rows.values())


@pytest.mark.parametrize(
    "files",
    [
        {"agent.py": b"x = " + b"(" * 9000},
        {"agent.py": b"x = " + b"1+" * 99_000 + b"1"},
        {"agent.py/x.py": b""},
    ],
)
def test_odd_code_and_names_are_left_for_the_checks(files):
    [one] = found({"ann.zip": zipped(RIGHT | files)}).values()
    assert one.files.keys() == RIGHT.keys()


@posix
def test_a_link_is_not_followed():
    Path("eve").mkdir()
    Path("eve/agent.py").symlink_to(LAB.stage / "agent.py")
    Path("eve/lab").symlink_to(LAB.stage)
    assert "No agent.py" in found({}, "eve")["eve"]


@pytest.mark.parametrize("name", all_labs())
def test_each_labs_starter_and_solution_are_known(name):
    lab = all_labs()[name]
    files = {"a.zip": zipped(lab_folder(lab.starter(), lab))}
    files["b.zip"] = zipped(lab_folder(lab.solution(), lab))
    notes = [one.notes for one in found(files, lab=lab).values()]
    assert notes == [["untouched starter"], ["equals the solution"]]


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1", "@x", "\t=1", "007", "1e5", "3-4", "May 5", "TRUE"]
)
def test_a_name_stays_text_in_a_spreadsheet(name):
    cards = [Scorecard(name, [Check("c", 1, "passed")], ["a; =1"], "=2")]
    data = sheets.as_csv([*cards, Scorecard("Maya Ünal", [Check("c", 1)])])
    assert data.startswith(b"\xef\xbb\xbf")
    _, row, plain = csv.reader(data.decode("utf-8-sig").splitlines())
    assert row == [f"'{name.strip()}", "1", "1", "100", "'=2", "a;' =1"]
    assert plain[:4] == ["Maya Ünal", "", "", ""]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("grade nothing a.zip", "neither a lab"),
        ("grade build-v2 b.zip", "no folder or file b.zip"),
        ("grade build-v2 --csv a.zip a.zip", "ends in .csv"),
        ("grade build-v2 a.zip --json a.zip/r.json", "cannot be written"),
        ("convert gradescope a.zip", "not what --json writes"),
        ("validate build-v2 --handout x", "needs no handout"),
    ],
)
def test_wrong_usage_is_explained_before_anything_runs(words, complaint, capsys):
    Path("a.zip").write_bytes(b"theirs")
    assert dispatch.main(["lab", *words.split()]) == 2
    assert complaint in capsys.readouterr().err
    assert Path("a.zip").read_bytes() == b"theirs"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("title =", "tittle =", "'tittle' is not a key"),
        ('stage = "v2"', "stage = 2", 'stage = "..."'),
        ('"v2"', '"v9"', "no stage 'v9'"),
        ('"write-count"', '"../x"', "small letters"),
        ('"write-count"', '"build-v2"', "one of our labs"),
        ('name = "', "name = ", "line 1"),
        ("old = ", "was = ", "[[edits]]"),
        ('old = "from .files', 'old = "from .nowhere', "no longer fits"),
    ],
)
def test_a_slip_in_a_labs_definition_is_named(old, new, complaint, capsys):
    home = shutil.copytree(stages.ROOT / "docs/examples/write-count", Path("own"))
    text = (home / "lab.toml").read_text().replace(old, new)
    (home / "lab.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert dispatch.main(["lab", "start", "own"]) == 2
    assert complaint in capsys.readouterr().err and not Path("work").exists()


def test_a_number_that_survives_a_spreadsheet_stays_as_it_is():
    assert sheets.as_text("20261234") == "20261234"
    assert sheets.as_text("202612345678") == "'202612345678"


@pytest.mark.parametrize("kind", ["csv", "json"])
@pytest.mark.parametrize(
    "command", ["lab grade build-v2 a.zip {}", "capstone --grade a.zip {} -- ./mine"]
)
def test_a_sheet_that_exists_is_refused_with_a_free_name(command, kind, capsys):
    files = {"a.zip": zipped(RIGHT), f"m.{kind}": b"Zo\xeb,73", f"m-2.{kind}": b""}
    found(files)
    assert dispatch.main(command.format(f"--{kind} m.{kind}").split()) == 2
    out, err = capsys.readouterr()
    assert f"--{kind} m-3.{kind}" in err and not out
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files


def test_a_sheet_that_appears_during_the_grading_is_kept_and_so_are_the_marks(
    monkeypatch, capsys
):
    def meanwhile(finder, upload, read=Finder.submission):
        Path("m.csv").write_text("typed meanwhile")
        return read(finder, upload)

    Path("ada.py").write_text(all_labs()["build-v1"].solution()["agent.py"], "utf-8")
    monkeypatch.setattr(Finder, "submission", meanwhile)
    words = "lab grade build-v1 ada.py --no-sandbox --csv m.csv"
    assert dispatch.main(words.split()) == 0
    assert "The rows are in m-2.csv" in capsys.readouterr().out
    assert Path("m.csv").read_text() == "typed meanwhile"
    [row] = csv.DictReader(Path("m-2.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row["score"]) == ("ada", "100")


@pytest.mark.parametrize("is_glob", [False, True])
@pytest.mark.parametrize("prefix", ["lab_1", "cs_101", "Aufgabe_12", "week_3_2026"])
@pytest.mark.parametrize("ending", ["NAME.zip", "NAME.py", "agent.py", "NAME/agent.py"])
def test_a_lecturers_own_scheme_of_names_is_not_taken_for_canvass(
    prefix, ending, is_glob
):
    files = {}
    for number, who in enumerate(["ada", "ben", "cy"], 20261111):
        name = f"class/{prefix}_{number}_{ending.replace('NAME', who)}"
        files[name] = zipped(RIGHT) if name.endswith(".zip") else AGENT
    tops = [name.removesuffix("/agent.py") for name in files]
    rows = outcomes(found(files, *(tops if is_glob else [])))
    assert rows == {Path(top).stem: True for top in tops}


def test_one_upload_that_only_looks_like_canvass_keeps_its_name():
    files = {"late/lab_1_20261111_ada.zip": zipped(RIGHT)}
    assert list(found(files)) == list(found({}, *files)) == ["lab_1_20261111_ada"]


def test_a_rosters_id_beats_canvass_pattern():
    files = {"c/lab_1_20261111_a.zip": zipped(RIGHT), "c/lab_2_20262222_b.zip": b""}
    rows = found(files, ids=["20261111", "20262222"])
    assert list(rows) == ["lab_1_20261111_a", "lab_2_20262222_b"]


def test_canvas_files_are_gathered_when_they_are_named_one_by_one_too():
    files = {"ann_1201_90001_agent.py": AGENT, "ann_1201_90002_helper.py": b""}
    files |= {"ann_1201_90003_more.py": b"", "bo_1202_90004_agent.py": AGENT}
    rows = found(files, ids=["1201", "1202"])
    assert outcomes(rows) == {"ann (1201)": True, "bo (1202)": True}
    assert "more.py" in rows["ann (1201)"].files


@pytest.mark.parametrize(
    "path",
    [
        "class/ada/agent.py",
        "class/ada.py",
        "class/ada/Práctica 2/agent.py",
        "class/class/ada/build-v2/agent.py",
        "class/week 2/ada/agent.py",
        "ada/agent.py",
        "ada/src/agent.py",
        "ada/work/build-v2/agent.py",
    ],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_class_of_one_is_named_for_its_student(path, is_zipped):
    top, _, below = path.partition("/")
    files = {below: AGENT, "receipt.txt": b""}
    files = {f"{top}.zip": zipped(files)} if is_zipped else under(top, files)
    assert outcomes(found(files)) == {"ada": True}


def test_a_class_in_which_only_one_student_has_code_is_still_a_class():
    rows = outcomes(found({"class/ada/agent.py": AGENT, "class/ben/report.pdf": b""}))
    assert rows == {"ada": True, "ben": "No agent.py was found. It holds report.pdf."}


def test_a_starter_that_lies_among_the_submissions_does_not_join_them():
    files = under("all", RIGHT) | {f"all/{name}/agent.py": AGENT for name in "ab"}
    assert outcomes(found(files)) == {"a": True, "b": True}


def test_uploads_that_a_browser_has_numbered_are_not_one_students():
    files = {f"all/lab{end}.zip": zipped(RIGHT) for end in ["", " (1)", " (2)"]}
    assert len(found(files)) == 3


HELPERS = ["aux.py", "con/x.py", "ada's (new).py", "data.v2/a.yaml", "@x/[id].js"]


@posix
def test_every_file_is_kept_whatever_it_is_called_and_a_link_is_named():
    helpers = dict.fromkeys(HELPERS, b"") | {"data.zip": zipped({"a.txt": b""})}
    found(under("ada", RIGHT | helpers))
    Path("ada/linked.py").symlink_to("aux.py")
    [one] = found({}, "ada", each=True).values()
    assert one.files == RIGHT | helpers and one.notes == ["left out linked.py"]


def test_a_file_that_windows_cannot_write_is_named_there(monkeypatch):
    monkeypatch.setattr("shared.course.grading.uploads.sys", Mock(platform="win32"))
    helpers = dict.fromkeys([*HELPERS, "what?.txt", "auxiliary.py"], b"")
    [one] = found({"ada.zip": zipped(RIGHT | helpers)}, each=True).values()
    assert one.notes == ["left out aux.py, con/x.py, what?.txt"]
    assert "auxiliary.py" in one.files and "aux.py" not in one.files
