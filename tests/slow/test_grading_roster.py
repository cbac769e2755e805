"""Reading a roster, and deciding by it whose a submission is."""

from pathlib import Path

import pytest

from shared.course.grading import owners, roster
from shared.course.grading.classes import Sorter, Upload
from shared.course.grading.uploads import Entry
from shared.errors import UsageError

ROSTER = "id,name\n0071,Zoë Bell\n20262,Ann Lee\n20263,Ann Lee\n20264,Bo Late\n"
STUDENTS = [
    roster.Student("Zoë Bell", ("0071",)),
    roster.Student("Ann Lee", ("20262",)),
    roster.Student("Ann Lee", ("20263",)),
    roster.Student("Bo Late", ("20264",)),
]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, encoding="utf-8"):
    Path("r.csv").write_bytes(text.encode(encoding))
    return roster.read(Path("r.csv"))[0]


def whose(*labels, students=STUDENTS):
    """For each row of work, its student's id, or else its own name."""
    uploads = [Upload(x) if isinstance(x, str) else x for x in labels]
    rows, _ = owners.matched(uploads, students, ["write-count"])
    assert all(bool(row.notes) for row in rows if row.is_stranger)
    return [row.id or row.name for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        ROSTER,
        "\ufeff" + ROSTER.replace("\n", "\r\n"),
        ROSTER.replace("\n", "\r"),
        "Agents, autumn;\n\n" + ROSTER.replace(",", ";") + ";\n",
        ROSTER.replace(",", "\t").replace("id\tname", " Student ID \tFULL NAME"),
        ROSTER.replace(" ", ",").replace("id,name", "ID number,First name,Surname"),
        ROSTER + "---,---\n",
    ],
)
def test_a_roster_as_a_spreadsheet_saves_it_reads_as_a_clean_one(text):
    assert read(text) == STUDENTS


@pytest.mark.parametrize(
    "row",
    [
        "Total,",
        "TOTAL,4",
        "4,Total",
        "81860,Grand total",
        ",Total: 4",
        ",4 students",
        "Printed on 3 May,",
        ",Source: the registry",
        ",Points Possible",
        "4,",
    ],
)
def test_a_total_or_a_remark_is_no_student_and_is_named(row):
    assert read(f"{ROSTER}{row}\n") == STUDENTS
    assert roster.read(Path("r.csv"))[1] == [row.replace(",", " ").strip()]


def test_a_student_with_no_id_or_with_no_name_is_kept():
    more = [roster.Student("Vik Sum", ()), roster.Student("20265", ("20265",))]
    assert read(ROSTER + ",Vik Sum\n20265,\n") == STUDENTS + more


@pytest.mark.parametrize(
    "cell",
    [
        "20,261,111",
        "20.261.111",
        "20\u202f261\u202f111",
        "20'261'111",
        "2,02,61,111",
        "20261111.0",
        "20,261,111.00",
        "20.261.111,00",
        "'20261111",
        '="20261111"',
    ],
)
def test_an_id_that_a_spreadsheet_has_formatted_is_the_same_id(cell):
    assert read(f"name;id\nAda;{cell}\n") == [roster.Student("Ada", ("20261111",))]


def test_an_id_that_ends_in_zeros_keeps_them():
    assert read("name;id\nAda;20.261.000\n")[0].ids == ("20261000",)


@pytest.mark.parametrize("title", ["No", "No.", "ID", "Number"])
@pytest.mark.parametrize(
    "numbers", ["1 2 3", "3 1 2", "0 1 2", "2 5 140", "31. 32. 33."]
)
def test_a_row_number_is_no_id(title, numbers):
    a, b, c = numbers.split()
    text = f"{title},Name,Student number\n{a},Ada,20261\n{b},Ben,20262\n{c},Cy,20263\n"
    assert [s.ids for s in read(text)] == [("20261",), ("20262",), ("20263",)]


def test_the_id_is_the_same_in_any_order_of_columns_and_is_never_a_groups():
    text = "Group number,Email,Name,Student ID\n500,a@x,Ann,710\n500,b@x,Bo,720\n"
    assert [s.ids for s in read(text)] == [("710", "a@x"), ("720", "b@x")]
    assert read("name,SIS Login ID,ID\nAnn,alee,710\n")[0].ids == ("710", "alee")


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (ROSTER, "cp1252", "CSV UTF-8"),
        (ROSTER, "utf-16", "CSV UTF-8"),
        ("1,Ann\n", "utf-8", "header"),
        (ROSTER + "20264,Cy\n", "utf-8", "two students"),
        ("No,name\n1,Ann Lee\n2,Ann Lee\n", "utf-8", "two students as Ann Lee"),
        (ROSTER + "2.03E+11,Cy\n", "utf-8", "Row 6 .* rounded"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused_with_the_cause(
    text, encoding, cause
):
    with pytest.raises(UsageError, match=cause):
        read(text, encoding)


@pytest.mark.parametrize(
    ("label", "owner"),
    [
        ("71", "0071"),
        ("bell_71", "0071"),
        ("bellzoe (90412)", "0071"),
        ("BELL, Zoe - write-count (1)", "0071"),
        ("Bo_Late_final_v2", "20264"),
        ("ann lee 20263", "20263"),
        ("lab_1_20264_bobby", "20264"),
        ("s20264", "20264"),
        ("Ann Lee (20263)", "20263"),
    ],
)
def test_a_submission_is_matched_by_an_id_or_a_whole_name(label, owner):
    assert whose(label) == [owner]


@pytest.mark.parametrize(
    "label",
    [
        "Ann Lee",  # There are two.
        "Bo Late 20262",  # The name and the id disagree.
        "20264_bell",  # So do the surname and the id.
        "Bo Late 20269",  # That id is not his, so this may be a namesake.
        "20262 20264",
        "Mary Bo Late",
        "bell",
        "lovelace_lab_71",
        "Cy Unknown (71)",  # That is the site's own number.
        "Cy Unknown (20264)",
    ],
)
def test_a_submission_is_never_matched_by_a_guess(label):
    assert whose(label) == [label]


def test_a_part_of_an_address_or_a_surname_that_is_a_login_is_no_evidence():
    students = read("name,login,email\nBen Smith,smith,lee@uni.example\n")
    strangers = ["Mary Smith", "ann.lee@uni.example"]
    labels = ["smith", "lab2_LEE@uni.example", *strangers]
    assert whose(*labels, students=students) == ["smith", *strangers]


def test_an_id_in_a_files_name_tells_namesakes_apart_and_finds_a_nickname():
    names = {"Ann Lee (20)": "20262", "Ann Lee (30)": "20263", "Bobby L (40)": "20264"}
    uploads = [Upload(name, [Entry((f"{id}.zip",))]) for name, id in names.items()]
    assert whose(*uploads) == list(names.values())


def test_two_submissions_are_one_row_unless_they_may_be_two_peoples():
    assert whose("Bo Late", "20264_final") == ["20264"]
    accounts = ["Bo Late (11)", "Bo Late (12)"]
    assert whose(*accounts) == accounts
    numbered = ["Bo Late 20261", "Bo Late 20262"]
    assert whose(*numbered, students=read("name\nBo Late\n")) == numbered


def test_any_folder_around_one_students_work_may_say_whose_it_is():
    Path("20264/Práctica 2").mkdir(parents=True)
    Path("20264/Práctica 2/agent.py").touch()
    assert whose(*Sorter(["agent.py"]).uploads([Path("20264")], False)) == ["20264"]
