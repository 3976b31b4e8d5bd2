"""The rights that a thread has to each byte of RAM, which guard.h checks as the thread runs."""

import ctypes
from ctypes import c_uint32, c_void_p
from enum import IntFlag
from typing import NamedTuple

from kemgen.targets.simulator.memory import Access


class Right(IntFlag):
    NONE = 0
    LOAD = 1
    STORE = 2  # a byte that has been stored may be loaded too


class Trespass(NamedTuple):
    access: Access
    refused: int  # the address of its first byte that the thread had no right to
    pc: int


class Guard(ctypes.Structure):
    """A guard starts with no rights. A refused access still happens; the first is recorded."""

    size: int
    _fields_ = (
        ("rights", c_void_p),
        *((name, c_uint32) for name in ("ram_start", "ram_bytes")),
        *((name, c_uint32) for name in ("size", "store", "pc", "address", "refused")),
    )

    def __init__(self, ram: range) -> None:
        self._rights = (ctypes.c_uint8 * len(ram))()
        super().__init__(ctypes.addressof(self._rights), ram.start, len(ram))

    def allow(self, addresses: range, right: Right) -> None:
        """Set the rights to these addresses. Any that are outside RAM are ignored."""
        start = max(addresses.start - self.ram_start, 0)
        stop = min(addresses.stop - self.ram_start, self.ram_bytes)
        ctypes.memset(self.rights + start, right, max(stop - start, 0))

    def check(self, access: Access, pc: int) -> None:
        """Checks an access that a service made for the thread."""
        needed = Right.STORE if access.stores else Right.LOAD
        for address in access.addresses:
            if self.size or not 0 <= (at := address - self.ram_start) < self.ram_bytes:
                return
            if not self._rights[at] & needed:
                self.address, self.size = access.addresses.start, len(access.addresses)
                self.store, self.pc, self.refused = access.stores, pc, address
            self._rights[at] |= Right.LOAD

    @property
    def trespass(self) -> Trespass | None:
        access = Access(range(self.address, self.address + self.size), bool(self.store))
        return Trespass(access, self.refused, self.pc) if self.size else None
