"""The tables of docs/hybrids.md."""

from benchmarks.common import Table, cycles_of, measured, ram_of

HYBRIDS = ("x25519-ml-kem-768", "x-wing")


def x25519() -> Table:
    table: Table = [["Target", "Cores", "keygen / encaps / decaps", "RAM", "Flash"]]
    for target, cores in (("esp32", 1), ("esp32", 2), ("esp32c3", 1), ("rp2040", 2)):
        rows = measured("x25519", "--target", target, "--cores", str(cores))
        table.append([f"`{target}`", cores, cycles_of(rows), ram_of(rows), rows[0]["flash_bytes"]])
    return table


def hybrids() -> Table:
    """Set each hybrid's operations against the longest scalar multiplication in them."""
    keygen, _, decaps = measured("x25519", "--target", "esp32", "--cores", "1")
    longest = [row["measured_cycles"] for row in (keygen, decaps, decaps)]
    table: Table = [["Scheme", "Operation", "One core", "Two cores", "Floor", "Above it", "RAM"]]
    for name in HYBRIDS:
        one, two = (measured(name, "--cores", cores) for cores in "12")
        for alone, both, multiplication in zip(one, two, longest, strict=True):
            serial, parallel = alone["measured_cycles"], both["measured_cycles"]
            floor = max(multiplication, serial // 2)
            cells = [serial, parallel, floor, f"{parallel / floor - 1:.1%}", both["ram_bytes"]]
            table.append([f"`{name}`", both["operation"], *cells])
    return table
