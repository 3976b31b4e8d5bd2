"""A range of memory that records during which tasks each of its bytes is occupied.

Memory is cut into segments at the ends of the buffers placed so far, and each segment has a mask of
the tasks during which it is occupied. Segments are grouped into blocks that know when all of their
bytes are occupied. A search for room passes over such a block in one step, which keeps it quick
when thousands of buffers are live together.
"""

import sys
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import reduce
from operator import and_

_MOST_SEGMENTS = 48  # in a block


@dataclass(slots=True)
class _Block:
    stops: list[int]  # where each segment ends, which is where the next begins
    masks: list[int]
    full: int = 0  # tasks during which every segment is occupied; leaving some out is harmless


class Occupancy:
    def __init__(self) -> None:
        # The last segment is endless, and always free.
        self._blocks = [_Block([sys.maxsize], [0])]
        self._starts = [0]  # of each block

    def lowest_free(self, size_bytes: int, tasks: int) -> int:
        """Find the lowest offset at which so many bytes are free during all of `tasks`."""
        offset = 0
        for block in self._blocks:
            if block.full & tasks:
                offset = block.stops[-1]
                continue
            for stop, mask in zip(block.stops, block.masks, strict=True):
                if mask & tasks:
                    offset = stop
                elif stop - offset >= size_bytes:
                    return offset
        raise AssertionError("the last segment is endless")

    def occupy(self, start: int, stop: int, tasks: int) -> None:
        """Record that bytes [start, stop) are occupied during `tasks`."""
        while start < stop:
            number = bisect_right(self._starts, start) - 1
            block = self._blocks[number]
            end = min(stop, block.stops[-1])
            first = _cut(block, start) if start > self._starts[number] else 0
            for segment in range(first, _cut(block, end)):
                block.masks[segment] |= tasks
            if len(block.stops) > _MOST_SEGMENTS:
                self._halve(number)
            elif block is not self._blocks[-1]:
                block.full = reduce(and_, block.masks)
            start = end

    def _halve(self, number: int) -> None:
        block, half = self._blocks[number], _MOST_SEGMENTS // 2
        self._blocks[number : number + 1] = (
            _Block(block.stops[part], block.masks[part], reduce(and_, block.masks[part]))
            for part in (slice(half), slice(half, None))
        )
        self._starts.insert(number + 1, block.stops[half - 1])


def _cut(block: _Block, offset: int) -> int:
    """Make a segment end at `offset`, and return the number of the segment after it."""
    segment = bisect_left(block.stops, offset)
    if block.stops[segment] != offset:
        block.stops.insert(segment, offset)
        block.masks.insert(segment, block.masks[segment])
    return segment + 1
