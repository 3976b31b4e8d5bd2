"""What the suites need from an implementation, wherever it runs."""

from collections.abc import Mapping
from typing import Protocol


class Rejected(Exception):
    """The code under test returned an error status."""

    def __init__(self, status: int) -> None:
        super().__init__(f"error status {status}")
        self.status = status


class Kem(Protocol):
    """A KEM whose caller supplies the randomness.

    `encaps` and `decaps` raise Rejected for an ek or a ct that is invalid or of the wrong length.
    `decaps` is only given a dk of the right length; the checks are given keys of any length.
    """

    @property
    def name(self) -> str:
        """The scheme, such as ml-kem-768."""

    @property
    def sizes(self) -> Mapping[str, int]:
        """The bytes of ek, dk, ct and ss."""

    def keygen(self, seed: bytes) -> tuple[bytes, bytes]:
        """(ek, dk). The seed is the scheme's random draws, in order."""

    def encaps(self, ek: bytes, m: bytes) -> tuple[bytes, bytes]:
        """(ct, ss)."""

    def decaps(self, dk: bytes, ct: bytes) -> bytes:
        """ss."""

    def check_ek(self, ek: bytes) -> bool: ...

    def check_dk(self, dk: bytes) -> bool: ...
