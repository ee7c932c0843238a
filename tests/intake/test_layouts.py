import os
import random
import sys

import pytest

from grader.errors import UsageError
from tests.intake.trees import DONE, HALF, PDF, STUB, as_bytes, code, intake, notebook, write
from tests.support import needs

HELPED = {"coin.py": "import stats\n" + DONE, "stats.py": "def mean(x):\n    return x\n"}
WITH_STUB = {"starter.py": STUB, "answers.py": DONE}


def under(folder, tree):
    return {f"{folder}/{name}": content for name, content in tree.items()}


LAYOUTS = {
    "one file": ({"hw.ipynb": notebook(DONE)}, "hw.ipynb", "hw"),
    "one PDF": ({"alice.pdf": PDF}, "alice.pdf", "alice"),
    "loose files": ({"c/alice.py": DONE, "c/bob.pdf": PDF, "c/eve.py": ""}, "c", "alice bob eve"),
    "one loose file": ({"c/alice.py": DONE}, "c", "alice"),
    "numbered files": ({"c/coin_1.py": DONE, "c/coin_2.py": ""}, "c", "coin_1 coin_2"),
    "folders": ({"c/alice/coin.py": DONE, "c/bob/": ""}, "c", "alice bob"),
    "one folder": ({"c/alice/coin.py": DONE}, "c", "alice"),
    "the stub among a class": (
        {"c/coin.py": STUB, "c/alice.py": STUB, "c/bob.py": DONE},
        "c",
        "alice bob coin",
    ),
    "a student who kept the name": ({"c/coin.py": DONE, "c/bob.py": HALF}, "c", "bob coin"),
    "a student with a helper": (under("alice", HELPED), "alice", "alice"),
    "a student with the stub": ({"alice/coin.py": STUB, "alice/mine.py": DONE}, "alice", "alice"),
    "a student's clone": (
        {"alice/src/coin.py": DONE, "alice/tests/test_it.py": "x = 1", "alice/.git/HEAD": ""},
        "alice",
        "alice",
    ),
    "a student's zip": ({"alice.zip": under("project", HELPED)}, "alice.zip", "alice"),
    "a zip of one file": ({"alice.zip": {"estimates.py": DONE}}, "alice.zip", "alice"),
    "an otter export": (
        {"alice.zip": {"a.ipynb": notebook(DONE), "a.pdf": PDF, "__zip_filename__": ""}},
        "alice.zip",
        "alice",
    ),
    "a zip of zips": ({"c.zip": {"c/alice.zip": HELPED, "c/bob.zip": b""}}, "c.zip", "alice bob"),
    "namesakes": ({"a/coin.py": DONE, "b/coin.py": DONE}, "a/coin.py b/coin.py", "a b"),
    "namesakes in two sections": (
        {"s1/alice.py": DONE, "s1/bob.py": DONE, "s2/alice.py": DONE},
        "s1 s2",
        "bob s1/alice s2/alice",
    ),
    "a folder of sections": (
        {f"c/{name}.py": DONE for name in ("s1/a", "s1/b", "s2/c", "s2/d")},
        "c",
        "a b c d",
    ),
    "an empty folder beside a class": (
        {"c/alice.py": DONE, "c/bob.py": DONE, "eve/": ""},
        "c eve",
        "alice bob eve",
    ),
    "a late folder in a class": (
        {"c/alice.py": DONE, "c/late/bob.py": DONE, "c/late/eve.py": DONE},
        "c",
        "alice bob eve",
    ),
    "a zip that imitates a class": (
        {"c/alice.py": DONE, "c/eve.zip": {"alice.py": HALF, "bob.py": HALF}},
        "c",
        "alice eve",
    ),
    "everyone keeps the stub": (
        {**under("c/a", WITH_STUB), **under("c/b", WITH_STUB)},
        "c",
        "a b",
    ),
    "two formats": ({"c/alice.py": DONE, "c/alice.ipynb": notebook(DONE)}, "c", "alice"),
    "dotted names": ({"c/a.b.py": DONE, "c/a.c": DONE, "c/a.d": DONE}, "c", "a.b a.c a.d"),
    "browser endings": ({"c/a.ipynb.json": notebook(DONE), "c/b.py.txt": DONE}, "c", "a b"),
    "a path given twice": ({"c/alice.py": DONE, "c/bob.py": DONE}, "c c/bob.py c", "alice bob"),
    "data that looks like Canvas": (
        {"alice/coin.py": DONE, "alice/run_100_200_a.txt": ""},
        "alice",
        "alice",
    ),
}


@pytest.mark.parametrize(("tree", "arguments", "ids"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_student_gets_one_row(tmp_path, tree, arguments, ids):
    write(tmp_path, tree)
    students, _, _ = intake(*(tmp_path / argument for argument in arguments.split()))
    assert list(students) == ids.split()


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
    assert intake(write(tmp_path, {"class.zip": tree}) / "class.zip") == found


def test_a_classmates_file_is_never_a_helper(tmp_path):
    _, works, _ = intake(write(tmp_path, {"alice.py": DONE, "mallory.py": "from alice import *"}))
    assert (works["mallory"].beside, works["mallory"].unused) == ({}, ())


def test_ids_that_differ_in_case_are_two_students(tmp_path):
    write(tmp_path, {"class.zip": {"Alice.py": DONE, "alice.py": HALF}})
    _, works, _ = intake(tmp_path / "class.zip")
    assert {id: code(work) for id, work in works.items()} == {"Alice": DONE, "alice": HALF}


def test_names_that_are_not_text_give_distinct_valid_ids(tmp_path):
    needs(sys.platform == "linux", "a file system that takes any bytes as a name")
    write(tmp_path, {os.fsdecode(name): DONE for name in (b"a\xe9.py", b"a\xe8.py")})
    assert list(intake(tmp_path)[0]) == ["a\\xe8", "a\\xe9"]


def test_the_output_folder_is_no_student(tmp_path):
    write(tmp_path, {"alice.py": DONE, "bob.py": DONE, "out/feedback/alice.html": ""})
    for paths in ([tmp_path], list(tmp_path.iterdir())):
        assert list(intake(*paths, ignore=[tmp_path / "out"])[0]) == ["alice", "bob"]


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
