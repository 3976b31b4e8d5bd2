"""Reads the JSON that `kemgen graph --format json` writes.

A position (`place`) is the `id` of a parsed object.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from kemgen.errors import InputError
from kemgen.files import parse_json
from kemgen.taskfiles.keys import Keys
from kemgen.taskfiles.model import UNNAMED, Collector, PlainGraph, Source, shown

_SCHEMA = 1
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"|\{')
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")  # an escape in JSON can spell one

_EXPORTED_ONLY = frozenset({"kernel", "engine", "on_engine", "reads", "writes"})
_TASK = Keys("task", ("cycles",), ("name", "stage", "resource"), _EXPORTED_ONLY)
_EDGE = Keys("edge", ("delay",), ("from", "to"), frozenset({"buffers"}))

_Object = dict[str, Any]


def read_exported(source: Source) -> Iterator[PlainGraph]:
    document = parse_json(source.text, source.path, any_case=True)
    if not isinstance(document, dict) or "results" not in document:
        raise InputError(f"{source.path} is not the JSON that `kemgen graph --format json` writes.")
    source.line_of = lambda place: _line_of(source.text, document, place)
    if (schema := document.get("schema", _SCHEMA)) not in (_SCHEMA, str(_SCHEMA)):
        raise source.error(id(document), f"the schema is {shown(schema)}, not {_SCHEMA}")

    def objects(holder: _Object, key: str) -> list[_Object]:
        found = holder.get(key)
        if not isinstance(found, list) or not all(isinstance(one, dict) for one in found):
            raise source.error(id(holder), f"{key!r} must be a list of objects")
        return found

    def text(holder: _Object, key: str, default: str | None = None) -> str:
        found = default if holder.get(key) is None else holder[key]
        if found is None:
            raise source.error(id(holder), f"{key!r} is missing")
        if type(found) not in (str, int) or _HALF_A_CHARACTER.search(str(found)):
            raise source.error(id(holder), f"{key!r} must be a name, not {shown(found)}")
        return str(found)

    for row in objects(document, "results"):
        graph = Collector(source)
        for task in objects(row, "tasks"):
            stage, resource = text(task, "stage", ""), text(task, "resource", "")
            cycles = _TASK.weight(source, id(task), task)
            graph.task(id(task), text(task, "name"), cycles, stage, resource)
        for edge in objects(row, "edges"):
            earlier, later = text(edge, "from"), text(edge, "to")
            graph.edge(id(edge), earlier, later, _EDGE.weight(source, id(edge), edge))
        name, operation = text(row, "scheme", source.path.stem), text(row, "operation", UNNAMED)
        yield graph.finish(id(row), name, operation)


def _line_of(text: str, document: _Object, place: int) -> int:
    """Find an object's line. The parser keeps none, but the nth object opens at the nth brace."""
    pending: list[object] = [document]
    earlier = 0
    while id(value := pending.pop()) != place:
        if isinstance(value, dict):
            earlier += 1
            pending += reversed(value.values())
        elif isinstance(value, list):
            pending += reversed(value)
    braces = (found.start() for found in _STRING_OR_BRACE.finditer(text) if found[0] == "{")
    return text.count("\n", 0, next(islice(braces, earlier, None))) + 1
