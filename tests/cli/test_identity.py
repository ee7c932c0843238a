import pytest

from grader.cli.grade import FORMATS
from grader.operations.intake import NAMINGS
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
