import html
import re

import pytest

from grader.reports.markup import highlight, markdown
from tests.reports.reading import words
from tests.reports.synthetic_class import HOSTILE


def test_markdown_and_latex_are_rendered():
    page = markdown("**So** $\\frac{a}{\\theta}$\n\n\\begin{align}x &= 1\\end{align}")
    assert "<strong>So</strong>" in page and "<mfrac>" in page and "<mtable" in page
    assert "θ" in words(page)


@pytest.mark.parametrize(
    "text",
    [
        HOSTILE,
        f"$\\text{{{HOSTILE}}}$",
        "[go](javascript:alert(1)) <https://example.org> ![](https://example.org/a.png)",
        "$\\href{javascript:alert(1)}{x} \\style{position:fixed}{y} \\class{card}{z}$",
        "<svg onload=alert(1)><script>alert(1)</script></svg>",
    ],
)
def test_nothing_in_an_answer_runs_links_or_loads(text):
    tags = " ".join(re.findall(r"<[^>]*>", markdown(text)))
    assert not re.search(r"<(a|img|svg|script)\b|href|src|style=|card| on", tags)


@pytest.mark.parametrize(
    "latex",
    ["\\frac{", "\\left( a < b", "\\def\\a{x}\\a", "{" * 2000 + "}" * 2000, "x+" * 2500 + "x"],
    ids=len,
)
def test_latex_that_cannot_be_set_is_shown_as_typed(latex):
    assert words(markdown(f"${latex}$")) == latex


def test_prices_and_comparisons_keep_their_meaning():
    assert words(markdown("It costs $5 or $6.")) == "It costs $5 or $6."
    assert words(markdown("$\\text{a<b}$")) == "a<b"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", [f"# {HOSTILE}", "x" * 2000 + HOSTILE])
def test_highlighting_keeps_every_line_in_its_place(newline, last):
    lines = ["", 'x = """a', "\fb", '"""', last]
    shown = highlight(newline.join(lines) + newline)
    assert [html.unescape(re.sub("<[^>]*>", "", line)) for line in shown] == lines
