"""A gradebook that the release ba2b09a wrote. sums.py tells what was done to it."""

import contextlib
import csv
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

from tests.gradebook.sums import COURSE, FORMAT_1, fill_sheet, source, write_download, write_folders
from tests.support import grades

pytestmark = pytest.mark.usefixtures("landlock")
RELEASED = grades(FORMAT_1)
RELEASED["eve"]["late"] = "yes"  # that release said so only once the work had a total


@pytest.fixture(autouse=True)
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return shutil.copy(FORMAT_1 / "gradebook.sqlite", tmp_path / "out")


@pytest.fixture
def grade(grader):
    options = ("--out", "out", "--course", COURSE, "--jobs", 1)

    def grade(*arguments, status=0):
        printed = grader("grade", "sums", *arguments, *options, status=status)
        return printed.out + printed.err

    return grade


def test_it_opens_whole_and_every_command_works(grader):
    grader("late", "out")
    assert grades("out") == RELEASED
    assert "Terse." in Path("out/feedback/dee.html").read_text()
    with Path("out/history.csv").open() as file:
        kinds = [row["kind"] for row in csv.DictReader(file)]
    assert kinds == ["written"] * 4 + ["override"] * 4 + ["dropped", "extension"]

    fill_sheet(FORMAT_1 / "marking.csv", Path("old-sheet.csv"), eve=(1, ""))
    assert "1 new mark." in grader("mark", "out", "old-sheet.csv").out
    grader("export", "written", "out", "--out", "marking.csv")
    grader("similar", "out")
    grader("override", "out", "bo", 5, "--reason", "Appeal")
    grader("drop", "out", "ann")
    assert [row["total"] for row in grades("out").values()] == ["5", "6.3", "5.5", "1.6", "0"]


def test_it_is_regraded_from_the_stored_code_and_then_from_the_same_download(grade, tmp_path):
    download = write_download(tmp_path / "download")
    for path in (next(download.glob("*_ann_*")), download, download):
        assert "moved" not in grade(path)
        assert grades("out") == RELEASED


def test_a_changed_helper_is_still_new_work_to_an_override(grade, tmp_path):
    grade(write_download(tmp_path / "download", helper="add = sum\n"))
    assert "New work came in" in grades("out")["dee"]["attention"]


@pytest.fixture
def totals(out, tmp_path):
    """Swaps in the gradebook of plain folders, and gives each row's score for `total`."""
    shutil.copy(FORMAT_1 / "folders.sqlite", out)
    write_folders(tmp_path)
    return lambda: {id: row["total (question)"] for id, row in grades("out").items()}


def test_the_same_folders_map_to_the_same_rows(grade, totals):
    Path("s1/bo.py").write_text(source("0"))
    for path in ("s1", "mail/eve/hw1.py", "fay", "s1", "fay"):
        grade(path)
        assert totals() == {"ann": "4", "bo": "0", "dan": "3", "eve": "4", "fay": "4"}
    assert "New work" not in grades("out")["dan"]["attention"]


def test_a_namesake_in_another_folder_replaces_no_row_unasked(grade, totals):
    assert "--namesakes" in grade("s2", status=2)
    grade("s2", "--namesakes", "different")
    grade("s1")
    assert (totals()["ann"], totals()["s2-ann"]) == ("4", "0")


def test_a_row_whose_file_is_now_read_as_anothers_is_flagged(grade, totals):
    grade("s1", "--format", "students")
    assert "The new row late holds dan.py too" in grades("out")["dan"]["attention"]


def test_a_row_whose_name_was_misread_is_flagged_beside_its_corrected_row(grade, totals):
    with zipfile.ZipFile("s1.zip", "w") as archive:
        archive.write("s1/ann.py", "ann.py")
        archive.write("s1/bo.py", "bø.py")  # format 1 has this work as bo's
    grade("s1.zip")
    flagged = {
        id: row["attention"] for id, row in grades("out").items() if "same code" in row["attention"]
    }
    assert list(flagged) == ["bo"]
    assert "The new row bø has the same code" in flagged["bo"]


def test_a_migration_that_fails_changes_nothing(grader, out):
    def dump(*statements):
        with contextlib.closing(sqlite3.connect(out, isolation_level=None)) as connection:
            for statement in statements:
                connection.execute(statement)
            return [*connection.iterdump(), *connection.execute("PRAGMA user_version")]

    before = dump("UPDATE history SET entry = '{' WHERE id = 5")
    assert "left in its old format" in grader("similar", "out", status=1).err
    assert dump() == before
