"""Laying out a project and the course's data."""

import pytest

from grader.sandbox.inside.files import lay_out


@pytest.fixture
def top(tmp_path, monkeypatch):
    (tmp_path / "stored").write_text("course")
    (tmp_path / "top").mkdir()
    monkeypatch.chdir(tmp_path / "top")
    return tmp_path / "top"


def texts(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_data_goes_beside_the_main_file_and_at_the_top_unless_the_student_has_it(top):
    data = dict.fromkeys(["a.txt", "data/b.txt"], str(top.parent / "stored"))
    lay_out({"notebooks/a.txt": b"mine"}, data, "notebooks/")
    assert top.cwd() == top / "notebooks"
    assert texts(top) == {
        "notebooks/a.txt": "mine",
        **dict.fromkeys(["a.txt", "data/b.txt", "notebooks/data/b.txt"], "course"),
    }


def test_names_that_cannot_exist_or_lead_outside_are_skipped(top):
    bad = ["x" * 300, "a/b", "dir", "nul\0", "../out", str(top.parent / "out"), "d/" * 3000 + "f"]
    lay_out(dict.fromkeys(["a", "dir/c", *bad], b"mine"), {}, "../")
    assert top.cwd() == top
    assert texts(top.parent) == {"stored": "course", "top/a": "mine", "top/dir/c": "mine"}
