import io
import zipfile

import pytest
from msgspec.structs import replace

from grader.errors import UsageError
from grader.gradebook.final_grades import NOTHING_HANDED_IN
from grader.lms.fill import fill_gradebook
from grader.lms.moodle import feedback_folder, feedback_zip
from grader.records.results import FinalGrade, Result
from grader.records.work import Member, Student

# Each file has three students, and a {} for each one's grade.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (501),HW 2 (502),Final Score (2030)
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,5.00,(read only)
"Alpha, Student",101,0071,alpha@example.edu,A,{},4.50,90.00
"Béta, Student",102,0072,beta@example.edu,A,{},EX,
"Gamma, Student",103,101,gamma@example.edu,"A, B",{},,
"""
MOODLE = """\
Identifier,"Full name","Email address",Grade,"Maximum grade","Grade can be changed",Feedback
"Participant 101","Student Alpha",alpha@example.edu,{},20.00,Yes,"Two\r\nlines"
"Participant 102","Student Béta",beta@example.edu,{},20.00,Yes,
"Participant 103","Student Gamma",gamma@example.edu,{},20.00,Yes,
"""
MOODLE_TEAMS = """\
Identifier,Full name,Group,Grade,Maximum Grade
Participant 101,Student Alpha,The Owls: A,{},20.00
Participant 102,Student Béta,The Owls: A,{},20.00
Participant 103,Student Gamma,Larks,{},20.00
"""
MOODLE_GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
Teilnehmer/in101;Student Alpha;Abgegeben;{};20,00;-
Teilnehmer/in102;Student Béta;Abgegeben;{};20,00;-
Teilnehmer/in103;Student Gamma;Abgegeben;{};20,00;-
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Total [Total Pts: up to 20 Score] |1",\
"Notes [Total Pts: 0 Text] |2","Essay [draft] [Total Pts: 20 Score] |501"
"Alpha","Student","user01","","","{}"
"Béta","Student","user02","","","{}"
"Gamma","Student","user03","","","{}"
"""
BRIGHTSPACE = """\
OrgDefinedId,Last Name,First Name,HW 1 Points Grade <Numeric MaxPoints:20 Weight:5>,\
End-of-Line Indicator
#103,Alpha,Student,{},#
#102,Béta,Student,{},#
#101,Gamma,Student,{},#
"""
BLANK = ("", "", "")


def result(id, total, origin="canvas", **student):
    status = "incomplete" if total is None else "graded"
    return FinalGrade(Student(id, origin, **student), Result(), status, {}, total, 8)


def fill(file, *grades, old=BLANK, groups=None, column=None, assignment="hw1"):
    data, groups = file.format(*old).encode(), groups and groups.encode()
    return fill_gradebook(data, grades, assignment=assignment, column=column, groups=groups)


def reasons(lines):
    return [line.partition(": ")[2] for line in lines]


def holding(file, *grades):
    return file.format(*grades).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("file", "origin", "ids"),
    [
        (CANVAS, "canvas", ("101", "102")),
        (MOODLE, "moodle", ("101", "102")),
        (BLACKBOARD, "blackboard", ("user01", "user02")),
        (BRIGHTSPACE, "brightspace", ("101", "102")),
    ],
    ids=["canvas", "moodle", "blackboard", "brightspace"],
)
def test_scaled_totals_go_in_and_every_other_byte_stays(file, origin, ids, encoding):
    grades = [
        result(ids[0], 7, origin, name="Student Alpha"),
        result(ids[1], 0, origin, name="Student Be\u0301ta"),
    ]
    done = fill_gradebook(file.format("", "", "3").encode(encoding), grades, assignment="hw1")
    assert done.data == file.format("17.5", "0", "3").encode(encoding)
    assert (done.lms, done.maximum, done.count) == (origin.title(), 20, 2)
    assert reasons(done.only_in_lms) == ["no result; keeps 3"]


def test_the_files_own_decimal_mark_is_used():
    commas = CANVAS.replace(",", ";").replace(".00", ",00").replace(".50", ",50")
    points = CANVAS.replace(",", ";")
    assert fill(commas, result("101", 7)).data == holding(commas, "17,5", "", "")
    assert fill(points, result("101", 7)).data == holding(points, "17.5", "", "")
    quoted = MOODLE.replace("20.00", '"20,00"')
    assert fill(quoted, result("101", 7, "moodle")).data == holding(quoted, '"17,5"', "", "")


@pytest.mark.parametrize(
    ("maximum", "grade"),
    [("1,500.00", "1312.5"), ("1.500,00", '"1312,5"'), ("1\u202f500,00", '"1312,5"')],
)
def test_a_maximum_may_have_its_thousands_set_apart(maximum, grade):
    file = CANVAS.replace("20.00", f'"{maximum}"')
    done = fill(file, result("101", 7), result("102", 8), old=("", f'"{maximum}"', ""))
    assert done.data == holding(file, grade, f'"{maximum}"', "")
    assert (done.maximum, done.kept, done.changed) == (1500, [], [])


def test_flagged_rows_and_drafts_are_named_if_they_are_written():
    file = (
        "Identifier,Full name,Status,Grade,Maximum grade\n"
        "Participant 101,Alpha,Draft (not submitted) - 2 days late,{},20\n"
        "Participant 102,Beta,Submitted for grading,{},20\n"
        "Participant 103,Gamma,Draft (not submitted),{},20\n"
    )
    beta, gamma = (
        replace(result(id, 4, "moodle"), status="flagged", attention=("Two files tie.",))
        for id in ("102", "103")
    )
    done = fill(file, result("101", 8, "moodle"), beta, gamma, old=("", "", "EX"))
    assert done.data == holding(file, "20", "10", "EX")
    assert done.flagged == ["Beta (102): Two files tie."]
    assert done.drafts == ["Alpha (101)"]


def test_thirds_round_to_two_decimals_and_full_marks_stay_full():
    done = fill(CANVAS, result("101", 8 / 3), result("102", 7.999999999))
    assert done.data == holding(CANVAS, "6.67", "20", "")


def test_rounding_never_lifts_a_grade_over_the_maximum():
    file = MOODLE.replace("20.00", "6.6667")
    assert fill(file, result("101", 8, "moodle")).data == holding(file, "6.6667", "", "")


def test_late_penalties_are_noticed_only_in_grades_that_are_written():
    late = replace(result("101", 6), penalty=2)
    assert fill(CANVAS, late).has_late_penalties
    assert not fill(CANVAS, late, old=("EX", "", "")).has_late_penalties


def test_excused_grades_and_students_without_a_total_keep_their_cells():
    old = ("EX", "12.00", "N/A")
    done = fill(CANVAS, result("101", 8), result("102", None), result("103", 8), old=old)
    assert done.data == holding(CANVAS, *old)
    assert reasons(done.kept) == [
        "the file says EX",
        "no total: incomplete",
        "the file says N/A",
    ]


def test_only_a_grade_that_differs_is_listed_as_changed():
    done = fill(CANVAS, *(result(id, 8) for id in ("101", "102", "103")), old=("9.00", "20.00", ""))
    assert done.data == holding(CANVAS, "20", "20.00", "20")
    assert done.changed == ["Alpha, Student (101): 9.00 becomes 20"]


def test_blackboards_placeholder_is_no_grade():
    done = fill(BLACKBOARD, result("user01", 8, "blackboard"), old=("Needs Grading", "", ""))
    assert done.data == holding(BLACKBOARD, "20", "", "")


def test_grades_that_moodle_would_ignore_are_reported():
    locked = MOODLE.replace("Yes", "No", 1)
    done = fill(locked, result("101", 8, "moodle"), result("102", 9, "moodle"))
    assert reasons(done.kept) == [
        "the grade is locked",
        "Moodle would ignore 22.5 out of 20",
    ]


def test_a_worksheet_in_another_language_needs_only_its_column_named():
    alpha = result("101", 7, "moodle", name="Student Alpha")
    done = fill(MOODLE_GERMAN, alpha, column="Bewertung")
    assert done.data == holding(MOODLE_GERMAN, "17,5", "", "")
    with pytest.raises(UsageError, match="--column"):
        fill(MOODLE_GERMAN, alpha)


@pytest.mark.parametrize("column", ["HW 2 (502)", "hw 2", "HW2"])
def test_a_named_column_wins_over_the_assignments_name(column):
    assert fill(CANVAS, result("101", 8), column=column).column == "HW 2 (502)"


def test_an_unclear_column_is_refused_with_the_candidates():
    with pytest.raises(UsageError, match=r"one of 'HW 1 \(501\)', 'HW 2 \(502\)'\.$"):
        fill(CANVAS, result("101", 8), assignment="hw")
    with pytest.raises(UsageError, match="More than one"):
        fill(CANVAS.replace("HW 2", "HW 1"), result("101", 8))


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (CANVAS.replace("Points Possible", ""), "Points Possible"),
        (CANVAS.replace("20.00", "0.00"), "cannot be scaled"),
        (CANVAS.replace("20.00", '"1,000"'), "thousands"),
        (MOODLE.replace("Maximum grade", "Scale"), "grade type"),
        (BLACKBOARD.replace("20 Score", "20 Percentage"), "no column of points"),
        (MOODLE.partition("\n")[0], "no students"),
        (CANVAS.replace("101", "201"), "No result belongs"),
        ("name,mark\na,1\n", "Canvas, Blackboard"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_filled_is_refused_with_its_cause(file, cause):
    with pytest.raises(UsageError, match=cause):
        fill(file, result("101", 8))


def test_an_id_is_only_compared_with_ids_of_its_own_kind():
    assert fill(CANVAS, result("101", 8, "canvas")).data == holding(CANVAS, "20", "", "")
    assert fill(CANVAS, result("101", 8, "gradescope")).data == holding(CANVAS, "", "", "20")
    done = fill(MOODLE, result("101", 8, "canvas"), result("BETA@example.edu", 4, "files"))
    assert done.data == holding(MOODLE, "", "10", "")
    assert done.only_in_results == ["101: no row in the file"]


def test_a_row_that_was_renamed_is_found_by_its_true_ids():
    renamed = result("canvas-101", 8, own_id="101")
    from_roster = result("101", 4, "files", own_id="hw-beta", handles=("beta@example.edu",))
    assert fill(CANVAS, renamed, from_roster).data == holding(CANVAS, "20", "10", "")


def test_ids_that_excel_damaged_are_recovered_or_named_as_the_cause():
    stripped = CANVAS.replace("0071", "71")
    assert fill(stripped, result("0071", 8, "files")).data == holding(stripped, "20", "", "")
    with pytest.raises(UsageError, match=r"1\.23457E\+11"):
        fill(CANVAS.replace("0071", "1.23457E+11"), result("123456789012", 8, "files"))


def test_ids_that_pandas_turned_into_floats_still_match():
    floats = CANVAS.replace(",102,", ",102.0,")
    assert fill(floats, result("102", 8)).data == holding(floats, "", "20", "")


def test_a_match_by_name_is_listed_and_an_ambiguous_name_is_never_guessed():
    alpha = result("1", 8, "brightspace", name="Student Alpha")
    beta = result("2", 4, "brightspace", name="Student Béta")
    twins = BRIGHTSPACE.replace("Gamma", "Alpha")
    done = fill(twins, alpha, beta)
    assert done.data == holding(twins, "", "10", "")
    assert done.by_name == ["Student Béta (102): taken to be Student Béta (2)"]
    assert done.only_in_results == ["Student Alpha (1): rows 2 and 4 both fit this name"]

    namesake = result("3", 8, "brightspace", name="Student Alpha")
    assert fill(BRIGHTSPACE, alpha, namesake, beta).data == holding(BRIGHTSPACE, "", "10", "")


def test_a_groups_score_goes_to_the_members_that_the_download_lists():
    members = (Member("0071"), Member(email="beta@example.edu"), Member(name="Student Delta"))
    done = fill(CANVAS, result("group-103", 8, "gradescope", group="103", members=members))
    assert done.data == holding(CANVAS, "20", "20", "")
    assert done.only_in_results == ["Student Delta, in group-103: no row in the file"]


@pytest.mark.parametrize(
    "groups",
    [
        "group,student\nOwls,0071\nOwls,102\nLarks,103\n",
        "Email;Team\nalpha@example.edu;Owls\nbeta@example.edu;owls\n",
        "group,student\nOwls,Student Alpha\nOwls,Student Béta\n",
        "name,canvas_user_id,user_id,login_id,group_name,canvas_group_id\n"
        "A,101,,,Owls,7\nB,102,,,Owls,7\nC,103,101,,,\n",
    ],
)
def test_a_canvas_group_gets_the_score_filed_under_one_member(groups):
    done = fill(CANVAS, result("102", 8), groups=groups)
    assert done.data == holding(CANVAS, "20", "20", "")
    assert (done.count, done.only_in_results) == (2, [])


def test_a_member_with_no_work_of_their_own_gets_the_groups_score_and_not_a_zero():
    absent = replace(result("101", 0), result=Result(unreadable=NOTHING_HANDED_IN))
    done = fill(CANVAS, absent, result("102", 8), groups="group,student\nOwls,0071\nOwls,102\n")
    assert done.data == holding(CANVAS, "20", "20", "")


def test_no_zero_for_missing_work_goes_to_someone_whose_work_the_lms_has():
    def absent(origin, *ids):
        nothing = Result(unreadable=NOTHING_HANDED_IN)
        return [replace(result(id, 0, origin), result=nothing) for id in ids]

    done = fill(
        BLACKBOARD, *absent("blackboard", "user01", "user02"), old=("Needs Grading", "", "")
    )
    assert done.data == holding(BLACKBOARD, "Needs Grading", "0", "")
    assert "Blackboard has work of theirs" in done.kept[0]
    file = (
        "Identifier,Status,Grade,Maximum grade\n"
        "Participant 1,Submitted for grading,{},20\nParticipant 2,No submission,{},20\n"
    )
    assert fill(file, *absent("moodle", "1", "2")).data == holding(file, "", "0")


def test_results_that_disagree_about_a_student_change_nothing():
    groups = "group,student\nOwls,102\nOwls,103\n"
    done = fill(CANVAS, result("102", 8), result("103", 4), groups=groups)
    assert done.data == holding(CANVAS, *BLANK)
    assert "102 and 103" in done.kept[0]


def test_a_folder_may_be_named_after_a_group_but_a_canvas_id_is_not():
    groups = "group,student\n7,0071\n7,102\n"
    for origin, grade in (("files", "20"), ("canvas", "")):
        done = fill(CANVAS, result("7", 8, origin), result("103", 4), groups=groups)
        assert done.data == holding(CANVAS, grade, grade, "10")


def test_a_persons_id_or_login_is_not_taken_for_a_groups_name():
    groups = "group,student\n7,102\n"
    visitor = result("7", 8, "gradescope", name="Student Delta")
    alpha = result("101", 8, name="alphastudent", handles=("7",))
    assert fill(CANVAS, visitor, alpha, groups=groups).data == holding(CANVAS, "20", "", "")


def test_a_moodle_participant_whom_format_1_took_for_a_group_gets_their_grade():
    alpha = result("group-101", 8, "moodle", name="Student Alpha", group="101")
    assert fill(MOODLE, alpha).data == holding(MOODLE, "20", "", "")


def test_a_membership_file_that_fits_nobody_is_refused():
    with pytest.raises(UsageError, match="nobody"):
        fill(CANVAS, result("102", 8), groups="group,student\nOwls,delta@example.edu\n")


def test_a_student_in_two_groups_is_refused():
    with pytest.raises(UsageError, match="both 'owls' and 'larks'"):
        fill(CANVAS, result("102", 8), groups="group,student\nOwls,102\nLarks,102\n")


@pytest.mark.parametrize("known", [{"id": "group-103", "group": "103"}, {"id": "103"}])
def test_a_moodle_group_is_never_taken_for_the_participant_with_its_number(known):
    owls = result(total=8, origin="moodle", name="The Owls A", **known)
    assert fill(MOODLE_TEAMS, owls).data == holding(MOODLE_TEAMS, "20", "20", "")
    with pytest.raises(UsageError, match="--groups"):
        fill(MOODLE_GERMAN, owls, column="Bewertung")


@pytest.mark.parametrize(
    ("in_worksheet", "in_download"),
    [
        ("R&D_2", "Ramp;D 2"),
        ("Équipe", "Equipe"),
        ("R&amp;D_2", "Ramp;D 2"),
        ("O'Neil <3", "ONeil lt;3"),
        ("Équipe Ñ", "E\u0301quipe N\u0303"),
        ("E\u0301quipe N\u0303", "Équipe Ñ"),
    ],
)
def test_a_moodle_group_is_found_however_the_download_spells_it(in_worksheet, in_download):
    file = MOODLE_TEAMS.replace("The Owls: A", in_worksheet)
    done = fill(file, result("103", 8, "moodle", name=in_download))
    assert done.data == holding(file, "20", "20", "")


def test_a_canvas_groups_members_are_found_by_their_canvas_ids_alone():
    owls = result("group-7", 8, group="7", members=(Member("101"), Member("102")))
    assert fill(CANVAS, owls).data == holding(CANVAS, "20", "20", "")  # 101 is Gamma's SIS id too


def test_a_canvas_groups_score_does_not_follow_its_uploader_into_another_group():
    groups = "group,student\nThe Owls,0071\nLarks,102\nLarks,103\n"
    done = fill(CANVAS, result("102", 8, name="theowls"), groups=groups)
    assert done.data == holding(CANVAS, "20", "20", "")


def test_a_moodle_group_can_be_listed_by_its_id():
    owls = result("103", 8, "moodle", name="Owls")
    groups = "group id,student\n103,alpha@example.edu\n103,Participant 102\n103,103\n"
    assert fill(MOODLE, owls, groups=groups).data == holding(MOODLE, "20", "20", "")


def test_moodle_feedback_goes_under_the_downloads_own_names():
    entries = {
        "Student Béta_102_assignsubmission_file": "Student Béta_102_assignsubmission_file",
        "Team One_7_assignsubmission_file_hw_1.ipynb": "Team One_7_assignsubmission_file_",
    }
    students = [Student("1", "moodle", entry=entry) for entry in entries]
    unnumbered = Student("group-0", "moodle", entry="Default group_assignsubmission_file")
    data = feedback_zip((student, "<p>θ") for student in [*students, unnumbered])
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == {
        f"{folder}/feedback.html": "<p>θ" for folder in entries.values()
    }
    assert feedback_folder(unnumbered) is None


def test_moodle_feedback_needs_a_moodle_download():
    with pytest.raises(UsageError, match="Download all submissions"):
        feedback_zip([(Student("101", "canvas"), "")])


def test_a_moodle_participant_is_found_under_the_name_that_a_roster_gave():
    gamma = result("103", 8, "moodle", name="Gamma, Student")
    assert fill(MOODLE_TEAMS, gamma).data == holding(MOODLE_TEAMS, "", "", "20")
