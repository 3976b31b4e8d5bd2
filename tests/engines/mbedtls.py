"""The real Mbed TLS libraries that .ci/run installs, with spies on the calls to them."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

from kemgen.locations import cache_folder
from tests.support import missing_tool

SPIES = Path(__file__).with_name("spies.c")
SOFTWARE = ("kemgen_sha256", "kemgen_sha512", "kemgen_aes256_ctr")


@dataclass(frozen=True)
class Mbedtls:
    major: int
    library: str
    sha256: str
    sha512: str
    aes: str

    def __str__(self):
        return f"mbedtls-{self.major}"

    @property
    def flags(self):
        """For compiling and for linking."""
        prefix = cache_folder() / str(self)
        if not (prefix / "include" / "mbedtls").is_dir():
            missing_tool(f"Mbed TLS {self.major} is not in {prefix}; .ci/run installs it")
        spied = re.findall(r"^(?:WATCH|FALLIBLE)\((\w+)", SPIES.read_text(), re.MULTILINE)
        return (
            f"-isystem{prefix}/include",
            *(f"-L{prefix}/lib", f"-l{self.library}", f"-Wl,-rpath,{prefix}/lib"),
            *(f"-Wl,--wrap={name}" for name in spied),
        )


LEGACY = Mbedtls(3, "mbedcrypto", "mbedtls_sha256", "mbedtls_sha512", "mbedtls_aes_crypt_ctr")
PSA = Mbedtls(4, "tfpsacrypto", "psa_hash_compute", "psa_hash_compute", "psa_cipher_update")


def counted_calls(report):
    tallies = struct.iter_unpack("28sI", report.read_bytes())
    return {name.rstrip(b"\0").decode(): count for name, count in tallies}
