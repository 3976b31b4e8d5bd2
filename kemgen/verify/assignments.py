"""Splits a text of `name = value` or `name: value` lines into records, one for each test.

Empty lines are no guide to where a test ends, since editors add and drop them. It ends at the
next `count` or `tcId`, or where a field comes again. A line such as `[dk: value]` holds for all the
tests after it, until the next lines in brackets.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from kemgen.errors import InputError
from kemgen.verify.fields import LONG_HEX, Field

_OPENERS = ("count", "tcid")
_ASSIGNMENT = re.compile(r"([^=:]+)[=:](.*)")
_WRAPPED_HEX = re.compile(r"[0-9a-fA-F\s]+")
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\x1a")  # left by pasting and by joining files


@dataclass(frozen=True)
class _Line:
    number: int
    name: str  # empty if the line is no assignment
    text: str
    bracketed: bool = False


@dataclass
class Record:
    line: int
    shared: Mapping[str, Field]  # from the lines in brackets above it
    own: dict[str, Field] = field(default_factory=dict)
    strays: list[Field] = field(default_factory=list)  # lines that are no assignment

    @property
    def label(self) -> str:
        opener = next((self.own[name] for name in _OPENERS if name in self.own), None)
        line = f"line {self.line}"
        return f"{opener.name} = {str(opener.content)[:20]} ({line})" if opener else line

    def require_no_strays(self) -> None:
        for stray in self.strays:
            found = str(stray.content)[:40]
            raise InputError(f"{stray.where}: expected 'name = value', found {found!r}.")


def is_blank(text: str) -> bool:
    return next(_lines(text), None) is None


def read_records(text: str, path: Path, roles: Mapping[str, str]) -> list[Record]:
    """Split a text into tests. Only a field that is in `roles` can begin a test."""
    records: list[Record] = []
    shared: dict[str, Field] = {}
    early: dict[str, Field] = {}  # values above the first test; other lines there are a title
    is_open = False
    for line in _lines(text):
        name = line.name.lower()
        role = roles.get(name, name)
        found = Field(line.name or f"line {line.number}", line.text, f"{path}, line {line.number}")
        if line.bracketed:
            shared = {role: found} if is_open else {**shared, role: found}
            is_open = False
        elif name in roles or name in _OPENERS:
            if not is_open or name in _OPENERS or role in records[-1].own:
                records.append(Record(line.number, shared, early))
                early, is_open = {}, True
            records[-1].own[role] = found
        elif not records:
            early |= {found.name.lower(): found} if LONG_HEX.search(line.text) else {}
        elif name:
            records[-1].own[role] = found
        else:
            records[-1].strays.append(found)
    return records


def _lines(text: str) -> Iterator[_Line]:
    """The lines that are not comments or headings, with wrapped values joined."""
    pending: _Line | None = None
    parts: list[str] = []
    for number, raw in enumerate(text.translate(_INVISIBLE).split("\n"), start=1):
        content = raw.partition("#")[0].strip()
        bracketed = content.startswith("[")
        match = _ASSIGNMENT.fullmatch(content.removeprefix("["))
        if not content or content.startswith((";", "//")) or (bracketed and not match):
            continue
        if pending and _WRAPPED_HEX.fullmatch(content.removesuffix("]" * pending.bracketed)):
            parts.append(content.removesuffix("]"))
            continue
        if pending:
            yield replace(pending, text="".join(parts))
        name, value = match.groups() if match else ("", content)
        pending = _Line(number, name.strip(), "", bracketed)
        parts = [value.removesuffix("]" * bracketed).strip().strip("\"'")]
    if pending:
        yield replace(pending, text="".join(parts))
