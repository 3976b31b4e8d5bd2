"""The Pico SDK calls that kemgen's firmware makes, served at the target's sync costs.

Launching core 1 is assumed to cost as a give that wakes it, and resetting it as a take.
"""

from kemgen.errors import CheckError
from kemgen.targets.description import Target
from kemgen.targets.simulator.clock import Clock, Service, Task
from kemgen.targets.simulator.memory import Memory
from kemgen.targets.simulator.processor import Processor
from kemgen.targets.simulator.semaphores import Semaphores

_SEMAPHORE_BYTES = 8  # as in firmware_host/sim/include/pico


class SimulatedSystem:
    def __init__(self, target: Target, clock: Clock, processor: Processor, memory: Memory) -> None:
        self._costs = target.sync
        self._clock = clock
        self._processor = processor
        self._memory = memory
        self._semaphores = Semaphores(target.sync, clock, memory, _SEMAPHORE_BYTES)
        self._core1: Task | None = None
        self.services: dict[str, Service] = {
            "sem_init": self._semaphores.create,
            "sem_acquire_blocking": self._semaphores.take,
            "sem_release": self._semaphores.give,
            "mutex_init": self._semaphores.create_mutex,
            "mutex_enter_blocking": self._semaphores.take,
            "mutex_try_enter": self._try_enter,
            "mutex_exit": self._semaphores.give,
            "spin_lock_blocking": self._semaphores.enter_critical,
            "spin_unlock": self._semaphores.exit_critical,
            "flash_safe_execute_core_init": lambda caller: True,
            "multicore_lockout_victim_deinit": lambda caller: None,
            "multicore_launch_core1_with_stack": self._launch,
            "multicore_reset_core1": self._reset,
        }

    def task_returned(self, task: Task) -> None:
        """Core 1 goes back to the boot ROM."""
        self._core1 = None

    def _try_enter(self, caller: Task, mutex: int, holder_address: int) -> bool:
        if holder := self._semaphores.holder(mutex):
            self._memory.write(holder_address, holder.core.to_bytes(4, "little"))
        return self._semaphores.take_by(caller, mutex, self._clock.now)

    def _launch(self, caller: Task, entry: int, stack: int, stack_bytes: int) -> None:
        if self._core1:
            raise CheckError("core 1 is already running")
        self._memory.require_ram(stack, stack_bytes)
        thread = self._processor.start(entry, [], range(stack, stack + stack_bytes), core=1)
        ready_at = self._clock.now + self._costs.wake_latency_cycles
        self._core1 = Task("core 1", thread, core=1, priority=0, ready_at=ready_at)
        self._clock.tasks.append(self._core1)
        caller.work_cycles = self._costs.waking_give_cycles

    def _reset(self, caller: Task) -> None:
        if caller is self._core1:
            raise CheckError("only core 0 can reset core 1")
        if self._core1:
            self._semaphores.stop_waiting(self._core1)
            self._clock.remove(self._core1)
            self._core1 = None
        caller.work_cycles = self._costs.take_cycles
