"""Pairing up the items of two lists, where items need only be close and not equal.

Sorting both is not enough, since an item may be close to several others. This is bipartite
matching: each item takes a free partner, or else makes earlier items move to other partners.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .objects import leaves

Alike = Callable[[Any, Any], bool]


def match(expected: Sequence[Any], returned: Sequence[Any], alike: Alike) -> dict[int, int]:
    """For each index of `expected`, the index of its partner in `returned`.

    If not all can have one, the search stops at the first that cannot, in `sorted_indexes` order.
    """
    free = sorted_indexes(returned)
    owners: dict[int, int] = {}  # the pairs so far, by the index in `returned`

    def make_room(index: int) -> bool:
        """Look for an augmenting path: a chain of moves that ends at a free item."""
        unvisited = dict.fromkeys([*free, *owners])
        queue: list[tuple[int, dict[int, int]]] = [(index, {})]  # an item, and the moves so far
        tried: list[Any] = []
        for item, moves in queue:
            if expected[item] in tried:
                continue
            tried.append(expected[item])
            for place in [place for place in unvisited if alike(expected[item], returned[place])]:
                del unvisited[place]
                if place not in owners:
                    owners.update(moves | {place: item})
                    free.remove(place)
                    return True
                queue.append((owners[place], moves | {place: item}))
        return False

    start = 0  # both sides are sorted, so the next partner is usually beside the last one
    for index in sorted_indexes(expected):
        nearby = _outwards(start, len(free))
        found = next((i for i in nearby if alike(expected[index], returned[free[i]])), None)
        if found is not None:
            owners[free.pop(found)], start = index, found
        elif not make_room(index):
            break
    return {index: place for place, index in owners.items()}


def _outwards(start: int, count: int) -> Iterator[int]:
    """The indexes below `count`, the nearest to `start` first."""
    for step in range(count + 1):
        yield from (i for i in (start + step, start - step - 1) if 0 <= i < count)


def sorted_indexes(items: Sequence[Any]) -> list[int]:
    """The indexes of any plain values, ordered so that similar values come close together."""

    def key(index: int) -> tuple[list[Any], list[Any]]:
        ranks = [_rank(leaf) for leaf in leaves(items[index])]
        return sorted(
            ranks
        ), ranks  # sorted first, so that the order of a dict's keys matters little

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
