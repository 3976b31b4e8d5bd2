"""The Standard Task Graph format (Tobita and Kasahara, Journal of Scheduling 5(5), 2002).

A count n comes first. Then each of n + 2 lines has a task's number, its cost, the count of its
predecessors and their numbers. The two extra tasks are a start and an end that cost nothing.
"""

from collections.abc import Iterator
from io import StringIO

from kemgen.taskfiles.model import MAX_TASKS, UNNAMED, Collector, PlainGraph, Source, shown


def read_stg(source: Source) -> Iterator[PlainGraph]:
    split = (text.partition("#")[0].split() for text in StringIO(source.text))
    rows = ((line, fields) for line, fields in enumerate(split, start=1) if fields)
    first_line, header = next(rows, (0, []))
    if not header:
        return
    count = _count(source, first_line, " ".join(header), "the number of tasks")
    if count + 2 > MAX_TASKS:
        raise source.too_many("tasks", MAX_TASKS)
    graph = Collector(source)
    for line, fields in rows:
        task = str(_count(source, line, fields[0], "a task's number"))
        if len(fields) < 3:
            raise source.error(line, f"task {task!r} needs a weight and a count of predecessors")
        graph.task(line, task, fields[1])
        promised = _count(source, line, fields[2], f"the count of task {task!r}'s predecessors")
        if promised != len(fields) - 3:
            raise source.error(
                line, f"task {task!r} should have {promised} predecessors, not {len(fields) - 3}"
            )
        for earlier in fields[3:]:
            graph.edge(line, earlier.lstrip("0") or "0", task)
    if source.tasks != count + 2:
        raise source.error(
            first_line,
            f"{count} tasks with a start and an end need {count + 2} lines, not {source.tasks}",
        )
    yield graph.finish(first_line, source.path.stem, UNNAMED)


def _count(source: Source, line: int, text: str, meaning: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20):
        raise source.error(line, f"expected {meaning}, but found {shown(text)}")
    return int(text)
