"""The spread of Mbed TLS's RSA key generation on this host, with the builds that CI installs."""

from benchmarks.common import ROOT, Table, kemgen
from kemgen.locations import cache_folder

_BUILDS = (("3.6", "mbedtls-3", "mbedcrypto"), ("4.1", "mbedtls-4", "tfpsacrypto"))
_COLUMNS = {
    "Min": "min",
    "25%": "lower_quartile",
    "Median": "measured",
    "75%": "upper_quartile",
    "Max": "max",
}


def rsa() -> Table:
    table: Table = [["Mbed TLS", *_COLUMNS]]
    for version, folder, library in _BUILDS:
        prefix = cache_folder() / folder
        [row] = kemgen(
            ROOT,
            *("bench", "--function", "rsa_keygen", "--setup", "rsa_setup", "--runs", "31"),
            *("--source", "examples/rsa_keygen.c", "--include", f"{prefix}/include"),
            *("--library", f"{prefix}/lib/lib{library}.so"),
        )
        table.append([version, *(round(row[f"{key}_cycles"] / 1e6) for key in _COLUMNS.values())])
    return table
