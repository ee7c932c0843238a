"""Markdown, LaTeX and source code as HTML that runs nothing, fetches nothing and links nowhere."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from grader.records.listing import source_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_LONGEST_FORMULA = 5_000
_LONGEST_HIGHLIGHTED, _LONGEST_LINE = 100_000, 1_000  # a lexer can be quadratic in a line's length
_DEFINES_MACRO = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator)")
_LAYOUT_ATTRIBUTE = re.compile(
    r"display(style)?|accent(under)?|stretchy|fence|form|largeop|movablelimits|linethickness"
    r"|mathvariant|m(in|ax)size|[lr]space|(column|row)(align|span|spacing|lines)|width|scriptlevel"
)


@lru_cache(256)  # a prompt is the same on every student's page
def markdown(text: str, inline: bool = False) -> Markup:
    """Markdown with $LaTeX$. HTML, links and images in it are shown as they were typed."""
    return Markup(_parser().renderInline(text) if inline else _parser().render(text))


@lru_cache(256)
def highlight(source: str) -> tuple[Markup, ...]:
    """Each line of Python source, coloured."""
    import pygments
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    lines = source_lines(source)
    if len(source) > _LONGEST_HIGHLIGHTED or max(map(len, lines)) > _LONGEST_LINE:
        return tuple(map(escape, lines))
    html = pygments.highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return tuple(map(Markup, html.split("\n")[: len(lines)]))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("js-default", {"breaks": True})
    parser.disable(["link", "image", "autolink", "reference"])
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # "$5 or $6" is money
        double_inline=True,
        renderer=lambda latex, options: _mathml(latex, is_block=options["display_mode"]),
    )
    return parser.use(amsmath_plugin, renderer=lambda latex: _mathml(latex, is_block=True))


def _mathml(latex: str, *, is_block: bool) -> str:
    from xml.etree import ElementTree

    from latex2mathml.converter import convert_to_element

    as_typed = Markup("<code>{}</code>").format(latex)
    # A few macros that each use the last one twice would take years to expand.
    if len(latex) > _LONGEST_FORMULA or _DEFINES_MACRO.search(latex):
        return str(as_typed)
    try:
        formula = convert_to_element(latex, display="block" if is_block else "inline")
        for node in formula.iter():  # \href and \style write attributes of their own
            node.attrib = {k: v for k, v in node.attrib.items() if _LAYOUT_ATTRIBUTE.fullmatch(k)}
        # The converter writes symbols as character references, which must not be escaped again.
        return ElementTree.tostring(formula, "unicode").replace("&amp;#x", "&#x")
    except Exception:  # its errors for broken LaTeX share no base class
        return str(as_typed)
