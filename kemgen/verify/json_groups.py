"""The shape that ACVP's and Wycheproof's JSON share: testGroups of tests, each with a tcId."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from kemgen.errors import InputError
from kemgen.verify.fields import Field, Fields, by_role, word


def lowered(members: Mapping[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in members.items() if value is not None}


def grouped_tests(
    body: Mapping[str, Any], path: Path, roles: Mapping[str, str], prefix: str = ""
) -> Iterator[tuple[str, Fields, Fields]]:
    """Each test's label, the fields of its group, and its own."""
    for number, group in enumerate(_objects(body, "testGroups", path), start=1):
        for test in _objects(group, "tests", path):
            if "tcid" not in lowered(test):
                place = lowered(group).get("tgid")
                name = f"group {number}" if place is None else f"tgId {place}"
                raise InputError(f"{path}: a test of {name} has no tcId.")
            label = f"{prefix}tcId {word(lowered(test)['tcid'])}"
            where = f"{path}, {label}"
            yield label, _fields(group, where, roles), _fields(test, where, roles)


def _fields(members: Mapping[str, Any], where: str, roles: Mapping[str, str]) -> Fields:
    given = (Field(key, value, where) for key, value in members.items() if value is not None)
    return by_role(given, roles)


def _objects(parent: Mapping[str, Any], name: str, path: Path) -> list[dict[str, Any]]:
    items = lowered(parent).get(name.lower())
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"{path}: {name} is missing, or is not a list of objects.")
    return items
