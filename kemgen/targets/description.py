"""What kemgen knows about a chip. The figures, and their sources, are in chips/*.toml."""

import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from typing import Literal

from kemgen.errors import unknown

_CHIPS = Path(__file__).with_name("chips")


@dataclass(frozen=True)
class Timing:
    """What a simulated core pays beyond one cycle an instruction."""

    load_use_cycles: int = 0
    taken_branch_cycles: int = 0
    jump_cycles: int = 0  # on Xtensa, a jump costs as a taken branch
    divide_cycles: int = 0
    straddled_target_cycles: int = 0
    multiply_use_cycles: int = 0
    literal_load_cycles: int = 0
    window_exception_cycles: int = 0
    contention_percent: int = 0  # how much longer work takes while another core is busy too


@dataclass(frozen=True)
class SyncCosts:
    """What the simulated RTOS charges for a semaphore."""

    give_cycles: int = 0  # nobody is waiting
    take_cycles: int = 0  # it succeeds at once
    waking_give_cycles: int = 0  # paid by the giver
    wake_latency_cycles: int = 0  # from the start of that give until the woken task runs
    critical_section_cycles: int = 0  # to enter one and to leave it


@dataclass(frozen=True)
class SystemRam:
    """The RAM that the chip and its operating system need beside the tasks, in bytes."""

    interrupt_bytes: int = 0  # what an interrupt saves on the stack that it finds
    worker_stack_bytes: int = 0  # the coprocessors' save area, and the scheduler's frames
    static_bytes: int = 0  # the port's own variables
    macro: str = ""  # every build for this chip defines it


@dataclass(frozen=True)
class Port:
    device: str
    flash: bool = True  # if not, the right firmware must be there already


@dataclass(frozen=True)
class Target:
    name: str
    chip: str
    isa: Literal["xtensa", "rv32", "armv6m", "avr", "wasm", "host"]
    sdk: Literal["esp-idf", "pico", "avr-libc", "npm"]  # what the emitted folder is for
    cores: int
    clock_hz: int
    source: Literal["simulated", "host", "board"]
    flags: tuple[str, ...]  # the optimisation flags that the emitted component sets
    other_flags: tuple[tuple[str, ...], ...]  # what tuning tries in their place
    extensions: tuple[str, ...]  # instructions beyond the ISA's usual set
    timing: Timing
    sync: SyncCosts
    system: SystemRam
    engines: tuple[tuple[str, str], ...] = ()  # each with the lock that guards it
    bignum_bits: int = 0  # the longest product of the big-number engine
    lanes: int = 1  # Keccak states that one vector holds
    ram_bytes: int = 0  # stated only if it is so little that every plan must mind it
    slow: bool = False  # an operation takes so long that measurements and suites use few
    port: Port | None = None  # where a board is plugged in

    def lacks_cores_for(self, count: int) -> bool:
        """On this machine, threads stand in for any number."""
        return self.source != "host" and count > self.cores


def target_names() -> list[str]:
    return sorted(path.stem for path in _CHIPS.glob("*.toml"))


def _may_be_misspelt(typed: str, known: str) -> bool:
    """Whether the names have much the same first letters, and then the same model, such as 32c3.

    Chips whose names differ by one character, as esp32s3 and esp32c3 do, may share no instruction.
    So the model's characters may be out of order, but none may be another.
    """
    models = [name.lstrip(ascii_lowercase) for name in (typed, known)]
    family, known_family = typed.removesuffix(models[0]), known.removesuffix(models[1])
    return sorted(models[0]) == sorted(models[1]) and bool(
        get_close_matches(family, [known_family])
    )


@cache
def load_target(name: str) -> Target:
    """The target called `name`, whatever its case and dashes."""
    plain = name.lower().replace("-", "").replace("_", "")
    if plain not in target_names():
        likely = [known for known in target_names() if _may_be_misspelt(plain, known)]
        raise unknown("target", name, target_names(), likely)
    fields = tomllib.loads((_CHIPS / f"{plain}.toml").read_text(encoding="utf-8"))
    return Target(
        name=plain,
        flags=tuple(fields.pop("flags")),
        other_flags=tuple(map(tuple, fields.pop("other_flags"))),
        extensions=tuple(fields.pop("extensions", ())),
        timing=Timing(**fields.pop("timing", {})),
        sync=SyncCosts(**fields.pop("sync", {})),
        system=SystemRam(**fields.pop("system")),
        engines=tuple(fields.pop("engines", {}).items()),
        **fields,
    )
