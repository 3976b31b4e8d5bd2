"""The operating systems that the runtime has a port for. Each port is in templates/ports/NAME."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rtos:
    name: str
    # The module of kemgen.targets.simulator that answers the port's calls, if it makes any there.
    simulator: str = ""
    has_tasks: bool = False  # any number of tasks may share a context
    only_cores: int = 0  # the number of cores that its port always has, if that is fixed

    @property
    def macro(self) -> str:
        """A build that defines this uses the port."""
        return f"KEMGEN_PORT_{self.name.upper()}"


FREERTOS = Rtos("freertos", simulator="freertos", has_tasks=True)
PICO = Rtos("pico", simulator="pico", only_cores=2)
NONE = Rtos("none", only_cores=1)
POSIX = Rtos("posix", has_tasks=True)

RTOSES = {rtos.name: rtos for rtos in (FREERTOS, PICO, NONE, POSIX)}
