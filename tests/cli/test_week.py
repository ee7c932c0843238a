"""Human judgement, and an instructor's week from the download to the LMS."""

import csv
import os
import signal
import subprocess
import sys
import zipfile

import pytest

from tests.cli.classes import COURSE, MISTAKEN, has_saved_a_row, write_class
from tests.support import RIGHT, edit, grades, notebook_json, wait_until

pytestmark = pytest.mark.usefixtures("landlock")


def canvas_download(path, numbers, source, late=""):
    with zipfile.ZipFile(path, "w") as archive:
        for n in numbers:
            archive.writestr(
                f"student_{late}{1000 + n}_{9000 + n}_toy.ipynb", notebook_json(source(n))
            )


def canvas_gradebook(cell):
    head = [
        ["Student", "ID", "Section", "Quiz (7)", "Toy (8)"],
        ["    Points Possible", "", "", "5.00", "70.00"],
    ]
    return head + [[f"Student, No. {n}", str(1000 + n), "A", "4.50", cell(n)] for n in range(302)]


def test_the_week(grader, own_toy, tmp_path):
    canvas_download(tmp_path / "on-time.zip", range(295), lambda n: RIGHT if n % 3 else MISTAKEN)
    command = ("grade", "toy", "on-time.zip", "--out", "out", "--course", own_toy)
    with subprocess.Popen([sys.executable, "-m", "grader", *command]) as first:
        wait_until(lambda: has_saved_a_row(tmp_path / "out"))
        first.kill()
    assert first.returncode == -signal.SIGKILL
    assert "unchanged" in grader(*command).out

    canvas_download(tmp_path / "late.zip", [0, *range(295, 300)], lambda n: RIGHT, "LATE_")
    late_command = ("grade", "toy", "late.zip", *command[3:])
    assert "294 unchanged" in grader(*late_command).out
    grader("override", "out", 1003, 3.5, "--question", "mean", "--reason", "Appeal upheld")
    edit(own_toy / "solutions/toy/rubric.py", "credit=0.5", "credit=0.75")
    assert "1006: 5 → 6, the rubric changed" in grader(*late_command).out

    before = {9: "EX", 12: "1.00", 301: "33.00"}
    with (tmp_path / "canvas.csv").open("w", newline="") as file:
        csv.writer(file).writerows(canvas_gradebook(lambda n: before.get(n, "")))
    assert "No. 300" in grader("export", "lms", "out", "canvas.csv", "--out", "filled.csv").out

    special = {0: "70", 3: "65", 9: "EX", 300: "", 301: "33.00"}
    expected = canvas_gradebook(lambda n: special.get(n, "70" if n % 3 or n >= 295 else "60"))
    with (tmp_path / "filled.csv").open(newline="") as file:
        assert list(csv.reader(file)) == expected
    assert (
        "left alone"
        in grader("export", "lms", "out", "canvas.csv", "--out", "canvas.csv", status=2).err
    )


@pytest.fixture
def graded(grader, tmp_path):
    folder = write_class(tmp_path / "class", alpha=RIGHT, beta=MISTAKEN, gamma="")

    def grade(**sources):
        write_class(folder, **sources)
        grader("grade", "toy", folder, "--out", "out", *COURSE)

    grade()
    return grade


def test_an_override_survives_new_work_keeps_its_history_and_can_be_lifted(
    grader, graded, tmp_path
):
    grader("override", "out", "beta", "6,5", "--reason", "=Oral exam")
    assert "=Oral exam" in (tmp_path / "out/feedback/beta.html").read_text()
    graded(beta=RIGHT)
    assert (grades("out")["beta"]["total"], grades("out")["beta"]["status"]) == ("6.5", "flagged")
    grader("override", "out", "beta", "auto", "--reason", "Resubmitted")
    assert (grades("out")["beta"]["total"], grades("out")["beta"]["status"]) == ("7", "graded")
    with (tmp_path / "out/history.csv").open() as file:
        history = [
            (row["kind"], row["before"], row["after"], row["reason"][:3])
            for row in csv.DictReader(file)
        ]
    assert history == [
        ("override", "5", "6.5", "'=O"),
        ("regrade", "6.5", "6.5", "new"),
        ("override", "6.5", "", "Res"),
    ]


def test_an_override_keeps_its_share_when_the_points_change(grader, own_toy, tmp_path):
    folder = write_class(tmp_path / "class", beta=MISTAKEN, gamma=MISTAKEN)
    command = ("grade", "toy", folder, "--course", own_toy)
    grader(*command)
    grader("override", "results/toy", "beta", 4, "--question", "mean", "--reason", "Appeal")
    grader("override", "results/toy", "gamma", 3.5, "--reason", "Oral exam")
    edit(own_toy / "solutions/toy/rubric.py", "points=4", "points=10")
    assert "beta: 7 → 13, the rubric changed: mean 4 → 10" in grader(*command).out
    rows = [list(row.values())[1:4] for row in grades("results/toy").values()]
    assert rows == [["13", "13", "graded"], ["6.5", "13", "flagged"]]
    grader("dismiss", "results/toy", "gamma")
    assert grades("results/toy")["gamma"]["status"] == "graded"


def test_a_dropped_row_stays_out_until_it_is_restored(grader, graded, tmp_path):
    grader("drop", "out", "beta", "nobody", status=2)
    grader("drop", "out", "beta")
    graded(beta=RIGHT)
    assert list(grades("out")) == ["alpha", "gamma"]
    assert not (tmp_path / "out/feedback/beta.html").exists()
    assert "not dropped" in grader("drop", "out", "alpha", "--undo", status=2).err
    grader("drop", "out", "beta", "--undo")
    assert grades("out")["beta"]["total"] == "7"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("studenta_101_9001_toy", "studenta_LATE_101_9002_toy-1"),
        ("studenta_101_9001_toy", "101"),
        ("Student A_101_assignsubmission_file_toy", "Student A_101_assignsubmission_file_toy"),
    ],
)
def test_the_old_download_given_again_undoes_no_later_work(grader, tmp_path, first, second):
    old = write_class(tmp_path / "old", **{first: MISTAKEN})
    (old / "README.txt").write_text("nobody's")
    new = write_class(tmp_path / "new", **{second: RIGHT})
    grader("grade", "toy", old, "--out", "out", *COURSE)
    name = grades("out")["101"]["name"]
    grader("grade", "toy", new, "--out", "out", *COURSE)
    assert "README.txt" in (tmp_path / "out/report.html").read_text()
    assert "Kept the later attempt" in grader("grade", "toy", old, "--out", "out", *COURSE).out
    assert (grades("out")["101"]["total"], grades("out")["101"]["name"]) == ("7", name)


@pytest.mark.parametrize(
    ("answer", "totals"), [("same", {"ann": "5"}), ("different", {"ann": "7", "s2-ann": "5"})]
)
def test_an_id_in_a_second_folder_is_settled_once(grader, tmp_path, answer, totals):
    def grade(folder, *more, **options):
        return grader("grade", "toy", folder, "--out", "out", *COURSE, *more, **options)

    grade(write_class(tmp_path / "s1", ann=RIGHT))
    assert "--namesakes" in grade(write_class(tmp_path / "s2", ann=MISTAKEN), status=2).err
    grade("s2", "--namesakes", answer)
    grade("s2")
    grade("s1")
    assert {id: row["total"] for id, row in grades("out").items()} == totals


def test_a_roster_given_later_keeps_decisions_and_lists_who_handed_in_nothing(grader, tmp_path):
    def grade(path, *more):
        grader("grade", "toy", path, "--out", "out", *COURSE, *more)
        return {id: (row["total"], row["status"]) for id, row in grades("out").items()}

    grade(write_class(tmp_path / "class", alee=MISTAKEN, visitor=RIGHT))
    grader("override", "out", "alee", 6, "--reason", "Appeal")
    grader("override", "out", "visitor", 0, "--reason", "Not enrolled")
    assert "no roster" in grader("zero", "out", status=2).err
    (tmp_path / "roster.csv").write_text("id,login,name\n1,alee,Ann Lee\n2,bray,Bo Ray\n")
    others = {"1": ("6", "graded"), "visitor": ("0", "graded")}
    assert grade("class", "--roster", "roster.csv") == others | {"2": ("", "missing")}
    assert not (tmp_path / "out/feedback/alee.html").exists()
    grader("zero", "out")
    assert grade("class") == others | {"2": ("0", "graded")}
    assert grade(write_class(tmp_path / "late", bray=RIGHT)) == others | {"2": ("7", "graded")}
    grader("override", "out", "Ray, Bo", 1, "--reason", "Copied")
    assert grade("class") == others | {"2": ("1", "graded")}


def test_a_new_roster_removes_a_missing_row_unless_staff_decided_on_it(grader, tmp_path):
    def grade(*people):
        (tmp_path / "roster.csv").write_text("\n".join(("login", *people)))
        grader("grade", "toy", "class", "--out", "out", "--roster", "roster.csv", *COURSE)
        return {id: row["total"] for id, row in grades("out").items()}

    write_class(tmp_path / "class", ann=RIGHT)
    assert grade("ann", "bo", "cy") == {"ann": "7", "bo": "", "cy": ""}
    grader("override", "out", "bo", 6, "--reason", "Oral exam")
    assert grade("ann", "bo.ray") == {"ann": "7", "bo": "6", "bo.ray": ""}


def test_two_mailed_files_of_one_name_do_not_replace_each_other(grader, tmp_path):
    def grade(path, *more, **options):
        return grader("grade", "toy", path, "--out", "out", *COURSE, *more, **options)

    grade(write_class(tmp_path / "ann", hw1=RIGHT) / "hw1.py")
    second = write_class(tmp_path / "bo", hw1=MISTAKEN) / "hw1.py"
    assert "--namesakes" in grade(second, status=2).err
    grade(second, "--namesakes", "different")
    grade(second)
    assert {id: row["total"] for id, row in grades("out").items()} == {"hw1": "7", "bo-hw1": "5"}


def test_a_fix_named_after_a_login_reaches_the_lms_row(grader, tmp_path):
    (tmp_path / "roster.csv").write_text("login,name\nalee,Ann Lee\n")
    work = write_class(tmp_path / "class", **{"Ann Lee_101_assignsubmission_file_toy": MISTAKEN})
    grader("grade", "toy", work, "--out", "out", "--roster", "roster.csv", *COURSE)
    fix = write_class(tmp_path / "mail", alee=RIGHT) / "alee.py"
    grader("grade", "toy", fix, "--out", "out", *COURSE)
    assert {id: row["total"] for id, row in grades("out").items()} == {"101": "7"}


def test_a_return_to_earlier_work_counts_and_is_flagged_where_there_are_no_times(grader, tmp_path):
    for number, source in enumerate([RIGHT, MISTAKEN, RIGHT]):
        work = {"Ann Lee_101_assignsubmission_file_toy": source}
        grader("grade", "toy", write_class(tmp_path / str(number), **work), "--out", "out", *COURSE)
    assert (grades("out")["101"]["total"], grades("out")["101"]["status"]) == ("7", "flagged")


def test_an_older_download_with_work_that_was_never_graded_is_flagged(grader, tmp_path):
    for modified, source in (2000, RIGHT), (1000, MISTAKEN):
        work = {"Ann Lee_101_assignsubmission_file_toy": source}
        download = write_class(tmp_path / str(modified), **work)
        os.utime(download, (modified, modified))
        grader("grade", "toy", download, "--out", "out", *COURSE)
    row = grades("out")["101"]
    assert row["total"] == "7" and "It was not graded" in row["attention"]


def test_an_unreadable_submission_can_be_given_its_zero(grader, graded):
    grader("override", "out", "gamma", 0, "--reason", "Nothing was handed in")
    assert (grades("out")["gamma"]["total"], grades("out")["gamma"]["status"]) == ("0", "graded")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["out", "nobody", "1"], "no student"),
        (["out", "beta", "8"], "out of range"),
        (["out", "beta", "lots"], "not a score"),
        (["out", "beta", "1", "--question", "nope"], "no question"),
        (["class", "beta", "1"], "no gradebook"),
    ],
)
def test_a_mistaken_override_changes_nothing(grader, graded, arguments, cause):
    before = grades("out")
    assert cause in grader("override", *arguments, "--reason", "why", status=2).err
    assert grades("out") == before


def test_a_late_policy_with_grace_and_an_extension(grader, tmp_path):
    times = {
        "a": "01-31-23-59-00",
        "b": "02-01-00-05-00",
        "c": "02-02-09-00-00",
        "d": "02-02-09-00-00",
    }
    files = {f"Toy_{user}_attempt_2030-{time}_toy": RIGHT for user, time in times.items()}
    grader("grade", "toy", write_class(tmp_path / "class", **files), "--out", "out", *COURSE)

    def totals():
        return [row["total"] for row in grades("out").values()]

    zone = "America/New_York"
    printed = grader(
        "late", "out", "--due", "2030-01-31 23:59", "--zone", zone, "--per-day", 10, "--grace", 10
    ).out
    assert "without a time zone" in printed
    assert totals() == ["7"] * 4
    grader("late", "out", "--download-zone", zone, "--extend", "d", "2030-02-01 23:59")
    assert totals() == ["7", "7", "5.6", "6.3"]
    grader("late", "out", "--slip-days", 1)
    late = [(row["late"], row["penalty"]) for row in grades("out").values()]
    assert late == [("", "0"), ("", "0"), ("yes", "0.7"), ("yes", "0")]
    grader("late", "out", "--slip-days", 0)
    grader("late", "out", "--download-zone", "Asia/Tokyo")
    assert totals() == ["7", "7", "6.3", "7"]

    earlier = write_class(tmp_path / "old", **{"Toy_c_attempt_2030-01-01-00-00-00_toy": MISTAKEN})
    grader("grade", "toy", earlier, "--out", "out", *COURSE)
    assert "give it alone" in grader("late", "out", "--off", "--flat", 5, status=2).err
    grader("late", "out", "--off")
    assert totals() == ["7"] * 4


def test_the_similarity_page_is_linked_and_says_when_it_is_out_of_date(grader, graded, tmp_path):
    report, page = (tmp_path / "out" / name for name in ("report.html", "similarity.html"))
    assert "similarity.html" not in report.read_text()
    before = grades("out")
    assert "alpha and beta" in grader("similar", "out").out
    assert grades("out") == before
    assert "similarity.html" in report.read_text()
    grader("late", "out", "--due", "2030-01-31 23:59", "--zone", "UTC", "--per-day", 10)
    assert "hidden><b>This page is out of date" in page.read_text()
    grader("grade", "toy", write_class(tmp_path / "late", newcomer=RIGHT), "--out", "out", *COURSE)
    assert '"><b>This page is out of date' in page.read_text()
    grader("similar", "out")
    assert "hidden><b>This page is out of date" in page.read_text()


def test_moodle_gets_its_feedback_zip(grader, tmp_path):
    folder = tmp_path / "class" / "Student Alpha_101_assignsubmission_file"
    folder.parent.mkdir()
    write_class(folder, toy=MISTAKEN)
    grader("grade", "toy", "class", "--out", "out", *COURSE)
    grader("export", "moodle-feedback", "out", "--out", "feedback.zip")
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        [name] = archive.namelist()
        assert name.startswith("Student Alpha_101_assignsubmission_file")
        assert b"Count again." in archive.read(name)


def test_someone_who_handed_in_nothing_is_told_so_and_keeps_a_score_from_staff(grader, tmp_path):
    (tmp_path / "roster.csv").write_text("login,name\nann,Ann Lee\nbo,Bo Ek\ncy,Cy Oz\n")
    work = write_class(tmp_path / "class", **{"Ann Lee_101_assignsubmission_file_toy": RIGHT})
    grader("grade", "toy", work, "--out", "out", "--roster", "roster.csv", *COURSE)
    grader("override", "out", "cy", 3, "--question", "mean", "--reason", "Done in class")
    grader("zero", "out")
    assert [row["total"] for row in grades("out").values()] == ["7", "0", "3"]
    page = (tmp_path / "out/feedback/bo.html").read_text()
    assert "No work was found" in page and "could not be read" not in page
    assert "Left out" not in grader("export", "moodle-feedback", "out", "--out", "fb.zip").out


@pytest.fixture
def extended(grader, tmp_path):
    """Gives an extension to Bo, who has handed in nothing yet. Returns a function that grades."""

    def grade(*names):
        write_class(tmp_path / "class", **dict.fromkeys(names, RIGHT))
        grader("grade", "toy", "class", "--out", "out", "--roster", "roster.csv", *COURSE)
        return grades("out")

    (tmp_path / "roster.csv").write_text("login,name,group\nann,Ann Lee,\nbo,Bo Ek,Owls\n")
    grade("101-501 - Ann Lee - Jan 31, 2030 1100 PM - toy")
    policy = ("--due", "2030-01-31 23:59", "--zone", "UTC", "--download-zone", "UTC", "--flat", 50)
    grader("late", "out", *policy, "--extend", "Bo Ek", "2030-02-03 23:59")
    return grade


def test_an_extension_counts_when_the_work_comes_in_under_the_lmss_id(extended):
    rows = extended("102-501 - Bo Ek - Feb 2, 2030 1100 PM - toy")
    assert {id: row["total"] for id, row in rows.items()} == {"101": "7", "102": "7"}


def test_a_decision_on_one_member_is_neither_lost_nor_given_to_their_group(extended):
    rows = extended("7-501 - Owls - Bo Ek - Feb 2, 2030 1100 PM - toy")
    assert rows["7"]["total"] == "3.5"
    assert "Their work is in the row 7" in rows["bo"]["attention"]


def test_an_extension_that_the_classs_due_time_has_overtaken_is_flagged(grader, extended):
    extended("102-501 - Bo Ek - Feb 4, 2030 1100 PM - toy")
    assert "before the class's" in grader("late", "out", "--due", "2030-02-07 23:59").out
    grader("late", "out", "--extend", 102, "")
    assert (grades("out")["102"]["total"], grades("out")["102"]["status"]) == ("7", "graded")
