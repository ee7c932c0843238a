import os
import random
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import pytest

from grader.errors import UsageError
from tests.submissions.trees import DONE, HALF, PDF, STUB, as_bytes, code, intake, notebook, write
from tests.support import needs

HELPED = {"coin.py": "import stats\n" + DONE, "stats.py": "def mean(x):\n    return x\n"}
WITH_STUB = {"starter.py": STUB, "answers.py": DONE}

CANVAS = {"alpha_101_9001_coin.py": DONE, "beta_102_9002_coin.pdf": PDF}
PAIR = {"alice.py": DONE, "bob.py": DONE}


def under(folder, tree):
    return {f"{folder}/{name}": content for name, content in tree.items()}


PROJECT = {"src/coin.py": DONE, "tests/test_it.py": "from src.coin import mle", ".git/HEAD": ""}
MODULES = {"a.py": "def mle(x):\n    return 1", "b.py": "def posterior(x):\n    return 1"}

LAYOUTS = {
    "one file": ({"mail/ann.ipynb": notebook(DONE)}, "mail/ann.ipynb", "ann"),
    "the assignment's file": ({"mail/ann/coin.py": DONE}, "mail/ann/coin.py", "ann"),
    "two of them": ({"a/coin.py": DONE, "b/Coin (1).py": DONE}, "a b", "a b"),
    "one PDF": ({"alice.pdf": PDF}, "alice.pdf", "alice"),
    "loose files": ({"c/alice.py": DONE, "c/bob.pdf": PDF, "c/eve.py": ""}, "c", "alice bob eve"),
    "one loose file": ({"c/alice.py": DONE}, "c", "alice"),
    "numbered files": ({"c/coin_1.py": DONE, "c/coin_2.py": ""}, "c", "coin_1 coin_2"),
    "folders": ({"c/alice/coin.py": DONE, "c/bob/": ""}, "c", "alice bob"),
    "one folder": ({"c/alice/answers.py": DONE, "c/alice/notes.pdf": PDF}, "c", "alice"),
    "a student with a helper": (under("alice", HELPED), "alice", "alice"),
    "a student with the stub": ({"alice/coin.py": STUB, "alice/mine.py": DONE}, "alice", "alice"),
    "a student with a copy": ({"al/coin.py": HALF, "al/Copy of coin.py": DONE}, "al", "al"),
    "a student's zip": ({"alice.zip": under("project", HELPED)}, "alice.zip", "alice"),
    "copies": ({f"al/coin ({n}).py": DONE for n in (1, 2)}, "al", "al"),
    "a broken zip": ({"alice.zip": b"PK"}, "alice.zip", "alice"),
    "an otter export": (
        {"alice.zip": {"a.ipynb": notebook(DONE), "b.pdf": PDF, "__zip_filename__": ""}},
        "alice.zip",
        "alice",
    ),
    "a zip of zips": ({"c.zip": {"c/alice.zip": HELPED, "c/bob.zip": b""}}, "c.zip", "alice bob"),
    "projects": ({**under("c/al", PROJECT), **under("c/bo", MODULES)}, "c", "al bo"),
    "everyone keeps the stub": ({**under("c/a", WITH_STUB), **under("c/b", WITH_STUB)}, "c", "a b"),
    "a copy under another name": (
        {"c/a/ex8.py": DONE, "c/a/ex8 - Kopie.py": DONE, "c/b/ex8.py": DONE},
        "c",
        "a b",
    ),
    "two formats": ({"c/alice.py": DONE, "c/alice.ipynb": notebook(DONE)}, "c", "alice"),
    "dotted names": ({"c/a.b.py": DONE, "c/a.c": DONE, "c/a.d": DONE}, "c", "a.b a.c a.d"),
    "browser endings": ({"c/a.ipynb.json": notebook(DONE), "c/b.py.txt": DONE}, "c", "a b"),
    "a path given twice": (under("c", PAIR), "c c/bob.py c", "alice bob"),
    "data that looks like Canvas": (
        {"alice/coin.py": DONE, "alice/run_100_200_a.txt": ""},
        "alice",
        "alice",
    ),
}


@pytest.mark.parametrize(("tree", "arguments", "ids"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_student_gets_one_row(tmp_path, tree, arguments, ids):
    write(tmp_path, tree)
    students, works, _ = intake(*(tmp_path / argument for argument in arguments.split()))
    assert list(students) == ids.split()
    assert not any("one student's" in flag for work in works.values() for flag in work.flags)


SECTIONS = {**under("s1", PAIR), "s2/alice.py": DONE}
NAMESAKES = {"coin.py": DONE, "dan/coin.py": DONE, "eve/coin.py": DONE}
AMBIGUOUS = {  # the rows with --format students, and with --format sections
    "the stub among a class": ({"coin.py": STUB, **PAIR}, "alice bob coin", None),
    "the solution among a class": (NAMESAKES, "coin dan eve", None),
    "sections": (SECTIONS, "s1 s2", "bob s1/alice s2/alice"),
    "a download and a student": ({"al.py": DONE, "eve.zip": CANVAS}, "al eve", "101 102 al"),
}


@pytest.mark.parametrize(("tree", "students", "sections"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_two_readings_stop_the_run_until_an_option_settles_it(tmp_path, tree, students, sections):
    other = "--format sections" if sections else "--student ID"
    with pytest.raises(UsageError, match=f"{other} .* --format students"):
        intake(write(tmp_path, tree))
    for paths in ([tmp_path], list(tmp_path.iterdir())):
        assert list(intake(*paths, format="students")[0]) == students.split()
        assert list(intake(*paths, student="ann")[0]) == ["ann"]
        if sections:
            assert list(intake(*paths, format="sections")[0]) == sections.split()


def test_a_bare_file_keeps_the_assignments_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"coin.py": DONE}))
    assert list(intake(Path("coin.py"))[0]) == ["coin"]


def test_files_can_be_given_as_one_named_students(tmp_path):
    _, works, _ = intake(*write(tmp_path, HELPED).iterdir(), student="101")
    assert {id: (work.file, *work.files) for id, work in works.items()} == {
        "101": ("coin.py", "stats.py")
    }


def test_a_folder_of_several_peoples_work_among_students_is_flagged(tmp_path):
    tree = {**PAIR, "late/carol.py": DONE, "late/dan.py": HALF}
    _, works, _ = intake(write(tmp_path, tree))
    assert [id for id, work in works.items() if work.flags] == ["late"]


@pytest.mark.parametrize(
    "tree", [HELPED, WITH_STUB, {"eve_coin.py": DONE, "estimates.pdf": PDF, "plot.png": ""}]
)
def test_an_ordinary_folder_is_not_flagged(tmp_path, tree):
    assert intake(write(tmp_path, {**PAIR, **under("eve", tree)}))[1]["eve"].flags == ()


def test_a_name_in_a_zips_unicode_field_is_read(tmp_path):
    member = zipfile.ZipInfo("_.py")
    field = struct.pack("<BL", 1, zlib.crc32(b"_.py")) + "李.py".encode()
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.writestr(member, DONE)
    assert list(intake(tmp_path / "class.zip")[0]) == ["李"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"], ids=["macOS", "Windows"])
def test_a_zip_need_not_declare_the_encoding_of_a_name(tmp_path, encoding):
    name = "zoë.py".encode(encoding)
    stand_in = "#" * len(name)
    write(tmp_path, {"class.zip": as_bytes({stand_in: DONE}).replace(stand_in.encode(), name)})
    assert list(intake(tmp_path / "class.zip")[0]) == ["zoë"]


def test_an_attempt_has_the_highest_serial_number_of_its_files(tmp_path):
    tree = {**CANVAS, "alpha_101_9007_stats.py": "x = 1"}
    students, _, _ = intake(write(tmp_path, tree))
    assert [student.attempt for student in students.values()] == [9007, 9002]


def test_a_class_reads_the_same_as_a_folder_a_glob_or_a_zip(tmp_path):
    tree = {
        "alice.py": DONE,
        **under("bob", HELPED),
        "carol.zip": {"hw/coin.ipynb": notebook(DONE)},
        "dave/dave_draft.py": HALF,
        "dave/dave_final.py": DONE,
        "erin/": "",
        "frank.pdf": PDF,
        "roster.csv": "id\n",
    }
    folder = write(tmp_path / "class", tree)
    students, works, unattributed = found = intake(folder)
    assert list(students) == ["alice", "bob", "carol", "dave", "erin", "frank"]
    assert works["erin"].unreadable == "No files were handed in."
    assert unattributed == ("roster.csv does not look like a student's work",)
    assert intake(*folder.iterdir()) == found
    assert intake(write(tmp_path, {"class.zip": tree}) / "class.zip")[1:] == found[1:]


def test_a_classmates_file_is_never_a_helper(tmp_path):
    _, works, _ = intake(write(tmp_path, {**PAIR, "mallory.py": "from alice import *"}))
    assert (works["mallory"].files, works["mallory"].unused) == ({}, ())


def test_ids_that_differ_in_case_are_two_students(tmp_path):
    write(tmp_path, {"class.zip": {"Alice.py": DONE, "alice.py": HALF}})
    _, works, _ = intake(tmp_path / "class.zip")
    assert {id: code(work) for id, work in works.items()} == {"Alice": DONE, "alice": HALF}


def test_names_that_are_not_text_give_distinct_valid_ids(tmp_path):
    needs(sys.platform == "linux", "a file system that takes any bytes as a name")
    write(tmp_path, {os.fsdecode(name): DONE for name in (b"a\xe9.py", b"a\xe8.py")})
    assert list(intake(tmp_path)[0]) == ["a\\xe8", "a\\xe9"]


def test_the_output_folder_is_no_student(tmp_path):
    write(tmp_path, {"alice.py": DONE, "bob.py": DONE, "out/coin/feedback/alice.html": ""})
    for paths in ([tmp_path], list(tmp_path.iterdir())):
        assert list(intake(*paths, out=tmp_path / "out/coin")[0]) == ["alice", "bob"]


def test_an_output_folder_inside_a_project_is_not_part_of_it(tmp_path):
    write(tmp_path, {"ann/coin.py": DONE, "ann/out/grades.csv": "", "ann/data/a.csv": ""})
    _, works, _ = intake(tmp_path / "ann", out=tmp_path / "ann/out")
    assert list(works["ann"].files) == ["data/a.csv"]


def test_a_link_named_alone_is_followed(tmp_path):
    write(tmp_path, {"class/alice.py": DONE})
    (tmp_path / "latest").symlink_to("class")
    assert list(intake(tmp_path / "latest")[0]) == ["alice"]


@pytest.mark.parametrize(("path", "cause"), [("typo", "No such file"), (".", "no submissions")])
def test_nothing_to_grade_is_the_users_mistake(tmp_path, path, cause):
    write(tmp_path, {"README.md": "", ".DS_Store": ""})
    with pytest.raises(UsageError, match=cause):
        intake(tmp_path / path)


def test_a_damaged_zip_never_raises(tmp_path):
    whole = as_bytes({**HELPED, "é/inner.zip": {"coin.py": DONE}})
    draw = random.Random(1)
    for number in range(500):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[draw.randrange(len(whole))] = draw.choice([0, 1, 255, draw.randrange(256)])
        (tmp_path / f"s{number}.zip").write_bytes(damaged)
    _, works, _ = intake(tmp_path)
    assert len(works) == 500
    assert all(bool(work.cells) != bool(work.unreadable) for work in works.values())
