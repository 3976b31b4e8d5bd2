"""Plain task graphs: HEFT, `list` and `optimal` against published optima, and on large graphs."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.common import Table
from kemgen.schedule.greedy import heft
from kemgen.schedule.strategies import STRATEGIES, Settings
from kemgen.schedule.timing import predict
from kemgen.taskfiles import read_graphs
from kemgen.taskfiles.check import check_timetable

METHODS = ("HEFT", "list", "optimal")


@dataclass(frozen=True)
class Row:
    published: int
    lengths: dict[str, int]  # by method
    seconds: dict[str, float]
    proved: bool


def measure(path: Path, cores: int, published: int) -> Row:
    (graph,) = read_graphs(path)
    problem = graph.problem(cores)
    lengths, seconds = {"HEFT": heft(problem).makespan}, {}
    for strategy in METHODS[1:]:
        started = time.process_time()
        outcome = STRATEGIES[strategy](problem, Settings())
        seconds[strategy] = time.process_time() - started
        timetable = predict(problem, outcome.schedule)
        check_timetable(graph, cores, timetable)
        lengths[strategy] = timetable.makespan
    return Row(published, lengths, seconds, outcome.proved_optimal)


def published_graphs(folder: Path) -> Table:
    """The folder's optima.csv has the columns file, processors and optimal_length."""
    entries = csv.DictReader((folder / "optima.csv").read_text().splitlines())
    rows = [
        measure(folder / entry["file"], int(entry["processors"]), int(entry["optimal_length"]))
        for entry in entries
    ]
    table: Table = [
        ["Method", "Reaches the published length", "Mean excess", "Proved", "Longest run"]
    ]
    for method in METHODS:
        reached = sum(row.lengths[method] <= row.published for row in rows)
        excess = mean(row.lengths[method] / row.published - 1 for row in rows)
        proved = sum(row.proved for row in rows) if method == "optimal" else ""
        longest = max(row.seconds.get(method, 0) for row in rows)
        table.append(
            [method, reached, f"{excess:.1%}", proved, f"{longest:.1f} s" if longest else ""]
        )
    return table


def large_graphs() -> Table:
    """The whole command, on random graphs of 2,000 tasks and 16 cores. Needs a POSIX system."""
    table: Table = [["Edges", "CPU time", "Memory"]]
    for edges in (6_000, 200_000):
        random = Random(edges)
        pairs = (sorted(random.sample(range(2000), 2)) for _ in range(edges))
        lines = [f"{task} [Weight={random.randint(1, 100)}];" for task in range(2000)]
        lines += [f"{a} -> {b} [Weight={random.randint(0, 50)}];" for a, b in pairs]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "large.dot")
            path.write_text("\n".join(["digraph {", *lines, "}"]))
            command = [sys.executable, "-m", "kemgen", "schedule", str(path), "--cores", "16"]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, used = os.wait4(process.pid, 0)
        if status:
            raise subprocess.CalledProcessError(status, command)
        table.append(
            [edges, f"{used.ru_utime + used.ru_stime:.1f} s", f"{used.ru_maxrss >> 10} MB"]
        )
    return table
