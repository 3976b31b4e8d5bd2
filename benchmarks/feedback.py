"""Tuning from a true profile, and from one whose costs were wrongly scaled task by task."""

import json
import tempfile
from pathlib import Path
from random import Random

from benchmarks.common import Rows, Table, cycles_of, kemgen, thousands
from kemgen.locations import SHIPPED_PROFILES

TARGET = "esp32s3"


def write_wrong_profile(folder: Path, scheme: str) -> None:
    """Scale each task by 0.5 to 2, make syncs a third too cheap, and leave out the slowdown."""
    profile = json.loads((SHIPPED_PROFILES / TARGET / f"{scheme}.json").read_text())
    random = Random(1)
    for tasks in profile["tasks"].values():
        for spread in tasks.values():
            scale = 2 ** random.uniform(-1, 1)
            spread.update({name: round(cycles * scale) for name, cycles in spread.items()})
    runtime = profile["runtime_cycles"]
    runtime.update({name: cycles * 2 // 3 for name, cycles in runtime.items()}, slowdown_permille=0)
    path = folder / "profiles" / TARGET / f"{scheme}.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(profile))


def before_and_after(scheme: str, wrong: bool) -> tuple[Rows, Rows]:
    """Time a scheme before and after tuning. An ample --ram keeps shipped tuning from applying."""
    options = (scheme, "--target", TARGET, "--ram", "20000")
    with tempfile.TemporaryDirectory() as folder:
        if wrong:
            write_wrong_profile(Path(folder), scheme)
        kemgen(folder, "schedule", *options)
        return kemgen(folder, "bench", "--target", TARGET), kemgen(folder, "tune", *options)


def feedback() -> Table:
    table: Table = [["Profile", "", "Predicted", "Measured"]]
    for label, wrong in (("True", False), ("Wrong", True)):
        for when, rows in zip(
            ("before", "tuned"), before_and_after("ml-kem-768", wrong), strict=True
        ):
            predicted = thousands(row["predicted_cycles"] for row in rows)
            table.append([label, when, predicted, cycles_of(rows)])
    return table
