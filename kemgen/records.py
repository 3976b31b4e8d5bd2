"""Stores frozen dataclasses as JSON and loads them again, through the cattrs library.

A field may hold text, a bool, a number, another record, `X | None`, `tuple[X, ...]` or
`Mapping[str, X]`. Every `int` is a count, so a negative one is damage.
"""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_origin

import cattrs
from cattrs.cols import homogenous_tuple_structure_factory, is_mapping, mapping_structure_factory
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from kemgen.errors import InputError
from kemgen.files import MEGABYTE, read_json

Record = TypeVar("Record")
_Hook = Callable[[Any, Any], Any]

LIMIT_BYTES = 16 * MEGABYTE
# The metadata of a field that was added to a released format. It is left out while it has its
# default, so that the files which do not need it keep their bytes and their digests.
ADDED_LATER = {"optional": True}
_LARGEST_NUMBER = 1 << 48
_LINE_WIDTH = 100


def dump_record(record: Any, version: int) -> str:
    """Return JSON that reads well in a diff: each value that fits on one line takes one line."""
    return _layout({"format": version, **_CONVERTER.unstructure(record)}, 0, 0) + "\n"


def load_record(kind: type[Record], path: Path, version: int, remedy: str) -> Record:
    """Load a file of this format version. Every error ends with the sentence `remedy`."""
    try:
        data = read_json(path, LIMIT_BYTES)
    except InputError as error:
        raise InputError(f"{error} {remedy}") from error
    found = data.get("format") if isinstance(data, dict) else None
    if isinstance(found, int) and found > version:
        raise InputError(f"{path} has format {found}, which needs a newer kemgen. {remedy}")
    if found != version:
        raise InputError(f"{path} is damaged: format must be {version}. {remedy}")
    try:
        return _CONVERTER.structure(data, kind)
    except cattrs.BaseValidationError as error:
        first = cattrs.transform_error(error, path="", format_exception=_problem)[0]
        problem, _, place = first.partition(" @ .")
        field = place.replace("['", ".").replace("']", "")
        raise InputError(f"{path} is damaged: {field} {problem}. {remedy}") from None


def _problem(error: BaseException, _: object) -> str:
    return "is missing" if isinstance(error, KeyError) else str(error)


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


def _only(expected: str, accepts: Callable[[Any], bool], hook: _Hook | None = None) -> _Hook:
    """Make a hook refuse a value of the wrong type, which cattrs would convert: "no" to True."""

    def checked(value: Any, kind: Any) -> Any:
        if not accepts(value):
            raise ValueError(f"must be {expected}")
        return hook(value, kind) if hook else kind(value)

    return checked


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < _LARGEST_NUMBER


def _is_count(value: Any) -> bool:
    return _is_number(value) and value >= 0 and value == int(value)


def _converter() -> cattrs.Converter:
    made = cattrs.Converter()
    made.register_structure_hook(int, _only("a whole number, 0 or more", _is_count))
    made.register_structure_hook(float, _only("a number", _is_number))
    made.register_structure_hook(str, _only("text", lambda value: type(value) is str))
    made.register_structure_hook(bool, _only("true or false", lambda value: type(value) is bool))

    def container(applies: Callable[[Any], bool], factory: Any, stored: type, name: str) -> None:
        made.register_structure_hook_factory(
            applies, lambda kind: _only(name, lambda one: type(one) is stored, factory(kind, made))
        )

    container(is_dataclass, make_dict_structure_fn, dict, "an object")
    container(is_mapping, mapping_structure_factory, dict, "an object")
    container(lambda k: get_origin(k) is tuple, homogenous_tuple_structure_factory, list, "a list")

    def writer(kind: Any) -> Callable[[Any], Any]:
        omitted: Any = cattrs.override(omit_if_default=True)
        later = {field.name: omitted for field in fields(kind) if field.metadata == ADDED_LATER}
        return make_dict_unstructure_fn(kind, made, **later)

    made.register_unstructure_hook_factory(is_dataclass, writer)
    return made


_CONVERTER = _converter()
