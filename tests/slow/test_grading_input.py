"""What `lab grade` makes of the files that it is given, before it runs any."""

import csv
import io
import os
import random
import shutil
import zipfile
from pathlib import Path

import pytest
from measure.grading import LAB, answer, lab_folder, under, zipped

from harness import posix
from shared.cli import dispatch, stages
from shared.course.grading import roster, sheets
from shared.course.grading.classes import Sorter, Upload
from shared.course.grading.scorecard import Check, Scorecard
from shared.course.grading.uploads import Entry
from shared.course.lab.catalogue import all_labs
from shared.course.lab.grading.submission import Finder
from shared.errors import UsageError

RIGHT = answer()
AGENT = RIGHT["agent.py"]
STRAYS = []


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found(files, *paths, lab=LAB, each=False):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    paths = paths or dict.fromkeys(name.split("/")[0] for name in files)
    sorter, finder = Sorter([*lab.starter(), "lab.md"], all_labs(), STRAYS), Finder(lab)
    STRAYS.clear()
    uploads = sorter.uploads(list(map(Path, paths)), each)
    return {upload.name: finder.submission(upload) for upload in uploads}


def outcomes(submissions):
    return {
        name: one.problem or one.files["agent.py"] == AGENT
        for name, one in submissions.items()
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
    assert list(found(files)) == ["bo", "build-v2-ann", "cy.rar"]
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
    assert "leads out" in one.problem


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
    assert "100 zips" in found({"a.zip": zipped(files)}, each=True)["a"].problem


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
    assert len(rows) == 200 and all(one.problem or one.files for one in rows.values())


@pytest.mark.parametrize(
    "files",
    [
        {"agent.py": b"x = " + b"(" * 9000},
        {"agent.py": b"x = " + b"1+" * 99_000 + b"1"},
        {"ab:c.py": b"", "nul.py": b"", "agent.py/x.py": b""},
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
    assert "No agent.py" in found({}, "eve")["eve"].problem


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
    cards = [Scorecard(name, [Check("c", 1)], ["a; =1"], "=2")]
    data = sheets.as_csv(
        [*cards, Scorecard("Maya Ünal", [Check("c", 1)])], Path("new.csv")
    )
    assert data.startswith(b"\xef\xbb\xbf")
    _, row, plain = csv.reader(data.decode("utf-8-sig").splitlines())
    assert row == [f"'{name.strip()}", "0", "1", "0", "'=2", "a;' =1"]
    assert plain[0] == "Maya Ünal"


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


@pytest.mark.parametrize("separator", ",;")
def test_grading_again_keeps_other_rows_and_typed_cells_and_the_old_file(separator):
    old = "Week 2\r\nName,score,comment\r\nada,10,=1+1\r\n\r\nbo,70,by hand\r\n"
    Path("m.csv").write_bytes(old := old.replace(",", separator).encode())
    passed = [Check("c", 1, "passed")]
    cards = [Scorecard("ada", passed), Scorecard("cy", passed), Scorecard("bo", [])]
    assert "m.before-1.csv" in sheets.write(Path("m.csv"), cards)
    lines = Path("m.csv").read_text("utf-8-sig").replace(separator, ",").splitlines()
    assert [line.split(",")[:3] for line in lines[2:]] == [
        ["ada", "100", "=1+1"],
        [""],
        ["bo", "70", "by hand"],
        ["cy", "100", ""],
    ]
    assert Path("m.before-1.csv").read_bytes() == old


ROSTER = "id,name\n0071,Zoë Bell\n20262,Ann Lee\n20263,Ann Lee\n20264,Bo Late\n"


def read_roster(text, encoding="utf-8"):
    Path("r.csv").write_bytes(text.encode(encoding))
    return roster.read(Path("r.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + ROSTER.replace("\n", "\r\n"),
        "Agents, autumn;\n\n" + ROSTER.replace(",", ";") + ";\n",
        ROSTER.replace(",", "\t").replace("id\tname", " Student ID \tFULL NAME"),
        ROSTER.replace(" ", ",").replace("id,name", "ID number,First name,Surname"),
        ROSTER + "---,---\n",
    ],
)
def test_a_roster_as_a_spreadsheet_saves_it_reads_as_a_clean_one(text):
    assert read_roster(text) == read_roster(ROSTER) and len(read_roster(text)) == 4


def test_the_id_is_the_same_in_any_order_of_columns_and_is_never_a_groups():
    text = "Group number,Email,Name,Student ID\n1,a@x,Ann,71\n1,b@x,Bo,72\n"
    assert [s.ids for s in read_roster(text)] == [("71", "a@x"), ("72", "b@x")]


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (ROSTER, "cp1252", "CSV UTF-8"),
        ("1,Ann\n", "utf-8", "header"),
        (ROSTER + "20264,Cy\n", "utf-8", "two students"),
        (ROSTER + "2.03E+11,Cy\n", "utf-8", "rounded"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused_with_the_cause(
    text, encoding, cause
):
    with pytest.raises(UsageError, match=cause):
        read_roster(text, encoding)


@pytest.mark.parametrize(
    ("label", "whose"),
    [
        ("71", "0071"),
        ("bellzoe (90412)", "0071"),
        ("Bo_Late_final_v2", "20264"),
        ("ann lee 20263", "20263"),
        ("Ann Lee", ""),  # There are two.
        ("Bo Late 20262", ""),  # The name and the id disagree.
        ("Mary Bo Late", ""),
        ("Cy Unknown (71)", ""),  # That is the site's own number.
    ],
)
def test_a_submission_is_matched_by_id_or_name_and_never_by_a_guess(label, whose):
    [upload], absent = roster.matched([Upload(label)], read_roster(ROSTER))
    assert (upload.id, upload.is_stranger) == (whose, not whose)
    assert len(absent) == 4 - bool(whose)


def test_an_id_in_a_files_name_tells_namesakes_apart():
    uploads = [Upload(f"Ann Lee ({n}0)", [Entry((f"2026{n}.zip",))]) for n in (2, 3)]
    present, _ = roster.matched(uploads, read_roster(ROSTER))
    assert [upload.id for upload in present] == ["20262", "20263"]


def test_a_row_that_matched_nobody_never_replaces_a_students():
    passed, failed = [Check("c", 1, "passed")], [Check("c", 1, "failed")]
    sheets.write(Path("m.csv"), [Scorecard("Ann Lee", passed, id="1")])
    sheets.write(Path("m.csv"), [Scorecard("Ann Lee", failed)])
    rows = csv.DictReader(Path("m.csv").read_text("utf-8-sig").splitlines())
    assert [(row["id"], row["score"]) for row in rows] == [("1", "100"), ("", "0")]
