"""Which tasks of a schedule are ordered by program order and semaphores, however cores stall.

A set of tasks is a mask: an integer in which bit n stands for task n.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Precedence:
    tasks: int
    # Pairs (earlier, later) from which all the order follows. Every pair that ends at a task comes
    # before every pair that starts at it.
    links: Sequence[tuple[int, int]]

    @cached_property
    def before(self) -> list[int]:
        """For each task, the mask of the tasks that have ended when it starts."""
        masks = [0] * self.tasks
        for earlier, later in self.links:
            masks[later] |= masks[earlier] | 1 << earlier
        return masks

    @cached_property
    def after(self) -> list[int]:
        """For each task, the mask of the tasks that cannot start until it has ended."""
        masks = [0] * self.tasks
        for earlier, later in reversed(self.links):
            masks[earlier] |= masks[later] | 1 << later
        return masks
