"""The assignment that docs/authoring.md builds works as the page says."""

import csv
import re

import pytest

from tests.cli.classes import write_class
from tests.support import ROOT, grades

GUIDE = (ROOT / "docs" / "authoring.md").read_text()
FILES = dict(re.findall(r"^`(\S+/\S+)`\n\n```\w+\n(.*?)```", GUIDE, re.M | re.S))
SOLUTION = FILES["solutions/words/solution.py"]


@pytest.fixture
def course(grader, tmp_path):
    grader("new", "words")
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)


def test_it_verifies_and_can_be_released(grader, course, tmp_path):
    assert "Verified" in grader("verify", "words").out
    grader("release", "words", "--out", "handout")
    assert list((tmp_path / "handout").rglob("poem.txt"))


def test_every_kind_of_question_is_graded_and_written_answers_go_round(
    grader, course, tmp_path, landlock
):
    counter = "from collections import Counter\n" + SOLUTION.replace(
        "words.count(word)", "Counter(words)[word]"
    )
    work = write_class(
        tmp_path / "class",
        alpha=SOLUTION,
        beta=SOLUTION.replace(".lower()", "")
        .replace("key=len", "key=str")
        .replace(".split())", ")"),
        gamma=counter,
        stub=FILES["assignments/words/words.py"],
    )

    def rows():
        return [list(row.values())[1:8] for row in grades("out").values()]

    grader("grade", "words", work, "--out", "out")
    assert rows() == [
        ["", "7", "incomplete", "3", "1", "1", ""],
        ["", "7", "incomplete", "1.5", "0", "0", ""],
        ["", "7", "incomplete", "0", "1", "1", ""],
        ["0", "7", "flagged", "0", "0", "0", "0"],
    ]

    grader("export", "written", "out", "--out", "sheet.csv")
    with (tmp_path / "sheet.csv").open(encoding="utf-16") as file:
        sheet = list(csv.DictReader(file, delimiter="\t"))
    sheet[0].update(score="1,5", comment="Nearly")
    sheet[1].update(score="0")
    with (tmp_path / "sheet.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, sheet[0], delimiter=";")
        writer.writeheader()
        writer.writerows(sheet)
    grader("mark", "out", "sheet.csv")
    assert [row[0] for row in rows()] == ["6.5", "1.5", "", "0"]
    assert "0 new marks" in grader("mark", "out", "sheet.csv").out

    write_class(
        work, alpha=SOLUTION.replace("still", "not"), beta=(work / "beta.py").read_text() + "#"
    )
    grader("grade", "words", work, "--out", "out")
    assert [row[0] for row in rows()] == ["", "1.5", "", "0"], "a mark holds for the answer read"
