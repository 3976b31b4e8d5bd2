"""Questions about many ranges of bytes, answered without comparing every pair of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Claim(NamedTuple):
    """Bytes [start, stop) are used by something whose turn must come in the order of `rank`."""

    rank: int
    start: int
    stop: int
    exclusive: bool  # no other claim may use these bytes at the same time


def rivals(claims: Sequence[Claim]) -> Iterator[tuple[int, int]]:
    """Yield the ranks (lower, higher) of claims that share a byte, one of them exclusively.

    Only enough pairs are yielded for all others to follow. If each yielded pair is ordered, and the
    order is transitive, then every such pair is ordered. The search sweeps up the addresses. A
    claim that begins is paired with the nearest exclusive claim on each side of its rank, and, if
    it is exclusive itself, with the claims that lie between those two.
    """
    exclusive: list[int] = []  # the sorted ranks of the claims on the byte at hand
    shared: list[int] = []
    events = [(claim.stop, False, claim) for claim in claims]
    events += [(claim.start, True, claim) for claim in claims]
    for _, begins, claim in sorted(events):
        rank, alike = claim.rank, exclusive if claim.exclusive else shared
        if not begins:
            del alike[bisect_left(alike, rank)]
            continue
        place = bisect_left(exclusive, rank)
        lower, higher = exclusive[max(place - 1, 0) : place], exclusive[place : place + 1]
        others = lower + higher
        if claim.exclusive:
            first = bisect_right(shared, lower[0]) if lower else 0
            others += shared[first : bisect_left(shared, higher[0]) if higher else None]
        yield from ((min(rank, other), max(rank, other)) for other in others if other != rank)
        alike.insert(bisect_left(alike, rank), rank)


class Coverage:
    """The bytes that lie in any of some ranges [start, stop)."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        self._starts: list[int] = []
        self._stops: list[int] = []
        for start, stop in sorted(ranges):
            if self._stops and start <= self._stops[-1]:
                self._stops[-1] = max(self._stops[-1], stop)
            else:
                self._starts.append(start)
                self._stops.append(stop)

    def covers(self, start: int, stop: int) -> bool:
        place = bisect_right(self._starts, start)
        return place > 0 and stop <= self._stops[place - 1]
