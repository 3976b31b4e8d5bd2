"""What a task may load and store while it runs, and how an access beyond that is put into words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from kemgen.emit.footprints import Footprint, Span
from kemgen.targets.simulator.guard import Guard, Right, Trespass

_NEAR_BYTES = 64  # an access this close to a slice is described as an overrun of that slice


@dataclass(frozen=True)
class RunningTask:
    task: Footprint
    pointers: Sequence[int]  # one for each of its slices
    frames: range  # its own part of the stack

    @classmethod
    def marked(
        cls, task: Footprint, frames: range, read: Callable[[int, int], bytes], pointer_bytes: int
    ) -> "RunningTask":
        """Read the task's pointers from the list that its mark left just above its frames."""
        count = sum(isinstance(argument, Span) for argument in task.arguments)
        places = range(frames.stop, frames.stop + count * pointer_bytes, pointer_bytes)
        pointers = [int.from_bytes(read(place, pointer_bytes), "little") for place in places]
        return cls(task, pointers, frames)

    @property
    def slices(self) -> list[tuple[int, Span, range]]:
        """Each slice, with its position among the parameters (from 1) and its addresses."""
        spans = ((n, a) for n, a in enumerate(self.task.arguments, 1) if isinstance(a, Span))
        return [
            (number, span, range(pointer, pointer + span.size_bytes))
            for (number, span), pointer in zip(spans, self.pointers, strict=True)
        ]

    @property
    def title(self) -> str:
        return f"the task {self.task.name!r} ({self.task.kernel})"

    def guard(self, ram: range, not_static: Iterable[range], constants: range = range(0)) -> Guard:
        """Return the guard that allows just what this task may load and store.

        `not_static` is the RAM, such as stacks and the workspace, in which no kernel may keep
        state.
        """
        guard = Guard(ram)
        if self.task.keeps_state:
            guard.allow(ram, Right.LOAD | Right.STORE)
            for addresses in not_static:
                guard.allow(addresses, Right.NONE)
        else:
            guard.allow(constants, Right.LOAD)
        guard.allow(self.frames, Right.LOAD | Right.STORE)
        read = [addresses for _, span, addresses in self.slices if span.verb != "writes"]
        written = [addresses for _, span, addresses in self.slices if span.verb != "reads"]
        for addresses in read:
            guard.allow(addresses, Right.LOAD)
        for addresses in written:
            guard.allow(addresses, Right.STORE)
            for other in read:  # it is updated, or the kernel works in place
                both = range(max(addresses.start, other.start), min(addresses.stop, other.stop))
                guard.allow(both, Right.LOAD | Right.STORE)
        return guard

    def fault(
        self,
        trespass: Trespass,
        instruction: str,
        data: Callable[[int], str],
        not_static: Iterable[range],
    ) -> str:
        """Describe a forbidden access. `data` turns an address in RAM into words."""
        (addresses, stores), size = trespass.access, len(trespass.access.addresses)
        what = f"{'stores' if stores else 'loads'} {_bytes(size)} at {data(addresses.start)}"
        why = self._why(trespass.refused, stores, not_static)
        return f"{self.title} {what}, by the instruction at {instruction}: {why}"

    def _why(self, address: int, stores: bool, not_static: Iterable[range]) -> str:
        def distance(addresses: range) -> int:
            return max(addresses.start - address, address - addresses.stop + 1, 0)

        if not any(address in addresses for addresses in not_static):
            return (
                "that is static data that can change, so declare it const, or give the kernel a "
                "resource"
            )
        near = [one for one in self.slices if distance(one[2]) <= _NEAR_BYTES]
        if not near:
            return "that is in none of its slices, and not in its own stack frames"
        number, span, addresses = min(near, key=lambda one: distance(one[2]))
        argument = f"argument {number}, of which it {span.verb} {_bytes(span.size_bytes)}"
        if address not in addresses:
            side = "before the start" if address < addresses.start else "past the end"
            return f"it reaches {_bytes(distance(addresses))} {side} of {argument}"
        place = f"byte {address - addresses.start} of {argument}"
        if stores:
            return f"that is {place}; declare updates() if it may change them"
        return f"it has not yet written {place}; declare updates() if it needs the old value"


def _bytes(count: int) -> str:
    return f"{count:,} byte{'s' * (count != 1)}"
