"""The simulated chip's memory: an image's segments, and nothing between them."""

import ctypes
import mmap
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kemgen.errors import CheckError
from kemgen.targets.toolchain.image import Image

PAGE_BYTES = 4096


@dataclass(frozen=True)
class Region:
    address: int
    # Shared with the processor; it lies at the start of whole pages.
    content: ctypes.Array[ctypes.c_char]
    writable: bool
    executable: bool


class Access(NamedTuple):
    addresses: range
    stores: bool


class Memory:
    def __init__(self, image: Image, extra_ram: Iterable[range] = ()) -> None:
        self.regions = [
            Region(s.address, _buffer(s.content, len(s.content)), s.writable, s.executable)
            for s in image.segments
        ]
        self.regions += [Region(r.start, _buffer(b"", len(r)), True, False) for r in extra_ram]
        self.log: list[Access] | None = None  # if set, it records each read and write

    @property
    def ram(self) -> range:
        """The firmware's data and stacks."""
        region = next(region for region in self.regions if region.writable)
        return range(region.address, region.address + len(region.content))

    def read(self, address: int, size: int) -> bytes:
        if self.log is not None:
            self.log.append(Access(range(address, address + size), False))
        return bytes(self._view(address, size, writing=False))

    def write(self, address: int, data: bytes) -> None:
        if self.log is not None:
            self.log.append(Access(range(address, address + len(data)), True))
        self._view(address, len(data), writing=True)[:] = data

    def require_ram(self, address: int, size: int) -> None:
        self._view(address, size, writing=True)

    def _view(self, address: int, size: int, *, writing: bool) -> memoryview:
        for region in self.regions:
            offset = address - region.address
            if 0 <= offset <= len(region.content) - size and (region.writable or not writing):
                return memoryview(region.content).cast("B")[offset : offset + size]
        kind = "data RAM" if writing else "memory"
        raise CheckError(f"the {size} bytes at {address:#010x} are not in {kind}")


def _buffer(content: bytes, size: int) -> ctypes.Array[ctypes.c_char]:
    pages = mmap.mmap(-1, size + -size % PAGE_BYTES)
    pages.write(content)
    return (ctypes.c_char * size).from_buffer(pages)
