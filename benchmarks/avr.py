"""The table of docs/avr.md."""

from benchmarks.common import SIZES, Table, cycles_of, measured, ram_of
from kemgen.graph.catalogue import load_scheme
from kemgen.plan.chip import call_bytes


def atmega2560() -> Table:
    table: Table = [["Scheme", "Thousands of cycles", "Seconds", "RAM", "Largest call", "Flash"]]
    for name in (*SIZES, "x25519", "sntrup761"):
        rows, scheme = measured(name, "--target", "atmega2560"), load_scheme(name)
        seconds = " / ".join(f"{row['measured_cycles'] / row['clock_hz']:.2f}" for row in rows)
        buffers = call_bytes(scheme.operation(row["operation"]) for row in rows)
        table.append(
            [name, cycles_of(rows), seconds, ram_of(rows), buffers, rows[0]["flash_bytes"]]
        )
    return table
