import random
import re

import pytest

from grader.reports.similarity import similar_pairs, similarity_page
from tests.reports.reading import PHONE, overflows, unfold, words
from tests.reports.synthetic_class import HOSTILE

STUB = '''import math

def show(table, width=12):
    """Given: prints a table.

    Don't change it.
    """
    for key, value in sorted(table.items(), key=lambda item: (-item[1], item[0])):
        print(str(key).ljust(width), round(100 * value / sum(table.values()), 2))
'''
TEXTBOOK = """
def variance(values):
    mean = sum(values) / len(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)
"""


def original(seed, lines=8):
    """A synthetic answer that no other seed gives."""
    rng = random.Random(seed)

    def expression():
        terms = ["total", "len(flips)", "flips[0]", "abs(total)", "max(flips)", "1", "2", "0.5"]
        return "".join(f"{rng.choice(terms)} {rng.choice('+-*/%')} " for _ in range(4)) + "total"

    return "\ndef estimate(flips):\n" + "".join(
        f"    total = {expression()}\n" for _ in range(lines)
    )


def honest_class(size):
    return {f"student-{n:02}": STUB + TEXTBOOK + original(n) for n in range(size)}


def disguised(source):
    renamed = source.replace("total", "acc").replace("flips", "data").replace(" * ", "*")
    return re.sub(r"(?m)^(    acc.*)$", r"\1  # my own work\n", renamed)


def page_of(title, sources):
    return similarity_page(title, sources, similar_pairs(STUB, sources), {"b": "Student Beta"})


def names(pairs):
    return [(pair.first, pair.second) for pair in pairs]


def test_a_disguised_copy_ranks_first():
    sources = honest_class(30)
    sources["copy"] = disguised(sources["student-07"])
    first, *rest = similar_pairs(STUB, sources)
    assert names([first]) == [("copy", "student-07")]
    assert first.overlap > 0.7 and first.others == 0
    assert all(pair.weight < first.weight / 4 for pair in rest)


def test_what_everyone_writes_is_no_lead():
    assert similar_pairs(STUB, {f"s{n}": STUB + TEXTBOOK for n in range(30)}) == []


def test_the_stub_is_no_lead_even_if_reformatted():
    for stub in STUB, STUB.replace(", ", ",").replace("table", "rows"):
        sources = {"a": stub, "b": stub}
        assert similar_pairs("", sources)
        assert similar_pairs(STUB, sources) == []


def test_rare_code_outweighs_as_much_commoner_code():
    sources = honest_class(50)
    sources |= {f"many-{n}": original("many") for n in range(9)}
    sources |= {f"two-{n}": original("two") for n in range(2)}
    pairs = similar_pairs(STUB, sources)
    assert names(pairs)[0] == ("two-0", "two-1")
    assert [pair.others for pair in pairs if pair.first.startswith("many")] == [7] * 8


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_copied_lines_are_the_ones_marked(newline):
    copied = original("copied").replace("\n", newline)
    (pair,) = similar_pairs(STUB, {"a": STUB.replace("\n", newline) + copied, "b": copied})
    assert set(range(3, 11)) <= pair.second_lines <= set(range(2, 11))
    assert pair.first_lines == {line + STUB.count("\n") for line in pair.second_lines}


def test_the_order_of_the_class_changes_nothing():
    sources = honest_class(20) | {"copy": original(3), "copy-2": original(3)}
    assert similar_pairs(STUB, sources) == similar_pairs(STUB, dict(reversed(sources.items())))


def test_code_is_only_read_whatever_it_holds(tmp_path):
    witness = tmp_path / "ran"
    odd = ["", "\0", '"""never closed', "def (((", "(" * 500_000, f"open({str(witness)!r}, 'w')"]
    text = words(page_of("Coin", {f"s{n}": code for n, code in enumerate(odd)}))
    assert "No two submissions" in text
    assert "Only the first 100,000 characters were read of: s4." in text
    assert not witness.exists()


def test_an_empty_class_has_no_pairs():
    assert similar_pairs(STUB, {}) == []


def test_pairs_stand_side_by_side_as_text(visit):
    code = original(1).replace("total\n", f"total  # {HOSTILE}\n")
    html = page_of(HOSTILE, {HOSTILE: code, "b": disguised(code)})
    page = visit(html)
    left, right = (side.bounding_box() for side in page.locator(".sides > div").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert "and Student Beta" in page.inner_text("summary")
    assert HOSTILE in page.locator(".shared").nth(2).inner_text()
    assert page.locator("script, img").count() == 0
    unfold(visit(html, PHONE))
    assert not overflows(page)
