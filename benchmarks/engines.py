"""Tables of the schemes that can use engines, with and without them, beside their papers."""

from benchmarks.common import Table, cycles_of, measured, ram_of, thousands
from kemgen.report.peers import publications

_HEADER = ["Cores", "`--accelerators`", "Cycles", "RAM", "Flash", "The paper"]


def _row(scheme: str, target: str, cores: int, accelerators: str, paper: str) -> list[object]:
    options = "--target", target, "--cores", str(cores), "--accelerators", accelerators
    rows = measured(scheme, *options)
    beside = (
        thousands(one.cycles.values())
        for one in publications(scheme)
        if one.name.startswith(paper) and one.cores == cores and accelerators in one.beside
    )
    sizes = ram_of(rows), rows[0]["flash_bytes"]
    return [cores, f"`{accelerators}`", cycles_of(rows), *sizes, next(beside, "")]


def kyber_90s() -> Table:
    settings = ((1, "off"), (2, "off"), (2, "force"), (2, "auto"))
    return [[*_HEADER], *(_row("kyber512-90s", "esp32s3", *one, "Segatz") for one in settings)]


def saber() -> Table:
    table: Table = [["Scheme", *_HEADER]]
    for cores, accelerators in ((1, "force"), (2, "force"), (1, "auto"), (2, "auto")):
        table.append(["Saber", *_row("saber", "esp32", cores, accelerators, "Wang")])
    for title in ("LightSaber", "FireSaber"):
        table.append([title, *_row(title.lower(), "esp32", 2, "auto", "Wang")])
    return table
