import sqlite3
import subprocess
import sys

import pytest

from grader.gradebook.database import WAIT_SECONDS, lock
from grader.gradebook.store import open_gradebook
from grader.grading.submission import SubmissionGrader
from tests.cli.classes import COURSE, MISTAKEN, mixed_class, write_class
from tests.support import RIGHT, edit, grades, notebook_json

pytestmark = pytest.mark.usefixtures("landlock")


@pytest.fixture
def class_(tmp_path):
    return write_class(tmp_path / "class", alpha=RIGHT, beta=MISTAKEN)


@pytest.fixture
def grade(grader, class_):
    return lambda *more, **options: grader(
        "grade", "toy", class_, "--out", "out", *COURSE, *more, **options
    )


def test_every_student_gets_a_row_and_a_page(grade, class_, tmp_path):
    (class_ / "gamma.ipynb").write_text(notebook_json("%matplotlib inline", RIGHT))
    (class_ / "delta.ipynb").write_text("{")
    printed = grade().out
    rows = [list(row.values())[:7] for row in grades("out").values()]
    assert rows == [
        ["alpha", "7", "7", "graded", "1", "4", "2"],
        ["beta", "5", "7", "graded", "1", "2", "2"],
        ["delta", "", "7", "unreadable", "", "", ""],
        ["gamma", "7", "7", "graded", "1", "4", "2"],
    ]
    assert "Count again." in (tmp_path / "out/feedback/beta.html").read_text()
    assert len(list((tmp_path / "out/feedback").iterdir())) == 4
    assert "one_too_few" in printed


def test_one_submission_has_its_feedback_printed_with_no_escape_sequence(grader, tmp_path):
    work = write_class(tmp_path / "class", alpha=RIGHT + "def double(x): print('\\x1b[2J\\x9b')")
    printed = grader("grade", "toy", work / "alpha.py", *COURSE).out
    assert "double(0)" in printed
    assert "\\x1b[2J\\x9b" in printed
    assert "\x1b" not in printed


def test_an_escape_sequence_in_a_files_name_is_printed_as_text(grade, class_):
    (class_ / "x\x1b[2J\x9b.py").write_text("")
    printed = grade().out
    assert "x\\x1b[2J\\x9b (unreadable)" in printed
    assert "\x9b" not in printed


def test_one_core_and_two_give_the_same_files(grader, tmp_path):
    work = mixed_class(tmp_path / "class", 40)
    for jobs in (1, 2):
        grader("grade", "toy", work, "--out", jobs, "--jobs", jobs, *COURSE)
    for name in ("grades.csv", "feedback/s0003.html", "report.html"):
        assert (tmp_path / "1" / name).read_text() == (tmp_path / "2" / name).read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nope", "class"], "no assignment 'nope'"),
        (["toy", "nowhere"], "nowhere"),
        (["toy", "class", "--out", "class/alpha.py"], "it is a file"),
        (["toy", "class", "--out", "/proc/out"], "Cannot make the folder"),
        (["toy", "class", "--jobs", "0"], "--jobs"),
        (["toy"], "SUBMISSIONS"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(grader, class_, tmp_path, arguments, cause):
    assert cause in grader("grade", *arguments, *COURSE, status=2).err
    assert list(tmp_path.iterdir()) == [class_]


@pytest.mark.parametrize("name", ["grades.csv", "feedback/alpha.html", "gradebook.sqlite"])
def test_somebody_elses_file_is_never_overwritten(grade, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine, and long enough to be no database")
    assert name in grade(status=2).err
    assert path.read_text().startswith("mine")


def test_an_edited_output_is_left_alone_and_a_deleted_one_comes_back(grade, class_, tmp_path):
    grade()
    (tmp_path / "out/grades.csv").write_text("my notes")
    write_class(class_, gamma=RIGHT)
    assert "grades.csv is not as the grader wrote it" in grade(status=2).err
    assert (tmp_path / "out/grades.csv").read_text() == "my notes"
    (tmp_path / "out/grades.csv").unlink()
    grade()
    assert list(grades("out")) == ["alpha", "beta", "gamma"]


def test_a_deleted_history_comes_back_though_nothing_has_changed(grade, grader, tmp_path):
    grade()
    grader("override", "out", "beta", 6, "--reason", "Appeal upheld")
    (tmp_path / "out/history.csv").unlink()
    grade()
    assert "Appeal upheld" in (tmp_path / "out/history.csv").read_text()


def test_every_command_refuses_a_spreadsheet_that_is_too_large(grade, grader, tmp_path):
    grade()
    grader("late", "out", "--due", "2030-01-31 23:59", "--zone", "UTC", "--flat", 10)
    (tmp_path / "small.csv").touch()
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(100_000_001)
    for command in (
        ("grade", "toy", "class", *COURSE, "--roster"),
        ("mark", "out"),
        ("late", "out", "--times"),
        ("export", "lms", "--out", "up.csv", "out"),
        ("export", "lms", "--out", "up.csv", "out", "small.csv", "--groups"),
    ):
        assert "huge.csv is over 100 MB" in grader(*command, "huge.csv", status=2).err


def test_the_output_folder_may_lie_among_the_submissions(grader, class_):
    for _ in range(2):
        grader("grade", "toy", class_, "--out", class_ / "out", *COURSE)
    assert list(grades(class_ / "out")) == ["alpha", "beta"]


@pytest.fixture
def asked(monkeypatch):
    """The files and questions that get graded, with `--jobs 1`."""
    calls, original = [], SubmissionGrader.grade

    def spy(bench, work, only=None):
        calls.append((work.file, *only))
        return original(bench, work, only)

    monkeypatch.setattr(SubmissionGrader, "grade", spy)
    return calls


def test_a_second_run_grades_only_what_is_new(grade, class_, asked):
    grade("--jobs", 1)
    asked.clear()
    write_class(class_, beta=RIGHT, gamma=RIGHT)
    assert "beta: 5 → 7, new work: mean 2 → 4" in grade("--jobs", 1).out
    assert [call[0] for call in asked] == ["beta.py", "gamma.py"]


def test_a_changed_rubric_regrades_what_it_touches_even_without_the_download(
    grader, class_, own_toy, tmp_path, asked
):
    options = ("--out", "out", "--jobs", 1, "--course", own_toy)
    grader("grade", "toy", class_, *options)
    asked.clear()
    edit(own_toy / "solutions/toy/rubric.py", "credit=0.5", "credit=0.75")
    printed = grader("grade", "toy", class_ / "alpha.py", *options).out
    assert asked == [("alpha.py", "mean"), ("beta.py", "mean")]
    assert "beta: 5 → 6, the rubric changed: mean 2 → 3" in printed
    assert "the rubric changed" in (tmp_path / "out/history.csv").read_text()

    edit(own_toy / "solutions/toy/rubric.py", "tally.random", "del tally  # ")
    grader("grade", "toy", class_, *options)
    assert (grades("out")["beta"]["total"], grades("out")["beta"]["max"]) == ("4", "5")


def test_the_seed_is_remembered(grade):
    grade("--seed", 5)
    assert "2 unchanged" in grade().out


def test_a_broken_rubric_gives_no_grade_and_keeps_the_old_ones(grader, class_, own_toy):
    command = ("grade", "toy", class_, "--out", "out", "--course", own_toy)
    grader(*command)
    before = grades("out")
    edit(own_toy / "solutions/toy/rubric.py", "x + x", "x + y")
    assert "rubric.py:" in grader(*command, status=1).err
    assert grades("out") == before


def test_a_fault_of_the_grader_is_no_zero_and_is_tried_again(grade, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("grader.grading.feedback.incorrect", lambda *_: 1 / 0)
        grade("--jobs", 1, status=1)
    row = grades("out")["beta"]
    assert (row["status"], row["total"], row["double"]) == ("grader fault", "", "")
    assert "1 unchanged" in grade().out
    assert grades("out")["beta"]["total"] == "5"


def test_marks_from_other_grading_code_are_redone(grade, monkeypatch, asked):
    grade("--jobs", 1)
    asked.clear()
    monkeypatch.setattr("grader.operations.grade.engine", lambda: "another")
    assert "another version" in grade("--jobs", 1, status=1).err
    monkeypatch.setattr("grader.grading.workers.engine", lambda: "another")
    grade("--jobs", 1)
    assert asked == [(f"{name}.py", "double", "mean", "tally") for name in ("alpha", "beta")]


@pytest.mark.parametrize("column", ["details", "result"])
def test_a_damaged_row_is_a_fault_that_the_next_run_mends(grade, grader, tmp_path, column):
    grade()
    with open_gradebook(tmp_path / "out") as book:
        book.sql(f"UPDATE submissions SET {column} = '{{' WHERE student = 'beta'")
    grader("override", "out", "alpha", 6, "--reason", "Appeal")
    assert grades("out")["beta"]["status"] == "grader fault"
    grade()
    assert grades("out")["beta"]["total"] == "5"


def test_a_folder_holds_one_assignment(grade, grader, class_):
    grade()
    assert (
        "holds the grades of toy" in grader("grade", "coin", class_, "--out", "out", status=2).err
    )


def test_a_newer_gradebook_is_refused_untouched(grade, tmp_path):
    grade()
    path = tmp_path / "out/gradebook.sqlite"
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 3")
    connection.close()
    before = path.read_bytes()
    assert "upgrade the grader" in grade(status=1).err
    assert path.read_bytes() == before


def test_a_second_run_on_the_same_folder_is_turned_away(grade, class_, tmp_path):
    grade()
    command = [sys.executable, "-m", "grader", "grade", "toy", class_, "--out", "out", *COURSE]
    with lock(tmp_path / "out/.grading", wait=False):
        second = subprocess.run(command, capture_output=True, text=True, timeout=WAIT_SECONDS)
    assert (second.returncode, "Another run" in second.stderr) == (1, True)


def test_the_demo_grades_a_labelled_class_with_every_kind_of_work(grader, tmp_path):
    printed = grader("demo").out
    rows = grades("demo").values()
    assert "synthetic" in printed
    assert "demo/report.html" in printed
    assert {row["status"] for row in rows} == {"graded", "flagged", "unreadable"}
    assert len({row["total"] for row in rows}) > 5
    assert "30 unchanged" in grader("demo").out


def test_the_doctor_reports_each_protection(grader):
    printed = grader("doctor").out
    assert "Landlock" in printed
    assert "NOT OK" not in printed
    assert printed.count("stopped") >= 9
