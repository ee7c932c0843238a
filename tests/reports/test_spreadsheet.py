import csv
import io
import random

import pytest

from grader.errors import UsageError
from grader.reports import spreadsheet

CLEAN = 'name,score\n"Müller, É",2\nBeta\u2019s,3\n'


def read(data):
    return spreadsheet.read(data, "roster", lambda titles: "score" in titles, "add a score column")


SAVED = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "no last newline": CLEAN.strip().encode(),
    "semicolons": CLEAN.replace(",", ";").replace("; ", ", ").encode(),
    "tabs": CLEAN.replace(",", "\t").replace("\t ", ", ").encode(),
    "sep= line": f"sep=,\n{CLEAN}".encode(),
    "title": f"Week 1; marks, final\n\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\n", "\n\n , \n").encode(),
    "stray spaces": CLEAN.replace('"M', ' "M').replace('",', '" , ').encode(),
    "capitals": CLEAN.replace("name,score", "NAME, Score ").encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(data):
    sheet = read(data)
    name, score = sheet.column("name"), sheet.column("score")
    assert [(row[name], row[score]) for row in sheet.rows] == [
        ("Müller, É", "2"),
        ("Beta\u2019s", "3"),
    ]


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_writing_a_number_changes_no_other_byte(data):
    sheet = read(data)
    edited = sheet.with_numbers(1, {sheet.rows[1].number: "7"})
    assert [(old, new) for old, new in zip(data, edited, strict=True) if old != new] == [(*b"37",)]


def test_big_endian_utf_16_is_read_and_stays_utf_16():
    edited = read(f"\ufeff{CLEAN}".encode("utf-16-be")).with_numbers(1, {3: "7"})
    assert edited.decode("utf-16") == CLEAN.replace("3", "7")


def test_a_number_lands_in_its_cell_whatever_its_neighbours_hold():
    draw = random.Random(0)
    for _ in range(300):
        separator, column = draw.choice(",;\t"), draw.randrange(3)
        cells = ["a" + "".join(draw.choices('a,;\t"\n\r', k=3)) for _ in range(draw.randint(1, 3))]
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([["score", "b", "c"], cells])
        edited = read(text.getvalue().encode()).with_numbers(column, {2: "1,5"})
        cells += [""] * (column + 1 - len(cells))
        cells[column] = "1,5"
        _, row = csv.reader(io.StringIO(edited.decode(), newline=""), delimiter=separator)
        assert row == cells


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_text_that_is_no_prose_is_still_decoded_rightly(encoding):
    draw = random.Random(0)
    for _ in range(200):
        letters = draw.choice(["θΣ²≈→×", "ÀÉÎÕÜ a", "Привет", "“”—…€ ab"])
        text = "".join(draw.choices(letters, k=30)).encode(encoding, "ignore").decode(encoding)
        [row] = read(f"score,comment\n1,x{text}\n".encode(encoding)).rows
        assert row.cells[1] == f"x{text}"


def test_an_unknown_code_page_comes_back_unharmed():
    data = "name,score\n学生あ、,2\n".encode("shift-jis")
    assert read(data).with_numbers(1, {2: "3"}) == data.replace(b",2", b",3")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04\x14\x00", "save it as CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as CSV"),
        (b"", "add a score column"),
        (random.Random(0).randbytes(5000), "no header"),
        (b'name,score\na,1\n"b,2\nc,3\n', "Row 3 .* unclosed"),
        (b"name,score\na," + b"1" * 200_000, "Row 2 .* 131,072"),
        (b"name,score,comment\na,1,\nb,2,5,\n", "Row 3 .* more cells"),
    ],
    ids=["xlsx", "xls", "empty", "noise", "open quote", "huge cell", "bare decimal comma"],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_cause(data, cause):
    with pytest.raises(UsageError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("value", "text"),
    [(None, ""), (-1e-12, "0"), (100, "100"), (0.1 + 0.2, "0.3"), (0.333333333 * 3, "1")],
)
def test_numbers_are_written_without_rounding_noise(value, text):
    assert spreadsheet.number(value) == text


@pytest.mark.parametrize("text", ["1.5", "1,50", "+1.5", "1,5E+00", "\uff11\uff0e\uff15"])
def test_a_number_may_be_spelled_as_any_spreadsheet_does(text):
    assert spreadsheet.parse_number(text) == 1.5


@pytest.mark.parametrize(
    "text", ["", "1e999", "nan", "inf", "1_0", "1.2.3", "1/2", "50%", "01. Mai"]
)
def test_only_plain_numbers_are_numbers(text):
    assert spreadsheet.parse_number(text) is None


@pytest.mark.parametrize("text", ["=1+1", "- a list", "'=quoted", "'tis plain", "plain", ""])
def test_neutralised_text_reads_back_as_it_was(text):
    cell = spreadsheet.as_text(text)
    assert not cell.startswith(tuple("=+-@"))
    assert spreadsheet.from_text(cell) == text
