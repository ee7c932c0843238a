"""A roster's ids beside an LMS's: work and decisions stay with the person whose they are."""

import pytest

from tests.cli.classes import COURSE, MISTAKEN, write_class
from tests.support import RIGHT, grades

pytestmark = pytest.mark.usefixtures("landlock")

ROSTER = "id,login,name,group\n1,ann,Ann Lee,\n2,bo,Bo Ek,Owls\n3,cy,Cy Oz,\n"


@pytest.fixture
def grade(grader, tmp_path):
    def run(*paths):
        grader("grade", "toy", *paths, "--out", "out", "--roster", "roster.csv", *COURSE)
        return {row["name"]: row["total"] for row in grades("out").values()}

    (tmp_path / "roster.csv").write_text(ROSTER)
    return run


@pytest.fixture
def moodle(grade, tmp_path):
    """Adds work to Moodle's download, under Moodle's own number, and grades it."""

    def run(name, number, source=RIGHT):
        work = {f"{name}_{number}_assignsubmission_file_toy": source}
        return grade(write_class(tmp_path / "moodle", **work))

    return run


@pytest.fixture
def mail(grade, tmp_path):
    def run(name, source=RIGHT):
        return grade(write_class(tmp_path / "mail", **{name: source}) / f"{name}.py")

    return run


def test_an_override_does_not_pass_to_whoever_the_lms_gives_the_same_id(grader, moodle):
    moodle("Ann Lee", 9)
    grader("override", "out", "Bo Ek", 1, "--reason", "Oral exam")
    assert moodle("Cy Oz", 2) == {"Ann Lee": "7", "Bo Ek": "1", "Cy Oz": "7"}
    assert moodle("Bo Ek", 3) == {"Ann Lee": "7", "Bo Ek": "1", "Cy Oz": "7"}
    assert len(grades("out")) == 3


def test_nor_does_a_drop_after_its_student_has_left_the_roster(grader, moodle, tmp_path):
    moodle("Ann Lee", 9)
    grader("drop", "out", "Bo Ek")
    (tmp_path / "roster.csv").write_text(ROSTER.replace("2,bo,Bo Ek,Owls\n", ""))
    moodle("Ann Lee", 9)
    assert moodle("Cy Oz", 2) == {"Ann Lee": "7", "Cy Oz": "7"}


def test_nor_does_it_pass_to_their_group_of_the_same_number(grader, moodle):
    moodle("Ann Lee", 9)
    grader("override", "out", "Bo Ek", 1, "--reason", "Oral exam")
    assert moodle("Owls", 2) == {"Ann Lee": "7", "Bo Ek": "1", "Cy Oz": "", "Owls": "7"}


def test_a_members_total_that_their_groups_work_displaces_is_flagged(grader, moodle):
    moodle("Ann Lee", 9)
    grader("override", "out", "Bo Ek", 1, "--reason", "Oral exam")
    moodle("Owls", 8)
    assert "Their work is in the row 8" in grades("out")["2"]["attention"]


@pytest.mark.parametrize("name", ["bo", "roster-2"])
def test_mailed_work_does_not_replace_that_of_whoever_has_its_id_in_the_lms(moodle, mail, name):
    moodle("Cy Oz", 2)
    assert mail(name, MISTAKEN) == {"Ann Lee": "", "Bo Ek": "5", "Cy Oz": "7"}
    assert moodle("Cy Oz", 2) == {"Ann Lee": "", "Bo Ek": "5", "Cy Oz": "7"}
    assert mail("bo") == {"Ann Lee": "", "Bo Ek": "7", "Cy Oz": "7"}
    assert list(grades("out")) == ["1", "2", "roster-2"]


def test_nor_is_it_replaced_by_theirs(moodle, mail):
    mail("bo", MISTAKEN)
    assert moodle("Cy Oz", 2) == {"Ann Lee": "", "Bo Ek": "5", "Cy Oz": "7"}


@pytest.mark.parametrize("number", [2, 8])
def test_a_file_named_after_a_row_replaces_that_rows_work_without_a_flag(moodle, mail, number):
    moodle("Bo Ek", 9, MISTAKEN)
    moodle("Cy Oz", number, MISTAKEN)
    assert mail(str(number)) == {"Ann Lee": "", "Bo Ek": "5", "Cy Oz": "7"}
    assert grades("out")[str(number)]["attention"] == ""


@pytest.mark.parametrize("command", [("override", 0, "--reason", "Copied"), ("drop",)])
def test_naming_one_member_does_not_change_the_whole_group(grader, moodle, tmp_path, command):
    (tmp_path / "roster.csv").write_text(ROSTER.replace("Cy Oz,", "Cy Oz,Owls"))
    moodle("Owls", 8)
    assert "row 8" in grader(command[0], "out", "Bo Ek", *command[1:], status=2).err
    assert grades("out")["8"]["total"] == "7"


@pytest.mark.parametrize("saved", ['"1,001"', "1.001", "1 001", "1'001"])
def test_an_id_that_a_spreadsheet_saved_with_thousands_is_matched(mail, tmp_path, saved):
    (tmp_path / "roster.csv").write_text(f"id,name\n{saved},Ann Lee\n")
    assert mail("1001") == {"Ann Lee": "7"}
    assert list(grades("out")) == ["1001"]


def test_nor_do_the_two_share_a_row_when_graded_together(grade, tmp_path):
    write_class(tmp_path / "moodle", **{"Cy Oz_2_assignsubmission_file_toy": RIGHT})
    write_class(tmp_path / "mail", bo=MISTAKEN)
    for _ in range(2):
        assert grade("moodle", "mail/bo.py") == {"Ann Lee": "", "Bo Ek": "5", "Cy Oz": "7"}


def test_mailed_work_is_flagged_once_its_owner_has_a_row_from_the_lms_too(grader, moodle, mail):
    mail("bo", MISTAKEN)
    moodle("Bo Ek", 10)
    assert "The row 10 has work by the same person" in grades("out")["2"]["attention"]
    grader("drop", "out", "2")
    assert mail("bo", MISTAKEN) == {"Ann Lee": "", "Bo Ek": "5", "Cy Oz": ""}
