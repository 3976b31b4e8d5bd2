"""Placing a graph's buffers in one workspace.

Two buffers may share bytes only if every use of one happens before every use of the other, by
program order and semaphores. Predicted times play no part. By the same rule a buffer may lie in an
output, if every use of the buffer happens before every use of those bytes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kemgen.graph.model import Buffer, Role, TaskGraph

ALIGNMENT = 4
WIPE_UNIT = 16  # the runtime wipes four words at a time

_Before = Sequence[int] | Mapping[int, int]  # for each task, the mask of those that are over
_Placed = tuple[int, int, int, int]  # start, stop, its users, and the tasks not over at its first


@dataclass(frozen=True)
class Loan:
    """A buffer starts at the first word boundary from `offset` on, in an output."""

    output: str
    offset: int


@dataclass(frozen=True)
class Layout:
    offsets: Mapping[str, int]  # by buffer
    size_bytes: int
    wiped: tuple[tuple[int, int], ...]  # [start, stop) of whatever ever holds a secret
    loans: Mapping[str, Loan] = field(default_factory=dict)  # by buffer, for those with no offset
    # The task that each random part is drawn just before. Any other is drawn before all tasks.
    draws: Mapping[str, int] = field(default_factory=dict)

    @property
    def wiped_bytes(self) -> int:
        return sum(stop - start for start, stop in self.wiped)


def round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


class Placer:
    """Places the buffers of one graph, for many schedules.

    For those on one core, `alone` draws random parts as late as can be, and `lend` uses outputs.
    """

    def __init__(self, graph: TaskGraph, *, alone: bool = False, lend: bool = False) -> None:
        users: dict[str, list[int]] = {b.name: [] for b in graph.buffers if b.in_workspace}
        # Bytes of an output are taken from their first use on, for good.
        self._outputs: dict[str, tuple[int, list[tuple[int, int, int]]]] = {
            b.name: (b.size_bytes, []) for b in graph.buffers if lend and b.lends
        }
        for index, task in enumerate(graph.tasks):
            for name in {part.buffer.name for part, _ in task.accesses} & users.keys():
                users[name].append(index)
            for part, _ in task.accesses:
                if part.buffer.name in self._outputs:
                    self._outputs[part.buffer.name][1].append((part.start, part.stop, index))
        buffers = (buffer for buffer in graph.buffers if buffer.in_workspace)
        self._buffers = sorted(buffers, key=lambda buffer: -buffer.size_bytes)
        self._sizes = [round_up(buffer.size_bytes, ALIGNMENT) for buffer in self._buffers]

        # Parts are drawn in order, so each is there by the first use of any later one.
        self._awaiting: dict[str, list[int]] = {}
        parts = graph.random_parts if alone else ()
        for number, buffer in enumerate(parts):
            self._awaiting[buffer.name] = [t for later in parts[number:] for t in users[later.name]]
        self._masks = [sum(1 << task for task in users[b.name]) for b in self._buffers]
        # Other random bytes are there before any task.
        self._users = [
            self._awaiting.get(b.name) if b.role is Role.RANDOM else users[b.name]
            for b in self._buffers
        ]

    def size_bytes(self, before: _Before) -> int:
        return self._extent(self._places(before))

    def layout(self, before: _Before) -> Layout:
        places = list(zip(self._buffers, self._places(before), strict=True))
        placed = [(b, at) for b, at in places if isinstance(at, int)]
        wiped: list[tuple[int, int]] = []
        for start, stop in sorted((at, at + b.size_bytes) for b, at in placed if b.secret):
            start, stop = start - start % WIPE_UNIT, round_up(stop, WIPE_UNIT)
            if wiped and start <= wiped[-1][1]:
                start, earlier_stop = wiped.pop()
                stop = max(stop, earlier_stop)
            wiped.append((start, stop))
        return Layout(
            {b.name: at for b, at in placed},
            self._extent([at for _, at in places]),
            tuple(wiped),
            loans={b.name: at for b, at in places if isinstance(at, Loan)},
            draws={name: _earliest(tasks, before) for name, tasks in self._awaiting.items()},
        )

    def _extent(self, places: list[int | Loan]) -> int:
        pairs = zip(places, self._sizes, strict=True)
        ends = (at + size for at, size in pairs if isinstance(at, int))
        return round_up(max(ends, default=0), WIPE_UNIT)

    def _places(self, before: _Before) -> list[int | Loan]:
        """Largest first, each at the lowest offset that is clear of those it may be live with."""
        placed: list[_Placed] = []  # by offset
        lent = {
            name: sorted((start, stop, -1, ~before[task]) for start, stop, task in accesses)
            for name, (_, accesses) in self._outputs.items()
        }
        places: list[int | Loan] = []
        for buffer, size, uses, users in zip(
            self._buffers, self._sizes, self._masks, self._users, strict=True
        ):
            over = 0 if users is None else -1  # the tasks that are over before its first use
            for task in users or ():
                over &= before[task]
            if users and buffer.part_of:
                uses |= 1 << _earliest(users, before)
            if lent and (loan := self._borrow(lent, buffer, uses, ~over)):
                places.append(loan)
                continue
            offset = _lowest_offset(placed, size, uses, ~over)
            places.append(offset)
            placed.append((offset, offset + size, uses, ~over))
            placed.sort()
        return places

    def _borrow(
        self, lent: Mapping[str, list[_Placed]], buffer: Buffer, uses: int, unfinished: int
    ) -> Loan | None:
        size = buffer.size_bytes + ALIGNMENT - 1
        for name, placed in lent.items() if buffer.role is Role.SCRATCH else ():
            offset = _lowest_offset(placed, size, uses, unfinished)
            if offset + size <= self._outputs[name][0]:
                placed.append((offset, offset + size, uses, unfinished))
                placed.sort()
                return Loan(name, offset)
        return None


def _earliest(tasks: list[int], before: _Before) -> int:
    """On one core."""
    return min(tasks, key=lambda task: before[task].bit_count())


def _lowest_offset(placed: list[_Placed], size: int, uses: int, unfinished: int) -> int:
    offset = 0
    for start, stop, other_uses, other_unfinished in placed:
        if other_uses & unfinished and uses & other_unfinished:
            if offset + size <= start:
                break
            if stop > offset:
                offset = stop
    return offset
