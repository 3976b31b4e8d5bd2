"""Tables of the emitted ML-KEM: by target, by strategy, by RAM budget and by form of key."""

from benchmarks.common import (
    ROOT,
    SIZES,
    Rows,
    Table,
    cycles_of,
    measured,
    ram_of,
    speed_ups,
    thousands,
)
from kemgen.report.peers import best_peer
from kemgen.run.build import Build, Component, build_firmware
from kemgen.targets.description import load_target, target_names
from kemgen.targets.toolchain.footprint import footprint

_BUDGETS = ((2, None), (2, 8192), (2, 6000), (1, None), (1, 3200), (1, 2600), (1, 2300))


def _on(target: str, scheme: str, cores: int, *options: str) -> Rows:
    return measured(scheme, "--target", target, "--cores", str(cores), *options)


def _peer(rows: Rows) -> str:
    peers = [best_peer(r["target"], r["scheme"], r["operation"], r["cores"]) for r in rows]
    known = [peer for peer in peers if peer]
    return f"{thousands(peer.cycles for peer in known)} ({known[0].name})" if known else ""


def headline() -> Table:
    table: Table = [["ML-KEM-768", "kemgen", "The fastest peer", "RAM, bytes"]]
    for cores, label in ((2, "Two cores"), (1, "One core")):
        rows = _on("esp32", "ml-kem-768", cores)
        table.append([label, cycles_of(rows), _peer(rows), ram_of(rows)])
    return table


def targets() -> Table:
    table: Table = [["Target", "Size", "Cores", "Cycles", "Speed-up", "RAM", "Flash", "Best peer"]]
    elsewhere = ("host", "wasm", "atmega2560")  # they have pages of their own
    for target in (load_target(name) for name in target_names() if name not in elsewhere):
        for scheme in SIZES if target.name == "esp32" else SIZES[1:2]:
            for cores in range(1, target.cores + 1):
                rows = _on(target.name, scheme, cores)
                gain = speed_ups(_on(target.name, scheme, 1), rows) if cores > 1 else ""
                sizes = [ram_of(rows), rows[0]["flash_bytes"]]
                size = scheme.rpartition("-")[2]
                table.append([target.name, size, cores, cycles_of(rows), gain, *sizes, _peer(rows)])
        if target.name == "esp32":
            table.append([target.name, "all", target.cores, "", "", "", flash_of_all_sizes(), ""])
    return table


def flash_of_all_sizes() -> int:
    """Measure the whole committed component, which `bench` cannot: it builds each size alone."""
    component, target = Component.at(ROOT / "generated" / "esp32"), load_target("esp32")
    return footprint(build_firmware(component, target, Build()), component.sources).flash_bytes


def instructions() -> Table:
    rows = _on("esp32c3", "ml-kem-768", 1)
    return [
        ["ML-KEM-768 on one RV32 core", "Instructions"],
        ["kemgen", thousands(row["measured_instructions"] for row in rows)],
        ["PQRV's assembly, with Stoffelen's Keccak", "799 / 831 / 937"],
        ["wolfSSL", "826 / 883 / 998"],
        ["mlkem-native", "860 / 986 / 1,213"],
    ]


def strategies() -> Table:
    table: Table = [["Size", "Strategy", "Cycles", "Speed-up", "Above the bound, %", "Syncs"]]
    for scheme in SIZES:
        for strategy in ("fork-join", "amdahl", "list", "optimal"):
            rows = _on("esp32", scheme, 2, "--strategy", strategy)
            table.append(
                [
                    scheme.rpartition("-")[2],
                    f"`{strategy}`",
                    cycles_of(rows),
                    speed_ups(_on("esp32", scheme, 1), rows),
                    " / ".join(f"{100 * row['gap']:.1f}" for row in rows),
                    " / ".join(str(row["sync_points"]) for row in rows),
                ]
            )
    return table


def budgets() -> Table:
    table: Table = [["Cores", "`--ram`", "RAM", "Cycles", "More cycles, %"]]
    for cores, budget in _BUDGETS:
        free = _on("esp32", "ml-kem-768", cores)
        rows = _on("esp32", "ml-kem-768", cores, "--ram", str(budget)) if budget else free
        ratios = (
            a["measured_cycles"] / b["measured_cycles"] for a, b in zip(rows, free, strict=True)
        )
        more = " / ".join(f"{100 * (ratio - 1):.1f}" for ratio in ratios) if budget else ""
        table.append([cores, budget or "", ram_of(rows), cycles_of(rows), more])
    return table


def key_forms() -> Table:
    table: Table = [["Function", "Cycles", "RAM"]]
    for option in ("--prepared", "--seed-keys"):
        for row in _on("esp32", "ml-kem-768", 2, option)[3:]:
            table.append([f"`{row['operation']}`", cycles_of([row]), row["ram_bytes"]])
    return table
