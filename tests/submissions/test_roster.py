from contextlib import ExitStack

import pytest

from grader.errors import UsageError
from grader.lms.roster import match, read_roster
from grader.records.work import Student
from grader.submissions.download import Download
from grader.submissions.submission import Submission
from tests.submissions.trees import DONE, find, write

PLAIN = "login,name,email\nann,Ann Lee,ann@example.edu\nmary-ann,Mary Ann Wu,\nbo,Bo Ek,\n"
CANVAS = """Student,ID,SIS Login ID,Section,Coin (501)
    Points Possible,,,,10
"Lee, Ann",101,ann,A,
"Ek, Bo",102,bo,A,
"""
MOODLE = """Identifier,Full name,Group,Grade,Maximum grade
Participant 7,Ann Lee,Équipe,,10
Participant 8,Bo Ek,R&D_2,,10
Participant 9,Cy Oz,R&D_2,,10
"""


def read(data):
    return read_roster(data, warn=pytest.fail)


def matched(folder, roster, *names):
    """The students and their flags by id, and the ids of those who handed in nothing."""
    write(folder, dict.fromkeys(names, DONE))
    with ExitStack() as zips:
        found = find(zips, [folder])
    download = match(found, read(roster.encode()), "coin")
    students = {each.student.id: each.student for each in download.submissions}
    flags = {each.student.id: each.flags[0] for each in download.submissions if each.flags}
    return students, flags, [person.id for person in download.absent]


def test_clones_are_matched_by_login_and_the_absent_are_listed(tmp_path):
    clones = [f"hw-1-{login}/coin.py" for login in ("Mary-Ann", "bo", "jo-ann")]
    students, flags, absent = matched(tmp_path, PLAIN, *clones)
    assert {id: s.name for id, s in students.items()} == {
        "mary-ann": "Mary Ann Wu",
        "bo": "Bo Ek",
        "hw-1-jo-ann": "",
    }
    assert (list(flags), absent) == (["hw-1-jo-ann"], ["ann"])


@pytest.mark.parametrize(("name", "id"), [("coin-ann", "ann"), ("jo-ann", "jo-ann")])
def test_a_lone_name_loses_only_the_assignments_name_as_a_prefix(tmp_path, name, id):
    assert list(matched(tmp_path, PLAIN, f"{name}.py")[0]) == [id]


@pytest.mark.parametrize("name", ["ann", "101", "Ann_Lee", "leeann_101_9001_coin"])
def test_a_canvas_export_serves_as_a_roster(tmp_path, name):
    students, flags, absent = matched(tmp_path, CANVAS, f"{name}.py")
    assert (students["101"].name, students["101"].handles) == ("Lee, Ann", ("ann",))
    assert (flags, absent) == ({}, ["102"])


def test_an_lms_id_stays_when_the_roster_has_other_ids(tmp_path):
    students, _, absent = matched(tmp_path, PLAIN, "leeann_101_9001_coin.py")
    assert (students["101"].email, absent) == ("ann@example.edu", ["mary-ann", "bo"])


def test_a_name_with_the_same_letters_is_somebody_else(tmp_path):
    _, flags, absent = matched(tmp_path, "name\nMay Lin\n", "linamy_101_9001_coin.py")
    assert (list(flags), absent) == (["101"], ["May Lin"])


def test_one_systems_number_does_not_match_anothers(tmp_path):
    _, flags, absent = matched(tmp_path, CANVAS, "Cy Oz_102_assignsubmission_file/coin.py")
    assert (list(flags), absent) == (["102"], ["101", "102"])


@pytest.mark.parametrize(
    ("folder", "members"),
    [("Ramp;D 2_7", ["Bo Ek", "Cy Oz"]), ("E\u0301quipe_7", ["Ann Lee"]), ("Renamed_7", [])],
)
def test_a_moodle_group_is_not_the_participant_with_its_number(tmp_path, folder, members):
    students, _, absent = matched(tmp_path, MOODLE, f"{folder}_assignsubmission_file/coin.py")
    assert [member.name for member in students["7"].members] == members
    assert len(absent) == 3 - len(members)


def test_groups_whose_names_differ_only_in_punctuation_are_kept_apart(tmp_path):
    roster = "login,group\nann,Team 1.1\nbo,Team 1.1\ncy,Team 11\n"
    students, flags, absent = matched(tmp_path, roster, "Team 1.1/coin.py", "team_1_1/coin.py")
    assert [member.id for member in students["Team 1.1"].members] == ["ann", "bo"]
    assert (list(flags), absent) == (["team_1_1"], ["cy"])


def test_under_blind_marking_a_moodle_group_is_still_not_a_participant(tmp_path):
    worksheet = "Identifier,Grade,Maximum grade\nParticipant 7,,10\nParticipant 8,,10\n"
    names = (f"{name}_assignsubmission_file/coin.py" for name in ("Participant_7", "Owls_8"))
    _, flags, absent = matched(tmp_path, worksheet, *names)
    assert (list(flags), absent) == (["8"], ["8"])


def test_a_roster_of_bare_ids_matches_a_downloads_ids(tmp_path):
    _, flags, absent = matched(tmp_path, "id\n101\n102\n", "leeann_101_9001_coin.py")
    assert (flags, absent) == ({}, ["102"])


@pytest.mark.parametrize("maximum", ['"10,00"', "10"])
def test_a_moodle_worksheet_in_another_language_serves_as_a_roster(tmp_path, maximum):
    worksheet = f"""ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung
Teilnehmer/in7,"Ann Lee",ann@example.edu,Abgegeben,,{maximum}
Teilnehmer/in8,"Bo Ek",bo@example.edu,"Keine Abgabe",,{maximum}
"""
    students, flags, absent = matched(tmp_path, worksheet, "Ann Lee_7_assignsubmission_file/a.py")
    assert (students["7"].email, flags, absent) == ("ann@example.edu", {}, ["8"])


@pytest.mark.parametrize(("cell", "id"), [("s101", "s101"), ("101.0", "101")])
def test_a_plain_table_keeps_its_own_ids(cell, id):
    [student] = read(f"id,name,section,term,year\n{cell},Ann Lee,A,Fall,2030".encode())
    assert (student.id, student.origin) == (id, "files")


def test_two_submissions_for_one_person_are_kept_apart_and_flagged(tmp_path):
    students, flags, _ = matched(tmp_path, PLAIN, "ann.py", "Ann Lee.py")
    assert list(students) == list(flags) == ["Ann Lee", "ann"]


def test_a_roster_reads_the_same_however_it_was_saved():
    saved = "Class list\r\n\r\n" + PLAIN.replace(",", " ; ").replace("login", "LOGIN") + ";;\n"
    saved = saved.replace("Ann Lee", "Ann\N{NO-BREAK SPACE}Lee")
    assert read(saved.encode("utf-16")) == read(PLAIN.encode())


@pytest.mark.parametrize(
    "header", ["GitHub Username,First Name,Last Name", "github_username,first_name,last_name"]
)
def test_a_title_may_have_spaces_or_underscores(header):
    [student] = read(f"{header},email\nalee,Ann,Lee,ann@example.edu".encode())
    assert (student.id, student.name) == ("alee", "Ann Lee")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b\n1,2", "column id"), ("id\n", "nobody"), ("id,name\n1,A\n1,B", "Row 3 .* repeats")],
)
def test_a_bad_roster_is_refused_with_the_cause(text, cause):
    with pytest.raises(UsageError, match=cause):
        read(text.encode())


NUMBERED_GROUPS = "id,name,group\n7,Ann Lee,1\n8,Bo Ek,7\n9,Cy Oz,7\n"


@pytest.mark.parametrize("origin", ["gradescope", "blackboard"])
def test_a_persons_work_is_not_given_to_the_group_that_has_their_id_as_its_name(origin):
    found = Download((Submission(Student("7", origin, "Ann Lee"), ()),))
    download = match(found, read(NUMBERED_GROUPS.encode()), "coin")
    assert [(each.student.members, each.flags) for each in download.submissions] == [((), ())]
    assert [person.id for person in download.absent] == ["8", "9"]


def test_a_name_that_is_both_a_groups_and_a_persons_is_flagged(tmp_path):
    _, flags, _ = matched(tmp_path, NUMBERED_GROUPS, "1.py", "7.py")
    assert list(flags) == ["7"]
    assert "also fits Ann Lee" in flags["7"]


BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,Coin Points Grade,End-of-Line Indicator
#101,#ann,Lee,Ann,,#
#102,#bo,Ek,Bo,,#
"""


def test_brightspaces_hash_sign_is_no_part_of_an_id():
    ann, _ = read(BRIGHTSPACE.encode())
    assert (ann.id, ann.handles) == ("ann", ("ann", "101"))


@pytest.mark.parametrize(
    "footer",
    [
        "Total",
        "TOTAL,3",
        "Count,3 students",
        "Total: 3",
        ",3 students",
        "Exported on 2030-01-31 by the registrar",
        "\n\nNote: two students are on leave\nPage 1 of 1",
        "-----",
    ],
)
@pytest.mark.parametrize(
    "roster",
    [PLAIN, CANVAS, BRIGHTSPACE, "name,id\nAnn Lee,1\nBo Ek,2\n", "id,name\n1,Ann Lee\n2,Bo Ek\n"],
    ids=["plain", "canvas", "brightspace", "name first", "id first"],
)
def test_a_total_or_a_note_under_a_roster_is_no_student(roster, footer):
    assert read_roster((roster + footer).encode(), warn=print) == read(roster.encode())


@pytest.mark.parametrize("footer", ["Total", "2 students"])
@pytest.mark.parametrize("title", ["login", "name"])
def test_a_row_that_is_left_out_of_a_roster_is_named(title, footer):
    warnings = []
    students = read_roster(f"{title}\nann\nbo\n{footer}".encode(), warnings.append)
    assert [student.id for student in students] == ["ann", "bo"]
    assert [f"Row 4 of the roster, {footer!r}" in line for line in warnings] == [True]


@pytest.mark.parametrize("last", ["zed,Zed,", "z9,李,", "zed,,zed@example.edu", "zed,'t Hart,"])
def test_a_last_student_with_an_empty_cell_or_a_short_name_is_kept(last):
    assert read((PLAIN + last).encode())[-1].id == last.partition(",")[0]


def test_a_column_of_students_may_end_with_a_number():
    assert [student.id for student in read(b"student\nann\nBo Ek\n1042")] == [
        "ann",
        "Bo Ek",
        "1042",
    ]
