"""Which bits of a simulated chip depend on secrets, and where one has decided something.

Only the Xtensa interpreter follows them: see interpreter/taint.c.
"""

import ctypes
from collections.abc import Iterable
from ctypes import c_uint32
from typing import NamedTuple

from kemgen.targets.simulator.memory import Access

_MOST_LEAKS = 8
_KINDS = ("a branch", "an address", "a division")  # by the values of `enum leak`


class Leak(NamedTuple):
    decides: str
    pc: int


class Taint(ctypes.Structure):
    """`struct leaks`, and the shadow of RAM, in which a bit is 1 if it may depend on a secret."""

    count: int
    _fields_ = (
        ("count", c_uint32),
        ("pc", c_uint32 * _MOST_LEAKS),
        ("kind", c_uint32 * _MOST_LEAKS),
    )

    def __init__(self, ram: range) -> None:
        super().__init__()
        self.ram = ram
        self.shadow = (ctypes.c_uint8 * len(ram))()

    def mark(self, address: int, secret_bits: bytes) -> None:
        self._view(range(address, address + len(secret_bits)))[:] = secret_bits

    def secret_bits(self, addresses: range) -> bytes:
        """The shadow of these bytes, which is empty for addresses outside RAM."""
        return bytes(self._view(addresses))

    def pass_on(self, accesses: Iterable[Access], secret: bool) -> bool:
        """Follows a service, whose stores are all secret once it has loaded a secret, or if it
        already holds one. Returns whether it holds one afterwards."""
        for addresses, stores in accesses:
            if stores:
                self.mark(addresses.start, (b"\xff" if secret else b"\0") * len(addresses))
            else:
                secret = secret or any(self.secret_bits(addresses))
        return secret

    def take_leaks(self) -> list[Leak]:
        """The first few instructions that a secret has decided since the last call of this."""
        found = [Leak(_KINDS[self.kind[i]], self.pc[i]) for i in range(self.count)]
        self.count = 0
        return found

    def _view(self, addresses: range) -> memoryview:
        start = addresses.start - self.ram.start if addresses.start in self.ram else len(self.ram)
        return memoryview(self.shadow).cast("B")[start : start + len(addresses)]
