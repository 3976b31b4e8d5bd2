"""What fits a chip whose RAM is so small that the caller's keys take much of it."""

from collections.abc import Iterable
from dataclasses import replace

from kemgen.errors import InputError
from kemgen.graph.model import Operation, Role, Scheme, TaskGraph
from kemgen.plan.workspace import Placer
from kemgen.schedule.steps import Schedule
from kemgen.targets.description import Target

# For the component's constants and the rest of the program. kemgen's own firmware fits in it.
RESERVED_BYTES = 640
# The stack of the profiling firmware, before the true depth is known.
_UNMEASURED_STACK_BYTES = 768


def call_bytes(operations: Iterable[Operation]) -> int:
    """The buffers of the largest call, random bytes included."""
    return max(sum(buffer.size_bytes for buffer in one.parameters) for one in operations)


def held_bytes(operations: Iterable[Operation]) -> int:
    """Every key and output at once, as an exchange with oneself needs them."""
    sizes = {
        (buffer.name, buffer.size_bytes)
        for one in operations
        for buffer in one.parameters
        if buffer.role is not Role.RANDOM
    }
    return sum(size for _, size in sizes)


def left_beside(target: Target, callers_bytes: int) -> int:
    """For the context and the stack."""
    return target.ram_bytes - RESERVED_BYTES - callers_bytes


def can_profile(target: Target, callers_bytes: int, workspace_bytes: int) -> bool:
    return workspace_bytes + _UNMEASURED_STACK_BYTES <= left_beside(target, callers_bytes)


def fitting_variants(scheme: Scheme, target: Target) -> Scheme:
    """Without those that cannot run on the chip, and without optional operations left with none."""
    operations = []
    for one in scheme.operations:
        callers = call_bytes([one])
        sizes = [_workspace_bytes(graph) for graph in one.variants]
        sized = zip(one.variants, sizes, strict=True)
        if kept := tuple(graph for graph, size in sized if can_profile(target, callers, size)):
            operations.append(replace(one, variants=kept))
        elif one.option is None:
            what = f"{scheme.name} {one.name}"
            raise too_large(what, target, callers, min(sizes) + _UNMEASURED_STACK_BYTES)
    return replace(scheme, operations=tuple(operations))


def too_large(what: str, target: Target, callers_bytes: int, own_bytes: int) -> InputError:
    return InputError(
        f"{what} does not fit the {target.ram_bytes:,} bytes of RAM of the {target.chip}: it needs "
        f"{callers_bytes:,} for the buffers of a call and {own_bytes:,} for its context and "
        f"stack, and {RESERVED_BYTES} are kept for the rest of the program."
    )


def _workspace_bytes(graph: TaskGraph) -> int:
    return Placer(graph).size_bytes(Schedule.serial(len(graph.tasks)).happens_before())
