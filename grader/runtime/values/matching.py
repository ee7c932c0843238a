"""Pairing up the items of two collections, where being alike is only approximate."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .objects import leaves

Alike = Callable[[Any, Any], bool]


def match(expected: Sequence[Any], returned: Sequence[Any], alike: Alike) -> dict[int, int]:
    """A partner in `returned` for each index of `expected`, if there is any way to find them all.

    If not, the search stops at the first that has none, in the order of `sorted_indexes`.
    Sorting puts partners nearly opposite each other, so the search starts there.
    """
    free = sorted_indexes(returned)
    owners: dict[int, int] = {}  # the pairs, by the index in `returned`
    start = 0
    for index in sorted_indexes(expected):
        near = _outwards(start, len(free))
        spot = next((i for i in near if alike(expected[index], returned[free[i]])), None)
        if spot is not None:
            owners[free.pop(spot)], start = index, spot
        elif not _make_room(index, expected, returned, alike, owners, free):
            break
    return {index: place for place, index in owners.items()}


def _make_room(
    index: int,
    expected: Sequence[Any],
    returned: Sequence[Any],
    alike: Alike,
    owners: dict[int, int],
    free: list[int],
) -> bool:
    """Move earlier items to other partners so that this one gets one: an augmenting path."""
    unvisited = dict.fromkeys([*free, *owners])
    queue: list[tuple[int, list[tuple[int, int]]]] = [(index, [])]  # an item, and the moves so far
    tried: list[Any] = []
    for item, moves in queue:
        if expected[item] in tried:
            continue
        tried.append(expected[item])
        for place in [place for place in unvisited if alike(expected[item], returned[place])]:
            del unvisited[place]
            path = [*moves, (place, item)]
            if place not in owners:
                owners.update(path)
                free.remove(place)
                return True
            queue.append((owners[place], path))
    return False


def _outwards(start: int, count: int) -> Iterator[int]:
    for step in range(count + 1):
        yield from (i for i in (start + step, start - step - 1) if 0 <= i < count)


def sorted_indexes(items: Sequence[Any]) -> list[int]:
    """An order for any plain values, in which those that are alike stand close together."""

    def key(index: int) -> tuple[list[Any], list[Any]]:
        ranks = [_rank(leaf) for leaf in leaves(items[index])]
        return sorted(ranks), ranks  # the first is the same for dicts filled in another order

    return sorted(range(len(items)), key=key)


def _rank(leaf: Any) -> tuple[int, Any]:
    if type(leaf) in (float, int, bool) and abs(leaf) < 1e300:
        return 0, round(leaf, 6)  # so that noise in one part does not outweigh the later parts
    if type(leaf) is str:
        return 1, leaf
    try:
        return 2, hash(leaf) if leaf == leaf else 0
    except TypeError:
        return 2, 0
