"""Pairs of submissions that share code which is rare in the class. A person must judge them.

Names, strings and comments are blanked out. Every run of 20 characters is then hashed, and the
smallest hash of each four in a row is kept as a fingerprint. This is called winnowing.

Short right answers all look alike, so a fingerprint counts only if few students have it. That also
keeps the time linear: each student is compared only with the few who share such a fingerprint.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Name, String, is_token_subtype

from grader.records.listing import source_lines
from grader.reports.pages import template

Hashes = NDArray[np.uint32]

_GRAM = 20  # characters of blanked code in a fingerprint: a line or two
_WINDOW = 4  # of this many neighbouring fingerprints, winnowing keeps at least one
_FEWEST_SHARED = 8  # fewer fingerprints than this match by chance
_MOST_HOLDERS = 50  # however large the class
_MOST_PAIRS = 50
_LONGEST_SOURCE = 100_000  # characters
_LONGEST_LINE = 400  # the lexer's time can grow with the square of a line
_CONTEXT = 2  # lines shown around a match

_COMMENT_OR_LONG_STRING = re.compile(r"(#[^\n]*)|\"\"\".*?\"\"\"|'''.*?'''", re.DOTALL)


class Pair(Struct, frozen=True):
    first: str
    second: str
    weight: float  # grows with the amount of shared code, and with its rarity
    overlap: float  # the share of the shorter submission, without the stub, that is shared and rare
    others: int  # how many other students have a typical piece of the shared code
    first_lines: frozenset[int]  # counted from 1
    second_lines: frozenset[int]


class _Fingerprints(NamedTuple):
    """A submission's fingerprints, each with the first and last line that it covers."""

    hashes: Hashes
    spans: NDArray[np.intp]

    def lines(self, wanted: Hashes) -> frozenset[int]:
        spans = self.spans[np.isin(self.hashes, wanted)].tolist()
        return frozenset(line for first, last in spans for line in range(first, last + 1))


def similarity_page(
    title: str,
    sources: Mapping[str, str],
    pairs: Sequence[Pair],
    names: Mapping[str, str],
    basis: str = "",
) -> str:
    """The pairs side by side, to be saved beside the `feedback` folder.

    `basis` identifies the work that was compared, so that the page can be marked as out of date.
    """
    return template("similarity.html").render(
        title=title,
        students=len(sources),
        most_holders=_most_holders(len(sources)),
        longest_source=_LONGEST_SOURCE,
        cut_short=[student for student, code in sources.items() if len(code) > _LONGEST_SOURCE],
        pairs=pairs,
        name=lambda student: names.get(student) or student,
        basis=basis,
        excerpt=lambda student, shared: _excerpt(sources[student], shared),
    )


def similar_pairs(stub: str, sources: Mapping[str, str]) -> list[Pair]:
    """Each student's closest match, the strongest first. `sources` is code by student id."""
    reader = _Reader(stub)
    ids = sorted(sources)
    held = [np.unique(reader.fingerprints(sources[student]).hashes) for student in ids]
    holders = _rare_holders(held)
    weights: dict[tuple[int, int], float] = {}
    for student, hashes in enumerate(held):
        if match := _closest(student, hashes, holders, len(ids)):
            other, weight = match
            weights[min(student, other), max(student, other)] = weight

    def pair(first: int, second: int) -> Pair:
        common = np.intersect1d(held[first], held[second]).tolist()
        shared = [fingerprint for fingerprint in common if fingerprint in holders]
        wanted = np.array(shared, np.uint32)
        return Pair(
            ids[first],
            ids[second],
            weights[first, second],
            len(shared) / min(len(held[first]), len(held[second])),
            int(np.median([len(holders[fingerprint]) for fingerprint in shared])) - 2,
            reader.fingerprints(sources[ids[first]]).lines(wanted),
            reader.fingerprints(sources[ids[second]]).lines(wanted),
        )

    return [pair(*both) for both in sorted(weights, key=lambda both: -weights[both])[:_MOST_PAIRS]]


def _most_holders(students: int) -> int:
    """Code is rare if at most this many students hold it."""
    return min(max(3, students // 5), _MOST_HOLDERS)


def _rare_holders(held: Sequence[Hashes]) -> dict[int, list[int]]:
    """Who holds each fingerprint that is shared, yet rare."""
    everything = np.concatenate([np.empty(0, np.uint32), *held])
    fingerprints, counts = np.unique(everything, return_counts=True)
    rare = set(fingerprints[(counts > 1) & (counts <= _most_holders(len(held)))].tolist())
    holders = defaultdict(list)
    for student, hashes in enumerate(held):
        for fingerprint in rare.intersection(hashes.tolist()):
            holders[fingerprint].append(student)
    return dict(holders)


def _closest(
    student: int, hashes: Hashes, holders: Mapping[int, list[int]], class_size: int
) -> tuple[int, float] | None:
    """The other student who shares the most weight with this one, and that weight."""
    shared = defaultdict(list)
    for group in filter(None, map(holders.get, hashes.tolist())):
        rarity = math.log(1 + class_size / len(group))
        for other in group:
            shared[other].append(rarity)
    matches = [
        (other, math.fsum(rarities))
        for other, rarities in shared.items()
        if other != student and len(rarities) >= _FEWEST_SHARED
    ]
    return max(matches, key=lambda match: match[1], default=None)


class _Reader:
    """Turns code into fingerprints, leaving out the stub's."""

    def __init__(self, stub: str) -> None:
        self._stub_lines = set(_code_lines(stub))
        # The stub's own fingerprints catch it where an editor has reformatted it.
        self._stub_hashes = _grams(b"".join(map(_blanked, _code_lines(stub))))

    def fingerprints(self, source: str) -> _Fingerprints:
        lines = [
            b"" if line in self._stub_lines else _blanked(line) for line in _code_lines(source)
        ]
        hashes, starts = _winnowed(_grams(b"".join(lines)))
        own = ~np.isin(hashes, self._stub_hashes)
        line_of = np.repeat(np.arange(1, len(lines) + 1), [len(line) for line in lines])
        return _Fingerprints(hashes[own], line_of[starts[own, None] + np.array([0, _GRAM - 1])])


@lru_cache(100_000)  # lexing is the slow step, and a class writes the same lines over and over
def _blanked(line: str) -> bytes:
    """`total = len("ab")  # two` becomes `N=len(SSS)`, so renaming and rewording change nothing."""
    kept = []
    for kind, text in PythonLexer().get_tokens(line):
        if is_token_subtype(kind, String):
            kept.append("S")
        elif kind in (Name, Name.Function, Name.Class):
            kept.append("N")
        elif not is_token_subtype(kind, Comment):
            kept.append(text.strip())
    return "".join(kept).encode(errors="replace")


def _winnowed(hashes: Hashes) -> tuple[Hashes, NDArray[np.intp]]:
    """The least hash of each window, and where it starts."""
    if len(hashes) < _WINDOW:
        return hashes, np.arange(len(hashes))
    windows = sliding_window_view(hashes, _WINDOW)
    starts = np.unique(np.arange(len(windows)) + windows.argmin(axis=1))
    return hashes[starts], starts


def _grams(text: bytes) -> Hashes:
    starts = range(len(text) - _GRAM + 1)
    return np.array([crc32(text[start : start + _GRAM]) for start in starts], np.uint32)


def _lines(source: str) -> list[str]:
    return [line[:_LONGEST_LINE] for line in source_lines(source[:_LONGEST_SOURCE])]


def _code_lines(source: str) -> list[str]:
    """The lines without docstrings, so that each can be lexed by itself."""
    code = _COMMENT_OR_LONG_STRING.sub(
        lambda found: found[1] or "\n" * found[0].count("\n"), "\n".join(_lines(source))
    )
    return [line.strip() for line in code.split("\n")]


def _excerpt(source: str, shared: frozenset[int]) -> Iterator[tuple[int, str]]:
    """The shared lines and those around them, with their numbers."""
    near = {line + step for line in shared for step in range(-_CONTEXT, _CONTEXT + 1)}
    return ((number, line) for number, line in enumerate(_lines(source), 1) if number in near)
