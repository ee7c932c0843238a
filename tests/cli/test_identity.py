import os
import subprocess
import sys

import pytest

from grader.cli.grade import FORMATS
from grader.lms.downloads import NAMINGS
from tests.cli.classes import COURSE, MISTAKEN, write_class
from tests.support import RIGHT, grades

pytestmark = pytest.mark.usefixtures("landlock")


def test_every_naming_can_be_asked_for():
    assert set(FORMATS) == {"students", "sections", *NAMINGS}


def test_clones_take_the_rosters_ids_and_a_mailed_file_reaches_its_row(grader, tmp_path):
    write_class(tmp_path / "clones", **{"hw-1-ann": RIGHT, "hw-1-bo": MISTAKEN})
    write_class(tmp_path / "mail", fixed=RIGHT)
    (tmp_path / "roster.csv").write_text("login,name\nann,Ann Lee\nbo,Bo Ek\n")
    options = ("--out", "out", "--roster", "roster.csv", *COURSE)
    assert "Read clones as a class" in grader("grade", "toy", "clones", *options).out
    grader("grade", "toy", "mail/fixed.py", "--student", "Bo Ek", *options)
    rows = {id: (row["name"], row["total"]) for id, row in grades("out").items()}
    assert rows == {"ann": ("Ann Lee", "7"), "bo": ("Bo Ek", "7")}


def test_a_folder_that_was_tried_alone_is_still_one_student_of_the_class(grader, tmp_path):
    write_class(tmp_path / "class", bo=RIGHT)
    write_class(tmp_path / "class/ann", hw1=RIGHT)
    for path in "class/ann", "class":
        grader("grade", "toy", path, "--out", "out", *COURSE)
    statuses = {id: row["status"] for id, row in grades("out").items()}
    assert statuses == {"ann": "graded", "bo": "graded", "hw1": "flagged"}


def test_a_renamed_file_flags_its_old_row_but_equal_work_from_elsewhere_does_not(grader, tmp_path):
    def flagged_after(path):
        grader("grade", "toy", path, "--out", "out", *COURSE)
        return [id for id, row in grades("out").items() if row["status"] == "flagged"]

    class_ = write_class(tmp_path / "class", ann=RIGHT, jhon=MISTAKEN)
    assert flagged_after(class_) == []
    assert flagged_after(write_class(tmp_path / "late", bo=RIGHT)) == []
    (class_ / "jhon.py").rename(class_ / "john.py")
    assert flagged_after(class_) == ["jhon"]


def test_no_zero_goes_to_someone_who_may_be_in_a_canvas_group(grader, tmp_path):
    write_class(tmp_path / "class", owls_101_9001_toy=RIGHT, ozcy_103_9002_toy=MISTAKEN)
    people = "101,Ann Lee,Owls\n102,Bo Ek,Owls\n103,Cy Oz,\n104,Di Wu,\n"
    options = ("--out", "out", "--roster", "roster.csv", *COURSE)

    (tmp_path / "roster.csv").write_text(
        'Student,ID,SIS Login ID\nPoints Possible,,\n"Lee, Ann",101,ann\n"Ek, Bo",102,bo\n'
        '"Oz, Cy",103,cy\n'
    )
    grader("grade", "toy", "class", *options)
    assert "owls may be a group with Lee, Ann" in grader("zero", "out", status=2).err
    (tmp_path / "roster.csv").write_text(f"id,name,group\n{people}")
    grader("grade", "toy", "class", *options)
    grader("zero", "out")
    assert [id for id, row in grades("out").items() if row["total"] == "0"] == ["104"]


def test_only_a_brightspace_download_pays_for_parsing_dates(tmp_path):
    write_class(tmp_path / "class", ann=RIGHT, bo=RIGHT)
    run = "import sys, grader.cli\nassert grader.cli.main(sys.argv[1:]) == 0\n"
    run += "assert 'dateparser' not in sys.modules"
    arguments = ("grade", "toy", tmp_path / "class", "--out", tmp_path / "out", *COURSE)
    subprocess.run([sys.executable, "-c", run, *arguments], check=True, capture_output=True)


def test_a_name_that_the_locale_cannot_write_gets_advice_that_works(tmp_path):
    write_class(tmp_path / "class", josé=MISTAKEN, 李=RIGHT)
    grade = ("grade", "toy", tmp_path / "class", "--out", tmp_path / "out", *COURSE)
    refused, graded = (
        subprocess.run(
            [sys.executable, "-m", "grader", *grade],
            env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": mode},
            capture_output=True,
            text=True,
        )
        for mode in "01"
    )
    assert (refused.returncode, graded.returncode) == (1, 0)
    assert "Set PYTHONUTF8=1" in refused.stderr and "Traceback" not in refused.stderr
    assert grades(tmp_path / "out").keys() == {"josé", "李"}
