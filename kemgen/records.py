"""Frozen dataclasses to and from JSON, with errors that name the field at fault."""

import json
import types
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from kemgen.errors import InputError
from kemgen.files import MEGABYTE, read_json

Record = TypeVar("Record")

LIMIT_BYTES = 16 * MEGABYTE
ADDED_LATER = {"optional": True}  # as the metadata of a field
_LARGEST_NUMBER = 1 << 48
_LINE_WIDTH = 100


def dump_record(record: Any, version: int) -> str:
    """JSON that diffs well: whatever fits on a line has one to itself."""
    return _layout({"format": version, **_plain(record)}, 0, 0) + "\n"


def load_record(kind: type[Record], path: Path, version: int, remedy: str) -> Record:
    try:
        data = read_json(path, LIMIT_BYTES)
        found = data.get("format") if isinstance(data, dict) else None
        if isinstance(found, int) and found > version:
            raise InputError(f"{path} has format {found}, which needs a newer kemgen.")
        if found != version:
            raise _Damage("format", f"must be {version}")
        return cast(Record, _convert(kind, data, ""))
    except _Damage as damage:
        where, problem = damage.args
        raise InputError(f"{path} is damaged: {where} {problem}. {remedy}") from None
    except InputError as error:
        raise InputError(f"{error} {remedy}") from error


class _Damage(Exception):
    """Where, and what is wrong there."""


def _plain(value: Any) -> Any:
    """A field that was added later is left out at its default, so older files stay as they were."""
    if is_dataclass(value):
        items = ((f, getattr(value, f.name)) for f in fields(value))
        return {f.name: _plain(v) for f, v in items if f.metadata != ADDED_LATER or v != f.default}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _layout(value: Any, depth: int, column: int) -> str:
    compact = json.dumps(value)
    if column + len(compact) < _LINE_WIDTH or not isinstance(value, dict | list | tuple):
        return compact
    indent = " " * (depth + 1)
    if isinstance(value, dict):
        heads = {f"{indent}{json.dumps(key)}: ": item for key, item in value.items()}
        lines = [head + _layout(item, depth + 1, len(head)) for head, item in heads.items()]
    else:
        lines = [indent + _layout(item, depth + 1, len(indent)) for item in value]
    return f"{compact[0]}\n" + ",\n".join(lines) + f"\n{indent[1:]}{compact[-1]}"


_hints = cache(get_type_hints)


def _convert(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:
        return None if value is None else _convert(arguments[0], value, where)
    if origin is tuple:
        _require(isinstance(value, list), where, "a list")
        return tuple(_convert(arguments[0], item, f"{where}[{i}]") for i, item in enumerate(value))
    prefix = f"{where}." if where else ""
    if origin is Mapping:
        _require(isinstance(value, dict), where, "an object")
        return {key: _convert(arguments[1], item, prefix + key) for key, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        _require(isinstance(value, dict), where, "an object")
        # A field that was added to a released format is marked, and has a default.
        names = [f.name for f in fields(kind) if f.name in value or f.metadata != ADDED_LATER]
        if absent := [name for name in names if name not in value]:
            raise _Damage(prefix + absent[0], "is missing")
        return kind(**{n: _convert(_hints(kind)[n], value[n], prefix + n) for n in names})
    if kind is int:
        whole = type(value) is int or (type(value) is float and value.is_integer())
        _require(whole and 0 <= value < _LARGEST_NUMBER, where, "a whole number, 0 or more")
        return int(value)
    if kind is float:
        _require(type(value) in (int, float) and abs(value) < _LARGEST_NUMBER, where, "a number")
        return float(value)
    _require(isinstance(value, kind), where, "text" if kind is str else "true or false")
    return value


def _require(holds: bool, where: str, expected: str) -> None:
    if not holds:
        raise _Damage(where, f"must be {expected}")
