import random
from datetime import datetime, timedelta, timezone

import pytest

from grader.errors import UsageError
from grader.lms.downloads import NAMINGS
from grader.records.work import Member, Student
from grader.submissions.entries import OnDisk
from tests.submissions.trees import DONE, HALF, OTHER, PDF, code, intake, notebook, write


@pytest.fixture(params=["unpacked", "zipped", "wrapped", "glob"])
def download(request, tmp_path):
    """Every kind of download must read the same in each of these forms."""

    def read(tree, **options):
        if request.param == "zipped":
            return intake(write(tmp_path, {"export.zip": tree}) / "export.zip", **options)
        if request.param == "wrapped":
            wrapped = {f"export/{name}": content for name, content in tree.items()}
            wrapped["__MACOSX/export/._x"] = b"\0"
            return intake(write(tmp_path, {"export.zip": wrapped}) / "export.zip", **options)
        write(tmp_path, tree)
        return intake(
            *(sorted(tmp_path.iterdir()) if request.param == "glob" else [tmp_path]), **options
        )

    return read


def test_canvas_gives_ids_lateness_and_the_students_own_file_names(download):
    students, works, _ = download(
        {
            "alphastudent_101_9001_coin-1.py": "import helper\n" + DONE,
            "alphastudent_101_9002_helper-1.py": "x = 1\n",
            "bétastudent_LATE_102_9003_1_2_hw.zip": {"hw/coin.ipynb": notebook(HALF)},
            "gammastudent_103_text.html": "<p>Sorry</p>",
            "LATE_anon_aB3x9_9004_coin.py": DONE,
        }
    )
    assert {id: (student.name, student.late) for id, student in students.items()} == {
        "101": ("alphastudent", False),
        "102": ("bétastudent", True),
        "103": ("gammastudent", False),
        "anon_aB3x9": ("", True),
    }
    assert works["101"].files == {"helper.py": b"x = 1\n", "helper-1.py": b"x = 1\n"}
    assert works["102"].file == "1_2_hw.zip/hw/coin.ipynb"
    assert "text.html" in works["103"].unreadable


def test_a_file_name_cannot_claim_a_classmates_row(download):
    students, works, _ = download(
        {
            "alpha_101_9001_coin.py": DONE,
            "beta_102_9002_x_101_attempt_2030-01-31-23-59-00_coin.py": HALF,
            "gamma_103_9003_alpha_101_9999_coin.py": HALF,
        }
    )
    assert list(students) == ["101", "102", "103"]
    assert code(works["101"]) == DONE


@pytest.mark.parametrize("joint", ["/", "_/", "_"], ids=["folders", "before 4.1", "flat"])
def test_moodle_gives_participant_ids(download, joint):
    students, works, _ = download(
        {
            f"Student Alpha_101_assignsubmission_file{joint}coin.py": DONE,
            f"Student Alpha_101_assignsubmission_onlinetext{joint}onlinetext.html": "<p>Hi</p>",
            f"Student Alpha_102_assignsubmission_file{joint}my_coin.py": HALF,
        }
    )
    assert [(s.id, s.name) for s in students.values()] == [
        ("101", "Student Alpha"),
        ("102", "Student Alpha"),
    ]
    assert students["101"].entry.startswith("Student Alpha_101_assignsubmission_file")
    assert (works["101"].file, list(works["101"].files)) == ("coin.py", ["onlinetext.html"])
    assert works["102"].file == "my_coin.py"


def test_a_moodle_group_goes_by_its_number_whatever_it_is_called(download):
    names = ["Team One_7", "Default group", "The Bayesians_8"]
    students, _, _ = download({f"{name}_assignsubmission_file/coin.py": DONE for name in names})
    assert list(students) == ["7", "8", "group-0"]


def test_a_moodle_group_and_a_participant_with_one_number_are_two_rows(tmp_path):
    tree = {f"{name}_7_assignsubmission_file/coin.py": DONE for name in ("Ann Lee", "Owls")}
    students, _, _ = intake(write(tmp_path, tree))
    assert {id: student.name for id, student in students.items()} == {"7": "Ann Lee", "7~2": "Owls"}


@pytest.mark.parametrize(
    ("name", "other", "student", "file"),
    [
        ("group_101_4711_90001_coin.py", "beta_102_90007_coin.py", "4711", "coin.py"),
        ("group_101_4711_90001_coin.py", "alpha_101_4700_coin.py", "4711", "coin.py"),
        ("team_1_LATE_4713_90003_coin.py", "beta_102_9002_coin.py", "4713", "coin.py"),
        ("alpha_101_9001_20304455_coin.py", "beta_102_9002_coin.py", "101", "20304455_coin.py"),
        ("alpha_101_9001_1_coin.py", "beta_102_9002_1_coin.py", "101", "1_coin.py"),
    ],
)
def test_other_names_tell_a_numbered_canvas_group_from_a_numbered_file(
    tmp_path, name, other, student, file
):
    students, works, _ = intake(write(tmp_path, {name: DONE, other: HALF}))
    assert (students[student].entry, works[student].file) == (name, file)


def test_a_canvas_name_with_two_readings_stops_until_one_is_chosen(download):
    tree = {"group_101_4711_90001_coin.py": DONE, "team_2_4712_90002_coin.py": DONE}
    with pytest.raises(UsageError, match="--format canvas-groups"):
        download(tree)
    assert list(download(tree, format="canvas-groups")[0]) == ["4711", "4712"]
    assert list(download(tree, format="canvas")[0]) == ["101", "2"]


def test_files_that_could_all_be_one_canvas_students_stop_the_run(download):
    tree = {"stat_101_1_alice.py": DONE, "stat_101_2_bob.py": HALF}
    with pytest.raises(UsageError, match="--format students"):
        download(tree)
    assert list(download(tree, format="students")[0]) == ["stat_101_1_alice", "stat_101_2_bob"]
    assert list(download(tree, format="canvas")[0]) == ["101"]


def test_a_naming_that_leaves_an_entry_unexplained_stops_the_run(download):
    tree = {"alpha_101_9001_coin.py": DONE, "beta_102_9002_coin.py": DONE, "eve.py": DONE}
    with pytest.raises(UsageError, match=r"eve\.py is not. Add --format canvas"):
        download(tree)
    students, _, unattributed = download(tree, format="canvas")
    assert (list(students), len(unattributed)) == (["101", "102"], 1)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("31 janvier 2030 2359", "1 févr. 2030 105"),
        ("31 janvier 2030 23 h 59", "1 février 2030 01 h 05"),
        ("31 de enero de 2030 1159 p. m.", "1 de febrero de 2030 105 a. m."),
        ("31 jan 2030 23.59", "1 feb 2030 01_05"),
        ("31. Januar 2030 2359", "1. Februar 2030 0105"),
        ("31-01-2030 2359", "2030-02-01 0105"),
        ("2030年1月31日 2359", "2030年2月1日 0105"),
    ],
)
def test_brightspace_dates_are_read_in_other_languages(tmp_path, earlier, later):
    tree = {f"101-501 - Ann Lee - {earlier}/a.py": DONE, f"101-501 - Ann Lee - {later}/a.py": HALF}
    students, works, _ = intake(write(tmp_path, tree))
    assert {id: s.time for id, s in students.items()} == {"101": datetime(2030, 2, 1, 1, 5)}
    assert (code(works["101"]), works["101"].flags) == (HALF, ())


def test_attempts_whose_day_and_month_could_be_swapped_are_flagged(tmp_path):
    tree = {f"101-501 - Ann Lee - {day}-2030 0900/a.py": DONE for day in ("01-02", "02-01")}
    students, works, _ = intake(write(tmp_path, tree))
    assert students["101"].time is None
    assert "cannot be put in order" in works["101"].flags[0]


def test_blackboard_grades_the_latest_attempt_and_lists_the_rest(download):
    first = "Lab_1_user_01_attempt_2030-01-30-10-00-00_coin.py"
    students, works, _ = download(
        {
            first: DONE,
            "Lab_1_user_01_attempt_2030-01-31-23-59-00_coin.py": HALF,
            "Lab_1_user_01_attempt_2030-01-31-23-59-00.txt": "Name: Student Alpha (user_01)\r\n",
            "Lab_1_beta_attempt_2030-01-31-20-00-00_hw_attempt_2.pdf": PDF,
        }
    )
    assert list(students) == ["beta", "user_01"]
    assert students["user_01"].name == "Student Alpha"
    assert students["user_01"].time == datetime(2030, 1, 31, 23, 59)
    assert (code(works["user_01"]), works["user_01"].unused) == (HALF, (first,))


@pytest.mark.parametrize(
    ("head", "id", "is_flagged"), [("Lab 1_user_01", "01", True), ("Lab 1_ann", "ann", False)]
)
def test_a_lone_blackboard_name_with_two_readings_is_flagged(download, head, id, is_flagged):
    _, works, _ = download({f"{head}_attempt_2030-01-31-23-59-00_coin.py": DONE})
    assert ["no receipt" in flag for flag in works[id].flags] == [True] * is_flagged


def test_one_blackboard_receipt_shows_where_every_username_starts(download):
    tree = {f"Lab_1_user_0{n}_attempt_2030-01-31-23-59-00_coin.py": DONE for n in (1, 2)}
    tree["Lab_1_user_01_attempt_2030-01-31-23-59-00.txt"] = "Name: Student Alpha (user_01)"
    _, works, _ = download(tree)
    assert {id: work.flags for id, work in works.items()} == {"user_01": (), "user_02": ()}


@pytest.mark.parametrize("joint", ["/", " - "], ids=["folders", "flat"])
def test_brightspace_orders_attempts_by_date_not_by_name(download, joint):
    students, works, unattributed = download(
        {
            f"101-501 - Student Alpha - Jan 31, 2030 1159 PM{joint}coin.py": DONE,
            f"101-501 - Student Alpha - Feb 1, 2030 105 AM{joint}coin.py": HALF,
            f"102-501 - N0002 - Student Beta-Gamma- 31 January 2030 2300{joint}a - b.py": DONE,
            f"7-501 - Group 1 - Student Delta - Jan 3, 2030 900 AM{joint}coin.py": DONE,
            "index.html": "<html>",
        }
    )
    assert [(s.id, s.name, s.time) for s in students.values()] == [
        ("101", "Student Alpha", datetime(2030, 2, 1, 1, 5)),
        ("102", "Student Beta-Gamma", datetime(2030, 1, 31, 23, 0)),
        ("7", "Student Delta", datetime(2030, 1, 3, 9, 0)),
    ]
    assert students["7"].handles == ("Group 1",)
    assert (code(works["101"]), works["102"].file) == (HALF, "a - b.py")
    assert unattributed == ("index.html does not look like a student's work",)


GRADESCOPE = """---
submission_1:
  :submitters:
  - :name: Student Alpha
    :sid: '007'
    :email: alpha@example.edu
  :results:
    output: 'two lines

'
  :created_at: 2030-01-31 23:59:00.123456000 -08:00
submission_2:
  :submitters:
  - :name: Student Beta
    :sid:
    :email: beta@example.edu
  - :name: Student Gamma
    :email: gamma@example.edu
  :created_at: 2030-01-31 20:00:00.000000000 Z
submission_3:
  :submitters:
  - :name: Student Delta
    :email: delta@example.edu
"""


def test_gradescope_reads_submitters_and_accounts_for_every_folder(download):
    folders = {f"submission_{number}/coin.py": DONE for number in (1, 2)}
    students, _, unattributed = download({"submission_metadata.yml": GRADESCOPE, **folders})
    assert list(students) == ["007", "group-2"]
    time = datetime(2030, 1, 31, 23, 59, 0, 123456, timezone(timedelta(hours=-8)))
    assert students["007"] == Student(
        "007", "gradescope", "Student Alpha", "alpha@example.edu", time, entry="submission_1"
    )
    assert students["group-2"].members == (
        Member("", "Student Beta", "beta@example.edu"),
        Member("", "Student Gamma", "gamma@example.edu"),
    )
    assert unattributed == ("submission_3, the work of delta@example.edu, is missing",)


def test_a_gradescope_group_that_hands_in_again_is_still_one_row(tmp_path):
    again = GRADESCOPE.replace("submission_2", "submission_9").replace("20:00:00", "21:00:00")
    first = {"submission_metadata.yml": GRADESCOPE, "submission_2/coin.py": HALF}
    second = {"submission_metadata.yml": again, "submission_9/coin.py": DONE}
    _, works, _ = intake(write(tmp_path, {"a.zip": first, "b.zip": second}))
    assert {id: code(work) for id, work in works.items()} == {"group-9": DONE}


@pytest.mark.parametrize("metadata", ["", "- a list", "a: [", "a: b", "a: {':submitters': [b]}"])
def test_work_is_flagged_if_gradescopes_metadata_is_broken(tmp_path, metadata):
    tree = {"submission_metadata.yml": metadata, "submission_1/coin.py": DONE}
    _, works, _ = intake(write(tmp_path, tree))
    assert list(works) == ["submission_1"]
    assert "does not say whose" in works["submission_1"].flags[0]


@pytest.mark.parametrize("rest", ["", "submission_4:\n  :submitters: []", "submission_4: x"])
def test_one_missing_or_broken_gradescope_record_costs_nobody_else_their_name(tmp_path, rest):
    folders = {f"submission_{number}/coin.py": DONE for number in (1, 4)}
    _, works, _ = intake(write(tmp_path, {"submission_metadata.yml": GRADESCOPE + rest, **folders}))
    assert {id: len(work.flags) for id, work in works.items()} == {"007": 0, "submission_4": 1}


def test_otter_exports_are_students_and_their_logs_stay_unread(download):
    export = {"coin.ipynb": notebook(DONE), ".OTTER_LOG": b"\x80", "__zip_filename__": "x"}
    names = ["coin_2030_01_31T23_59_00_123456", "coin_2030_10_31T23_59_00_654321"]
    students, works, _ = download({f"{name}.zip": export for name in names})
    assert list(students) == names
    assert works[names[0]].unused == (".OTTER_LOG", "__zip_filename__")


@pytest.mark.parametrize("paths", [["a.zip", "b.zip"], ["b.zip", "a.zip"], ["."]])
def test_a_second_download_replaces_only_later_attempts(tmp_path, paths):
    first = {"alpha_101_9001_coin.py": HALF, "beta_102_9002_coin.py": DONE}
    second = {"alpha_LATE_101_9100_coin-1.py": OTHER, "beta_102_9002_coin.py": DONE}
    write(tmp_path, {"a.zip": first, "b.zip": second})
    students, works, _ = intake(*(tmp_path / path for path in paths))
    assert [student.late for student in students.values()] == [True, False]
    assert (code(works["101"]), works["101"].unused) == (OTHER, ("alpha_101_9001_coin.py",))
    assert works["102"].unused == works["102"].flags == ()


def test_undated_downloads_count_in_the_order_given_and_are_flagged(tmp_path):
    name = "Student Alpha_101_assignsubmission_file/coin.py"
    write(tmp_path, {"first.zip": {name: HALF}, "extra.zip": {name: DONE}})
    _, works, _ = intake(tmp_path / "first.zip", tmp_path / "extra.zip")
    assert code(works["101"]) == DONE
    assert "extra.zip" in works["101"].flags[0]


def test_an_unreadable_latest_attempt_is_flagged(tmp_path):
    tree = {
        "HW_alpha_attempt_2030-01-30-10-00-00_coin.py": DONE,
        "HW_alpha_attempt_2030-01-31-10-00-00_coin.pdf": PDF,
    }
    _, works, _ = intake(write(tmp_path, tree))
    assert works["alpha"].unreadable
    assert "earlier" in works["alpha"].flags[0]


def test_one_id_in_two_systems_is_two_students(tmp_path):
    canvas, moodle = "alpha_101_9001_coin.py", "Student Beta_101_assignsubmission_file/a.py"
    students, _, _ = intake(write(tmp_path, {"a.zip": {canvas: DONE}, "b.zip": {moodle: HALF}}))
    assert {id: s.origin for id, s in students.items()} == {"101": "canvas", "101~2": "moodle"}


@pytest.mark.parametrize("prefix", ["cs_109_1_", "hw_1_2_", "coin_2030_10_31_"])
def test_numbered_loose_files_are_not_taken_for_canvas(tmp_path, prefix):
    students, _, _ = intake(write(tmp_path, {f"{prefix}alice.py": DONE, f"{prefix}bob.py": DONE}))
    assert list(students) == [f"{prefix}alice", f"{prefix}bob"]


SHAPES = [
    "{}_101_9001_{}",
    "{}_101_assignsubmission_file{}",
    "{}_ann_attempt_2030-01-31-23-59-00_a{}",
    "101-501 - Ann{} - Jan 31, 2030 1159 PM{}",
]
PIECES = ["_", " - ", "101", "101-501", "_LATE", "anon_", "_assignsubmission_file", "_attempt_"]
PIECES += ["2030-01-31-23-59-00", "0000-99-99-99-99-99", "Jan 31, 2030 1159 PM", ".txt", "Team"]


@pytest.mark.parametrize("shape", SHAPES)
def test_any_name_parses_to_nothing_or_to_a_student_with_an_id(shape):
    draw, parsed = random.Random(0), 0
    for _ in range(200):
        name = shape.format(*("".join(draw.choices(PIECES, k=draw.randrange(3))) for _ in "ab"))
        entry = OnDisk(name, "", "folder", 0, "", frozenset())
        for label in (label for naming in NAMINGS.values() for label in naming([entry]).values()):
            assert label.student.id
            assert label.student.entry == name
            parsed += 1
    assert parsed > 50
