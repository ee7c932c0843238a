import dataclasses
import datetime
import subprocess
import sys
import zoneinfo
from collections import namedtuple

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pytest

from grader.records import codec
from grader.runtime.values import show
from grader.runtime.values.compare import Tolerance, compare
from grader.runtime.values.grids import view
from grader.runtime.values.objects import rebuild
from grader.runtime.values.plain import plain

DAY = datetime.date(2024, 2, 29)
PARIS = zoneinfo.ZoneInfo("Europe/Paris")
CITIES = pd.DataFrame(
    {"people": [2.1, 0.5, np.nan], "rank": [1, 3, 2]}, index=["Paris", "Lyon", "Nice"]
)
COUNTED = pd.DataFrame({"x": [3, 1, 2], "square": [9, 1, 4]})
EVERYTHING = pd.DataFrame(
    {
        "float": [1.5, np.nan, np.inf],
        "small": np.array([1, 2, 3], dtype="int8"),
        "nullable": pd.array([1, None, 3], dtype="Int64"),
        "truth": pd.array([True, None, False]),
        "text": ["a", None, "é"],
        "mixed": [1, "a", [2, 3]],
        "empty": [np.nan] * 3,
        "day": pd.to_datetime(["2024-01-01 00:00", None, "2024-03-01 12:30"]),
        "zoned": pd.date_range("2024-03-30", periods=3, tz="Europe/Paris"),
        "span": pd.to_timedelta([1, None, 36], unit="h"),
        "month": pd.period_range("2024-01", periods=3, freq="M"),
        "size": pd.Categorical(["S", None, "L"], categories=["S", "M", "L"], ordered=True),
        "bin": pd.cut([1, 5, 9], [0, 4, 10]),
    }
)
Point = namedtuple("Point", "x y")


@dataclasses.dataclass(frozen=True)
class Box:
    width: float
    height: float


def sent(value, **options):
    return codec.decode(codec.encode(plain(value, **options)))


def difference(expected, returned):
    return compare(sent(expected), sent(returned), Tolerance())


def assert_same(copy, value):
    assert type(copy) is type(value)
    if isinstance(value, pd.DataFrame):
        pd.testing.assert_frame_equal(copy, value)
    elif isinstance(value, pd.Series):
        pd.testing.assert_series_equal(copy, value)
    elif isinstance(value, pl.DataFrame):
        polars.testing.assert_frame_equal(copy, value)
    elif isinstance(value, np.ndarray):
        np.testing.assert_array_equal(copy, value, strict=True)
    else:
        assert repr(copy) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        CITIES,
        EVERYTHING,
        EVERYTHING.iloc[:0, :5],
        EVERYTHING.set_index("zoned")["float"],
        EVERYTHING.set_index("size")["small"],
        EVERYTHING.set_index("month")["small"],
        EVERYTHING.groupby("bin", observed=False)["small"].sum(),
        COUNTED.sort_values("x"),
        COUNTED.set_index(["x", "square"]).assign(one=1),
        COUNTED.groupby("x").agg(["min", "max"]),
        EVERYTHING.set_index(["text", "day"])["small"],
        CITIES.set_index("rank", append=True),
        COUNTED[["x", "x"]],
        CITIES[[]],
        CITIES.astype(object),
        CITIES.head(0),
        pd.Series([1.0, 2.0], index=pd.date_range("2024-01-01", periods=2)),
        pl.DataFrame({"n": pl.Series([1, None], dtype=pl.Int8), "day": [DAY, None]}),
        pl.DataFrame({"at": [datetime.datetime(2024, 1, 1, 5)], "x": [np.nan], "s": ["a"]}),
        np.arange(6, dtype="float32").reshape(2, 3),
        np.empty((0, 3)),
        np.array(["2024-01-01", "NaT"], dtype="datetime64[D]"),
        DAY,
        datetime.datetime(2024, 7, 1, 12, tzinfo=PARIS),
        datetime.time(9, 30),
        datetime.timedelta(days=-1, seconds=5),
        pd.Timestamp("2024-01-01 08:00"),
        {DAY: [Point(1, 2.5), Box(1, 2)]},
        {1, 2},
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_survives_as_an_argument_as_pasted_source_and_as_an_exact_result(value):
    classes = {"Point": Point, "Box": Box}
    assert_same(codec.decode_arguments(codec.encode(value), classes), value)
    names = {"np": np, "pd": pd, "pl": pl, "datetime": datetime, "zoneinfo": zoneinfo, **classes}
    assert_same(eval(show.literal(value), names), value)
    assert_same(rebuild(sent(value, exact=True), classes), value)


@pytest.mark.parametrize(
    ("expected", "returned"),
    [
        (EVERYTHING, EVERYTHING.iloc[:, ::-1]),
        (CITIES, CITIES.sort_index()[["rank", "people"]] * (1 + 1e-14)),
        (CITIES, CITIES.convert_dtypes().rename_axis("city")),
        (CITIES["rank"], CITIES["rank"].sort_values().rename("other")),
        (COUNTED, pl.DataFrame({"square": [9, 1, 4], "x": [3.0, 1.0, 2.0]})),
        (COUNTED.sort_values("x"), COUNTED.sort_values("x", ignore_index=True)),
        (COUNTED.sort_values("x", ignore_index=True), COUNTED.sort_values("x")),
        (COUNTED.set_index("x"), COUNTED.set_index("x").sort_index()),
        (COUNTED.value_counts(["x", "square"]), COUNTED.value_counts(["square", "x"])),
        (COUNTED.value_counts("x"), COUNTED[["x"]].value_counts()),
        (pd.Series([6, 6, 1]).value_counts(), pd.Series({1: 1, 6: 2})),
        (pd.Series([1], index=[0.3]), pd.Series([1], index=[0.1 + 0.2])),
        (COUNTED["x"], np.array([3, 1, 2])),
        ([[2.1, 1], [0.5, 3], [np.nan, 2]], CITIES),
        (pd.Series(["a", None]), pd.Series(["a", np.nan], dtype="category")),
        (pd.Series(pd.to_datetime([DAY])), pl.Series([DAY])),
        ({DAY: 1}, {pd.Timestamp(DAY): 1}),
        (DAY, np.datetime64("2024-02-29")),
        (pd.Timestamp("2024-01-01 11:00Z"), datetime.datetime(2024, 1, 1, 12, tzinfo=PARIS)),
        (datetime.timedelta(hours=1), np.timedelta64(60, "m")),
        (datetime.timedelta(seconds=2) / 3, pd.Timedelta(2 * 10**9) / 3),
        (Point(1, 2), namedtuple("Other", "y x")(2, 1)),
        (Point(1, 2), (1, 2)),
        ({(1, 2): "a"}, {Point(1, 2): "a"}),
        (Box(0.3, 1), dataclasses.make_dataclass("Own", ["height", "width"])(1, 0.1 + 0.2)),
    ],
)
def test_the_same_labelled_value_in_another_form_is_right(expected, returned):
    assert difference(expected, returned) is None


@pytest.mark.parametrize(
    ("expected", "returned"),
    [
        (COUNTED, COUNTED.set_axis(["square", "x"], axis=1)),
        (COUNTED, COUNTED.sort_values("x")),
        (COUNTED, COUNTED.assign(extra=0)),
        (COUNTED, COUNTED.to_numpy()),
        (COUNTED, COUNTED.head(2)),
        (COUNTED.sort_values("x"), COUNTED),
        (COUNTED[["x"]], COUNTED["x"]),
        (CITIES, CITIES.set_axis(["Lyon", "Paris", "Nice"])),
        (CITIES, CITIES.reset_index(drop=True)),
        (CITIES, CITIES.fillna(0)),
        (CITIES["rank"], [1, 3, 2]),
        (pd.Series({5: 2, 6: 1}), pd.Series({6: 2, 5: 1})),
        (pd.Series([6, 6, 1]).value_counts(), pd.Series([2, 1])),
        (DAY, "2024-02-29"),
        (DAY, datetime.datetime(2024, 2, 29, 0, 0, 1)),
        (datetime.datetime(2024, 1, 1), datetime.datetime(2024, 1, 1, tzinfo=PARIS)),
        (datetime.timedelta(1), datetime.timedelta(1, microseconds=2)),
        (Point(1, 2), namedtuple("Other", "y x")(1, 2)),
        (Box(1, 2), Box(2, 1)),
        (Box(1, 2), (1, 2)),
    ],
)
def test_a_value_under_the_wrong_label_or_without_one_is_wrong(expected, returned):
    assert difference(expected, returned)


def test_an_argument_with_several_levels_of_labels_sorts_and_unstacks_as_the_original_does():
    table = pd.Series([1, 2, 3], pd.MultiIndex.from_tuples([("b", 9), ("a", 2), ("b", 2)]))
    copy = codec.decode_arguments(codec.encode(table))
    assert [list(level) for level in copy.index.levels] == [["a", "b"], [2, 9]]
    assert_same(copy.unstack(), table.unstack())


def test_the_first_differing_cell_is_marked_where_each_table_has_it():
    expected = pd.DataFrame({"a": range(1000), "b": 0.5}).rename(index="r{}".format)
    returned = expected.iloc[::-1, ::-1].copy()
    returned.loc[["r700", "r900"], "b"] = 7.0
    found = difference(expected, returned)
    assert str(found.path) == "(row 'r700', column 'b',)"
    views = view(sent(expected), found.path), view(sent(returned), found.path, is_returned=True)
    for (text, grid), cell in zip(views, ("0.5", "7.0"), strict=True):
        row, column = grid.marked
        assert (grid.rows[row][0], grid.rows[0][column]) == ("'r700'", "'b'")
        assert f"»{cell}«" in text
        assert "1,000 rows" in text


def test_a_table_is_decoded_compared_and_shown_without_pandas():
    code = f"""
import sys
from grader.records import codec
from grader.runtime.values import compare, grids, show
a, b = map(codec.decode, {[codec.encode(plain(t)) for t in (EVERYTHING, EVERYTHING[::-1])]})
assert grids.view(a, compare.compare(a, b, compare.Tolerance()).path) and show.literal(a)
assert not {{"pandas", "numpy"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("value", "change"),
    [
        (COUNTED, {"contents": [[1], [2]]}),
        (COUNTED, {"dtypes": []}),
        (COUNTED, {"index": [0]}),
        (COUNTED, {"type_name": "os.system"}),
        (COUNTED, {"type_name": "pd.Series"}),
        (plain(COUNTED).index, {"labels": [["a list cannot be a key"]]}),
        (plain(COUNTED).index, {"names": ["two", "levels"]}),
        (DAY, {"text": "2023-02-29"}),
        (datetime.timedelta(1), {"microseconds": 10**30}),
        (Box(1, 2), {"names": ("width",)}),
        (Box(1, 2), {"names": ("width", "width")}),
        (int, {"names": ()}),
    ],
)
def test_a_reply_whose_parts_do_not_fit_is_malformed(value, change):
    assert sent(value) == plain(value)
    with pytest.raises(codec.Malformed):
        codec.decode(codec.encode(dataclasses.replace(plain(value), **change)))


def test_an_argument_does_not_become_a_students_class_that_has_other_fields():
    box = codec.decode_arguments(codec.encode(Box(1, 2)), {"Box": Point})
    assert (box.width, box.height) == (1, 2)


def test_a_reply_cannot_name_a_dtype_that_takes_much_memory():
    table = dataclasses.replace(plain(COUNTED), dtypes=["U999999999", "(99999,99999)f8"])
    assert_same(rebuild(table), COUNTED)
