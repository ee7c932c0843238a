import io
import json
import os
import stat
import struct
import tracemalloc
import zipfile

import pytest

from grader.submissions import limits
from tests.submissions.trees import DONE, HALF, as_bytes, code, intake, work_of, write


def test_a_50_mb_notebook_is_read(tmp_path):
    cell = {"cell_type": "code", "source": DONE, "outputs": ["A" * 50 * limits.MB]}
    assert code(work_of(tmp_path, {"coin.ipynb": json.dumps({"cells": [cell]})})) == DONE


def nested(depth):
    return {"z.zip": nested(depth - 1)} if depth else {"coin.py": DONE}


@pytest.mark.parametrize(
    ("limit", "value", "within", "beyond", "reason"),
    [
        ("FILE_BYTES", 1000, {"a.py": DONE}, {"a.py": DONE * 10}, "larger than"),
        ("SUBMISSION_BYTES", 900, {"a.py": DONE}, {"z.zip": {"a.py": DONE * 10}}, "unpacks to"),
        ("CODE_CHARACTERS", 200, {"a.py": DONE}, {"a.py": DONE, "b.py": DONE}, "of code"),
        ("JSON_VALUES", 50, {"a.py": DONE}, {"a.ipynb": '{"a":' + "[" * 60}, "values"),
        ("FILES", 2, {"a.py": DONE, "b": ""}, {"a.py": DONE, "b": "", ".c": ""}, "2 files"),
        ("FOLDER_DEPTH", 3, {"a/b/c.py": DONE}, {"a/b/c/d.py": DONE}, "folders are nested"),
        ("ZIP_DEPTH", 4, nested(4), nested(5), "zips are nested"),
    ],
)
def test_each_limit_refuses_only_what_exceeds_it(
    tmp_path, monkeypatch, limit, value, within, beyond, reason
):
    monkeypatch.setattr(limits, limit, value)
    assert code(work_of(tmp_path / "within", within)) == DONE
    assert reason in work_of(tmp_path / "beyond", beyond).unreadable


def test_a_zip_with_a_huge_table_of_contents_is_refused(tmp_path):
    members = {f"{number}{'x' * 60_000}": "" for number in range(70)}
    assert "too many files" in work_of(tmp_path, {"hw.zip": members}).unreadable


def test_a_zip_that_understates_a_size_is_not_unpacked_past_it(tmp_path):
    bomb = bytearray(as_bytes({"coin.py": "#" * 20 * limits.MB}))
    struct.pack_into("<I", bomb, bomb.rindex(b"PK\1\2") + 24, 100)
    tracemalloc.start()
    work = work_of(tmp_path, {"hw.zip": bytes(bomb)})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "is damaged" in work.unreadable
    assert peak < 5 * limits.MB


def test_compression_that_cannot_be_capped_is_refused(tmp_path):
    archive = as_bytes({"coin.py": DONE}, zipfile.ZIP_BZIP2)
    assert "other than deflate" in work_of(tmp_path, {"hw.zip": archive}).unreadable


def test_data_past_the_cap_is_left_out_and_flagged(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_BYTES", 10)
    work = work_of(tmp_path, {"coin.py": DONE, "a.csv": "1" * 9, "b.csv": "12"})
    assert (work.files, work.unused) == ({"b.csv": b"12"}, ("a.csv",))
    assert "a.csv" in work.flags[0]


def test_members_cannot_leave_their_folder(tmp_path):
    tree = {
        "alice/coin.py": DONE,
        "eve/coin.py": HALF,
        "eve/../alice/coin.py": HALF,
        "eve\\..\\up.csv": "",
        "eve//a.csv": "",
        "eve/a.csv/b.csv": "",
        "../outside.py": DONE,
    }
    _, works, unattributed = intake(write(tmp_path, {"class.zip": tree}) / "class.zip")
    assert (code(works["alice"]), works["alice"].unused) == (DONE, ())
    assert (list(works["eve"].files), works["eve"].unused) == (["a.csv/b.csv"], ("../", "a.csv"))
    assert len(unattributed) == 1


@pytest.mark.parametrize("name", ["..", "a#b", ("x" * 200 + "/") * 5 + "a"], ids=len)
def test_a_name_that_no_file_system_takes_is_listed_as_unused(tmp_path, name):
    archive = as_bytes({"coin.py": DONE, name: "data"}).replace(b"a#b", b"a\0b")
    work = work_of(tmp_path, {"hw.zip": archive})
    assert (code(work), work.files, len(work.unused)) == (DONE, {}, 1)


def test_links_and_pipes_are_never_opened(tmp_path):
    write(tmp_path, {"secret/coin.py": DONE, "class/a/": "", "class/b/coin.py": HALF})
    folder = tmp_path / "class"
    (folder / "a/coin.py").symlink_to(tmp_path / "secret/coin.py")
    (folder / "b/data.csv").symlink_to(tmp_path / "secret/coin.py")
    (folder / "c").symlink_to(tmp_path / "secret")
    os.mkfifo(folder / "d.py")
    link = zipfile.ZipInfo("coin.py")
    link.external_attr = stat.S_IFLNK << 16
    with zipfile.ZipFile(folder / "e.zip", "w") as archive:
        archive.writestr(link, "../secret/coin.py")
    for paths in ([folder], list(folder.iterdir())):
        _, works, _ = intake(*paths)
        assert all("never opened" in works[id].unreadable for id in "acde")
        assert (works["b"].files, works["b"].unused) == ({}, ("data.csv",))


def test_two_members_of_one_name_are_both_accounted_for(tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("coin.py", HALF)
        archive.writestr("coin.py", DONE)
    work = work_of(tmp_path, {"hw.zip": buffer.getvalue()})
    assert (code(work), len(work.files)) == (DONE, 1)
