from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.records.work import Member, Student
from grader.submissions import lms
from tests.submissions.trees import DONE, HALF, OTHER, PDF, code, intake, notebook, write


@pytest.fixture(params=["unpacked", "zipped", "wrapped", "glob"])
def download(request, tmp_path):
    """Every kind of download must read the same in each of these forms."""

    def read(tree):
        if request.param == "zipped":
            return intake(write(tmp_path, {"export.zip": tree}) / "export.zip")
        if request.param == "wrapped":
            wrapped = {f"export/{name}": content for name, content in tree.items()}
            wrapped["__MACOSX/export/._x"] = b"\0"
            return intake(write(tmp_path, {"export.zip": wrapped}) / "export.zip")
        write(tmp_path, tree)
        return intake(*sorted(tmp_path.iterdir())) if request.param == "glob" else intake(tmp_path)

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


def test_moodle_groups_are_kept_apart_from_people(download):
    names = ["Team One_7", "Default group", "The Bayesians_8"]
    students, _, _ = download({f"{name}_assignsubmission_file/coin.py": DONE for name in names})
    assert {s.id: s.group for s in students.values()} == {
        "group-0": "0",
        "group-7": "7",
        "group-8": "8",
    }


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
        ("group-7", "Group 1", datetime(2030, 1, 3, 9, 0)),
    ]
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
    folders = {f"submission_{number}/coin.py": DONE for number in (1, 2, 4)}
    students, _, unattributed = download({"submission_metadata.yml": GRADESCOPE, **folders})
    assert list(students) == ["007", "group-2", "submission_4"]
    time = datetime(2030, 1, 31, 23, 59, 0, 123456, timezone(timedelta(hours=-8)))
    assert students["007"] == Student(
        "007", "gradescope", "Student Alpha", "alpha@example.edu", time, entry="submission_1"
    )
    assert students["group-2"].members == (
        Member("", "Student Beta", "beta@example.edu"),
        Member("", "Student Gamma", "gamma@example.edu"),
    )
    assert "submission_3 for delta@example.edu" in unattributed[0]


@pytest.mark.parametrize("metadata", ["", "- a list", "a: [", "a: b", "a: {':submitters': [b]}"])
def test_broken_gradescope_metadata_drops_nobody(tmp_path, metadata):
    tree = {"submission_metadata.yml": metadata, "submission_1/coin.py": DONE}
    students, _, unattributed = intake(write(tmp_path, tree))
    assert list(students) == ["submission_1"]
    assert unattributed[0].startswith("submission_metadata.yml is not")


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
    tree = {"alpha_101_9001_coin.py": DONE, "Student Beta_101_assignsubmission_file/a.py": HALF}
    students, works, _ = intake(write(tmp_path, tree))
    assert list(students) == ["101", "101~2"]
    assert all(work.flags for work in works.values())


@pytest.mark.parametrize("prefix", ["cs_109_1_", "hw_1_2_", "coin_2030_10_31_"])
def test_numbered_loose_files_are_not_taken_for_canvas(tmp_path, prefix):
    students, _, _ = intake(write(tmp_path, {f"{prefix}alice.py": DONE, f"{prefix}bob.py": DONE}))
    assert list(students) == [f"{prefix}alice", f"{prefix}bob"]


PIECES = ["_", " - ", "101", "101-501", "_LATE", "anon_", "_assignsubmission_file", "_attempt_"]
PIECES += ["2030-01-31-23-59-00", "0000-99-99-99-99-99", "Jan 31, 2030 1159 PM", ".txt", "Team"]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=9).map("".join))
def test_any_name_parses_to_nothing_or_to_a_student_with_an_id(name):
    for label in lms.parse(name):
        assert label.student.id
        assert label.student.entry == name
