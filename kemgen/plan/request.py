"""What a user asks of the planner."""

from dataclasses import dataclass
from typing import Literal

from kemgen.schedule.strategies import DEFAULT_STRATEGY

Accelerators = Literal["off", "auto", "force"]


@dataclass(frozen=True)
class Request:
    cores: int
    strategy: str = DEFAULT_STRATEGY
    gamma_cycles: int = 0
    statistic: str = "median"
    ram_bytes: int | None = None
    flash_bytes: int | None = None  # only tuning can meet this
    time_limit_seconds: float | None = None  # for each operation
    options: tuple[str, ...] = ()  # the optional operations to include
    accelerators: Accelerators = "auto"
