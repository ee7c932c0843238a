"""Finding a written answer, which a person will mark, in a student's source.

Nothing here parses or runs Python, so `"$\\xi$"` arrives whole although it is a syntax error.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .cells import Cell

MAX_ANSWER = 30_000  # a spreadsheet's cell holds 32,767 characters
MAX_LINE = 300  # only so much of a line is matched, which keeps every pattern quick
ENDINGS = 5  # the handout's next lines, any of which ends an answer; the student may edit some
MAX_DEFINITIONS = 5  # if a cell defines one name more often, only the last so many are read

BLANK = "The answer is not filled in yet."

_STRING = re.compile(
    r"""[rRuU]?(\"\"\"|'''|"|')((?:\\.|(?!\1)[^\\])*)\1[ \t]*(?:\#[^\n]*)?$""", re.S | re.M
)
_ESCAPES = {"\\": "\\", "n": "\n", "'": "'", '"': '"', "\n": ""}


class Place(NamedTuple):
    """Where the handout leaves room for an answer.

    It is found by the text around it, because editors and exports lose a cell's metadata.
    """

    template: str = ""  # what the handout has there
    heading: str = ""  # the words of the line above; "" if the answer has a name in the code
    occurrence: int = 0  # how many lines before it have the same words
    until: tuple[str, ...] = ()  # the words of the lines below
    ends_in_prose: bool = False  # if so, no line of code ends it, whatever its words


class TypedAnswer(NamedTuple):
    text: str
    is_code: bool = False
    cells: tuple[int | None, ...] = ()


class _Line(NamedTuple):
    text: str  # a script's comment without its "# "
    is_prose: bool
    cell: int | None


def place_between(before: str, template: str, after: str, *, ends_in_prose: bool = False) -> Place:
    """The place of `template` in a handout that reads `before`, `template`, `after`."""
    *earlier, heading = filter(None, map(words, before.split("\n")))
    below = itertools.islice(filter(words, after.split("\n")), ENDINGS)
    forms = (words,) if ends_in_prose else (words, _opening)
    until = {form(line) for line in below for form in forms} - {""}
    occurrence = sum(line.startswith(heading) for line in earlier)
    return Place(template, heading, occurrence, tuple(sorted(until)), ends_in_prose)


def words(line: str) -> str:
    """The line without its formatting: `# **Answer to Q1:**` gives `answer to q1 `."""
    if line.startswith("# %%"):
        return ""
    return "".join(
        f"{word} " for word in re.findall(r"[^\W_]+(?:_+[^\W_]+)*", line[:MAX_LINE].lower())
    )


def read(
    name: str, place: Place, cells: Sequence[Cell], prose: Sequence[Cell]
) -> TypedAnswer | None:
    """The answer in its proper place, or None if the student has left that place unchanged."""
    if not place.heading:
        return _named(name, place, cells)
    lines = list(_lines(cells, prose))
    answer = [lines[index] for index in _span(place, lines)]
    while answer and answer[-1].text.strip() in ("", "---"):  # --- belongs to the next question
        answer.pop()
    if not _is_changed((line.text for line in answer), place.template):
        return None
    return TypedAnswer(_markdown(answer), cells=tuple(dict.fromkeys(line.cell for line in answer)))


def has_place(place: Place, cells: Sequence[Cell], prose: Sequence[Cell]) -> bool:
    return bool(_span(place, list(_lines(cells, prose))))


def elsewhere(
    name: str, places: Iterable[Place], handout: str, cells: Sequence[Cell], prose: Sequence[Cell]
) -> str:
    """Whatever else may be meant as this answer: new prose, and new lines that name it."""
    lines = list(_lines(cells, prose))
    taken = {index for place in places if place.heading for index in _span(place, lines)}
    known = {"", *map(words, handout.split("\n"))}
    return _markdown(
        line
        for index, line in enumerate(lines)
        if index not in taken and words(line.text) not in known
        if line.is_prose or line.text.startswith("#") or _is_other_use(name, line.text)
    )


def _is_other_use(name: str, line: str) -> bool:
    """Whether the line has the name, other than in `grader.check("why")` or `why = None`."""
    found = words(line).split()
    return name.lower() in found and not {name.lower(), "none", "grader", "check"} >= set(found)


def _lines(cells: Sequence[Cell], prose: Sequence[Cell]) -> Iterator[_Line]:
    marked = [*((cell, False) for cell in cells), *((cell, True) for cell in prose)]
    for (number, source, _), is_prose in sorted(marked, key=lambda pair: pair[0].number or 0):
        for text in (*source.split("\n"), ""):
            if number is not None or not text.startswith("#"):
                yield _Line(text, is_prose, number)
            elif not text.startswith("# %%"):
                yield _Line(text[1:].removeprefix(" "), True, number)


def _span(place: Place, lines: list[_Line]) -> range:
    """The indexes of the lines that are in this place. Empty if its heading is gone."""
    headings = (i for i, line in enumerate(lines) if words(line.text).startswith(place.heading))
    if (start := next(itertools.islice(headings, place.occurrence, None), None)) is None:
        return range(0)
    ends = (i for i in range(start + 1, len(lines)) if _ends(place, lines[i]))
    is_bare = words(lines[start].text) == place.heading  # else the answer starts on that line
    return range(start + is_bare, next(ends, len(lines)))


def _ends(place: Place, line: _Line) -> bool:
    if line.is_prose:
        return words(line.text) in place.until
    return not place.ends_in_prose and _opening(line.text) in place.until


def _opening(line: str) -> str:
    """The words that stay when `total = ...` is filled in."""
    return words(line.partition("=")[0])


def _is_changed(lines: Iterable[str], template: str) -> bool:
    """Deleting some of the template's lines may be a way to choose. Deleting all is no answer."""
    typed, given = (
        [bare for line in text if (bare := line.strip("# \t")) and bare != "---"]
        for text in (lines, template.split("\n"))
    )
    return typed not in ([], given)


def _markdown(lines: Iterable[_Line]) -> str:
    blocks = []
    for is_prose, group in itertools.groupby(lines, lambda line: line.is_prose):
        if text := "\n".join(line.text for line in group).strip("\n"):
            blocks.append(text if is_prose else f"```python\n{text}\n```")
    return "\n\n".join(blocks).strip()


def _named(name: str, place: Place, cells: Sequence[Cell]) -> TypedAnswer | None:
    """The last definition that is filled in: a plain string's text, or else the whole cell."""
    for cell, found in reversed(list(definitions(name, cells))):
        rest = cell.source[found.end() : found.end() + 2 * MAX_ANSWER]
        if found["assigned"] and (string := _STRING.match(rest)):
            as_typed = found[0] + rest[: string.end(2)] + string[1]
            if string[2].strip(". \t\n") and as_typed not in place.template:
                return TypedAnswer(_unescaped(string).strip())
        elif not re.match(r"(\.\.\.|None)[ \t]*(#.*)?$", rest, re.M) and _is_changed(
            cell.source.split("\n"), place.template
        ):
            return TypedAnswer(cell.source.strip(), True, (cell.number,))
    return None


def _unescaped(string: re.Match[str]) -> str:
    r"""The string's value. If a backslash may start LaTeX, as in `\nu`, all is left as typed."""
    text = string[2]
    escapes = set(re.findall(r"\\(.)", text, re.S))
    is_latex = "\\" not in escapes and re.search(r"\\n[a-z]", text)
    if string[0][0] in "rR" or is_latex or escapes - _ESCAPES.keys():
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES[escape[1]], text, flags=re.S)


def definitions(name: str, cells: Iterable[Cell]) -> Iterator[tuple[Cell, re.Match[str]]]:
    """Each line that seems to define the name, with its cell. In a script, `# %%` starts one."""
    others = r"(?:\w{1,40}, *\(?){0,9}"  # as in `figure, axes = ...`
    pattern = re.compile(
        rf"^(?:(?P<assigned>{name}[ \t]*(?::[^=\n]*)?=(?!=)[ \t]*)"
        rf"|(?:def|class) +{name}\b|{others}{name}\b[\w, ()]{{0,80}}\+?=(?!=))",
        re.M,
    )
    for number, source, _ in cells:
        for section in re.split(r"^# %%.*", source, flags=re.M) if name in source else ():
            if found := list(pattern.finditer(section))[-MAX_DEFINITIONS:]:
                yield from ((Cell(number, section), each) for each in found)
