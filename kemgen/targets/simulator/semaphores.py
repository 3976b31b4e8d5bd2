"""Counting semaphores and mutexes, at a target's sync costs. A handle is an object's address."""

from dataclasses import dataclass, field

from kemgen.errors import CheckError
from kemgen.targets.description import SyncCosts
from kemgen.targets.simulator.clock import NEVER, Clock, Task
from kemgen.targets.simulator.memory import Memory


@dataclass
class _Semaphore:
    count: int
    limit: int
    is_mutex: bool = False
    holder: Task | None = None
    waiters: list[tuple[Task, float]] = field(default_factory=list)  # each with its deadline


class Semaphores:
    def __init__(self, costs: SyncCosts, clock: Clock, memory: Memory, object_bytes: int) -> None:
        self._costs = costs
        self._clock = clock
        self._memory = memory
        self._object_bytes = object_bytes
        self._all: dict[int, _Semaphore] = {}
        self._in_critical: set[Task] = set()

    def create(self, caller: Task, buffer: int, count: int, limit: int) -> int:
        if not limit or count > limit:
            raise CheckError(f"a semaphore cannot start at {count} with a limit of {limit}")
        return self._add(caller, buffer, _Semaphore(count, limit))

    def create_mutex(self, caller: Task, buffer: int) -> int:
        return self._add(caller, buffer, _Semaphore(1, 1, is_mutex=True))

    def system_mutex(self) -> int:
        """Create a mutex that belongs to the SDK, and so lies outside the firmware's memory."""
        handle = len(self._all)
        self._all[handle] = _Semaphore(1, 1, is_mutex=True)
        return handle

    def holder(self, handle: int) -> Task | None:
        return self._find(handle).holder

    def take(self, caller: Task, handle: int) -> bool:
        return self.take_by(caller, handle, NEVER)

    def take_by(self, caller: Task, handle: int, deadline: float) -> bool:
        if caller in self._in_critical:
            raise CheckError("it may not wait in a critical section")
        semaphore = self._find(handle)
        if semaphore.count:
            semaphore.count -= 1
            semaphore.holder = caller
            caller.work_cycles = self._costs.take_cycles
            return True
        if deadline > self._clock.now:
            semaphore.waiters.append((caller, deadline))
            self._clock.block(caller, deadline)
        else:
            caller.work_cycles = self._costs.take_cycles
        return False  # a later give replaces this answer

    def give(self, caller: Task, handle: int) -> bool:
        semaphore = self._find(handle)
        if semaphore.is_mutex and semaphore.holder is not caller:
            raise CheckError("it does not hold that mutex")
        if waiters := self._waiters(semaphore):
            woken, deadline = max(waiters, key=lambda waiter: waiter[0].priority)
            waiters.remove((woken, deadline))
            woken.thread.answer(True)
            woken.ready_at = self._clock.now + self._costs.wake_latency_cycles
            semaphore.holder = woken
            caller.work_cycles = self._costs.waking_give_cycles
            return True
        caller.work_cycles = self._costs.give_cycles
        if semaphore.count == semaphore.limit:
            return False
        semaphore.count += 1
        semaphore.holder = None
        return True

    def delete(self, caller: Task, handle: int) -> None:
        if waiters := self._waiters(self._find(handle)):
            raise CheckError(f"the task {waiters[0][0].name!r} still waits on that semaphore")
        del self._all[handle]
        caller.work_cycles = self._costs.take_cycles

    def enter_critical(self, caller: Task, lock: int) -> int:
        """The code up to the next call runs in one piece, so no other core can come between."""
        if caller in self._in_critical:
            raise CheckError("it is in a critical section already")
        self._in_critical.add(caller)
        caller.work_cycles = self._costs.critical_section_cycles / 2
        return 0

    def exit_critical(self, caller: Task, lock: int) -> None:
        if caller not in self._in_critical:
            raise CheckError("it is in no critical section")
        self._in_critical.remove(caller)
        caller.work_cycles = self._costs.critical_section_cycles / 2

    def stop_waiting(self, task: Task) -> None:
        for semaphore in self._all.values():
            semaphore.waiters = [w for w in semaphore.waiters if w[0] is not task]

    def _add(self, caller: Task, buffer: int, semaphore: _Semaphore) -> int:
        self._memory.require_ram(buffer, self._object_bytes)
        if buffer in self._all:
            self.delete(caller, buffer)
        self._all[buffer] = semaphore
        caller.work_cycles = self._costs.take_cycles
        return buffer

    def _find(self, handle: int) -> _Semaphore:
        if handle not in self._all:
            raise CheckError(f"{handle:#010x} is not a semaphore")
        return self._all[handle]

    def _waiters(self, semaphore: _Semaphore) -> list[tuple[Task, float]]:
        """The tasks that wait for the semaphore and have not timed out."""
        semaphore.waiters = [w for w in semaphore.waiters if w[1] > self._clock.now]
        return semaphore.waiters
