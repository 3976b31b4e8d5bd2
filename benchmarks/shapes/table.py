"""The CPU time of the whole of `kemgen schedule`, for each shape of graph at two sizes."""

import resource
import tempfile
from pathlib import Path

from benchmarks.common import ROOT, Table, kemgen, ram_of
from benchmarks.shapes.graphs import SHAPES

_FEW_TASKS, _MANY_TASKS = 500, 5000


def planning_time() -> Table:
    """Each budget is a little less than what the same command takes without one."""
    table: Table = [["Shape", "1 core", "With `--ram`", "2 cores", "With `--ram`"]]
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            few, many = (_seconds(Path(folder), shape, n) for n in (_FEW_TASKS, _MANY_TASKS))
            pairs = zip(few, many, strict=True)
            cells = (f"{short:.1f} / {long:.1f} s, {long / short:.1f}x" for short, long in pairs)
            table.append([f"`{shape}`", *cells])
    return table


def _seconds(folder: Path, shape: str, tasks: int) -> list[float]:
    lines = [
        f"import sys; sys.path.append({str(ROOT)!r})",
        f"from benchmarks.shapes.graphs import {shape}",
        f"graph = {shape}({tasks})",
    ]
    (folder / "shape.py").write_text("\n".join(lines), "utf-8")
    command = ("schedule", "shape.py", "--out", "out")
    kemgen(folder, *command, "--strategy", "serial")  # measures whatever the profile lacks
    found = []
    for cores in ("1", "2"):
        began = _children_seconds()
        ram_bytes = ram_of(kemgen(folder, *command, "--cores", cores))
        middle = _children_seconds()
        kemgen(folder, *command, "--cores", cores, "--ram", str(ram_bytes - 16))
        found += [middle - began, _children_seconds() - middle]
    return found


def _children_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
