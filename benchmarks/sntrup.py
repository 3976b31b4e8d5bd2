"""The table of sntrup761: at its fastest, and within the RAM of Andersson and Windisch's keygen."""

from benchmarks.common import Table, cycles_of, measured, ram_of

_SETTINGS = (
    ("esp32s3", "--cores", "2"),
    ("esp32s3", "--cores", "1"),
    ("esp32s3", "--cores", "1", "--ram", "7380"),
)


def sntrup761() -> Table:
    table: Table = [["Target", "Options", "Cycles", "RAM", "Flash"]]
    for target, *options in _SETTINGS:
        rows = measured("sntrup761", "--target", target, *options)
        shown = f"`{target}`", f"`{' '.join(options)}`"
        table.append([*shown, cycles_of(rows), ram_of(rows), rows[0]["flash_bytes"]])
    return table
