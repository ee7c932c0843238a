from datetime import datetime
from pathlib import Path

import pytest

from grader.errors import UsageError
from grader.gradebook.lateness import Terms
from grader.reports.times import read_times
from tests.gradebook.sums import COURSE, source
from tests.support import grades

IDS = {"101": "101", "102": "102", "Ann Lee": "101"}
TIMES = {"101": "2030-01-31T23:50-05:00", "102": "2030-02-01T00:05-05:00"}


def read(text):
    return read_times(text.encode(), "America/New_York", IDS.get)


@pytest.mark.parametrize(
    "text",
    [
        "student,submitted\n101,2030-01-31 23:50\n102,2030-02-01 00:05",
        "Week 3\n\nID,Submission Time\n101,1/31/30 11:50 PM\n\n102,2/1/30 12:05 AM\n",
        "Student;Submitted\r\n101;31.01.2030 23:50\r\n102;01.02.2030 00:05",
        "student\ttime\n101\t31/01/2030 23:50:00\n102\t01/02/2030 00:05:00",
        "student;submitted\n101;47514,99306\n102;47515,00347",
        "student,submitted\n101,2030-02-01T04:50Z\n102,2030-01-31 21:05:00 -0800",
        "Identifier,Full name,Last modified (submission)\nParticipant 103,Ann Lee,-\n"
        'Participant 101,Ann Lee,"Thursday, 31 January 2030, 11:50 PM"\n'
        'Participant 102,Bo,"Friday, 1 February 2030, 12:05 AM"',
    ],
)
def test_times_read_the_same_however_they_were_saved(text):
    expected = {id_: Terms(time=datetime.fromisoformat(time)) for id_, time in TIMES.items()}
    assert read(text) == (expected, [])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("01/02/2030 10:00,", "day or the month first"),
        ("2030-02-01,", "whole date and time"),
        ("10:00,", "whole date and time"),
        ("47514,", "whole date and time"),
        ("2030-02-01 10:00 CST,", "several time zones"),
        (",two", "number of days"),
        (",2", "again, differently"),
    ],
)
def test_a_doubtful_cell_is_refused_by_row(cells, cause):
    with pytest.raises(UsageError, match=f"Row 3 .*{cause}"):
        read(f"student,submitted,days late\n101,,1\n101,{cells}")


def test_a_stranger_is_not_matched_to_a_namesake():
    found = read("id,name,days late\n102,Bo,1\n999,Ann Lee,3")
    assert found == ({"102": Terms(days=1)}, ["999"])


def test_a_moodle_group_gets_its_own_time_and_not_that_of_the_participant_with_its_number():
    sheet = (
        "Identifier,Group,Last modified (submission)\n"
        "Participant 7,Larks,2030-02-05 10:00\nParticipant 8,Owls,2030-01-31 10:00\n"
    )
    rows = {"7": "7", "Owls": "7", "8": "8", "Larks": "8"}
    found, _ = read_times(sheet.encode(), "UTC", rows.get)
    assert {id_: terms.time.day for id_, terms in found.items()} == {"7": 31, "8": 5}


def test_a_sheet_gives_lateness_to_a_download_without_times(grader, landlock):
    def hand_in(name, number, text):
        Path("class").mkdir(exist_ok=True)
        Path(f"class/{name}_{number}_assignsubmission_file_sums.py").write_text(text)
        grader("grade", "sums", "class", "--out", "out", "--course", COURSE, "--jobs", 1)

    hand_in("Ann Lee", 101, source(why=""))
    hand_in("Bo Ray", 102, source(why=""))
    Path("times.csv").write_text('name,days late,slip days\n"lee, ann",2,\nBo Ray,2,2\n')
    policy = ("--due", "2030-01-31 23:59", "--zone", "UTC", "--flat", 20)
    grader("late", "out", *policy, "--times", "times.csv")
    assert [(r["total"], r["status"]) for r in grades("out").values()] == [
        ("4", "graded"),
        ("5", "graded"),
    ]
    assert "less 2 slip days" in Path("out/feedback/102.html").read_text()
    hand_in("Bo Ray", 102, source(why="") + "# later")
    assert "no submission time" in grades("out")["102"]["attention"]
