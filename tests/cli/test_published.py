import pytest

from kemgen.report import peers
from kemgen.report.peers import Publication

CYCLES = {"keygen": 3_000_000, "encaps": 4_000_000, "decaps": 5_000_000}
COMPARE = ("compare", "512", "--strategy", "serial", "--target", "esp32c3")


def test_a_scenario_that_fits_the_chip_stands_beside_ours(kemgen, monkeypatch):
    papers = [
        Publication("Doe", "Z80", 1, "alone", ("off",), "Doe used an abacus.", CYCLES),
        Publication("Doe", "Z80", 2, "in pairs", ("off",), "", CYCLES),
    ]
    monkeypatch.setattr(peers, "publications", lambda scheme: papers)
    monkeypatch.setattr("kemgen.run.flash.flash_bytes", lambda *_: 1)
    rows = [row for row in kemgen.rows(*COMPARE) if "scenario" in row]
    assert {row["operation"]: row["published"]["cycles"] for row in rows} == CYCLES
    assert {(row["scenario"], row["cores"]) for row in rows} == {("alone", 1)}

    lines = [" ".join(line.split()) for line in kemgen(*COMPARE).stdout.splitlines()]
    ours = [row["predicted_cycles"] for row in rows]
    figures = " ".join(f"{cycles / 1000:,.0f}" for cycles in ours)
    at = lines.index("alone Doe, published Z80 3,000 4,000 5,000")
    assert lines[at + 1] == f"kemgen, off ESP32-C3 {figures} {12e6 / sum(ours):.1f}"
    assert "Doe used an abacus." in lines


@pytest.mark.full
def test_the_three_scenarios_of_kyber_90s_are_beaten(kemgen):
    rows = kemgen.rows("compare", "kyber512-90s", "--strategy", "serial", "--target", "esp32s3")
    rows = [row for row in rows if "scenario" in row]
    assert len({row["scenario"] for row in rows}) == 3
    assert all(row["predicted_cycles"] < row["published"]["cycles"] for row in rows)
