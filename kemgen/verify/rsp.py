"""Reads NIST's .rsp files: cases of `name = hex` lines, each opened by `count = N`.

Titles are no guide to the scheme (the Kyber team's ML-KEM-768 file is headed "Kyber768"), so the
sizes decide, and then the values. Nor are empty lines a guide to where a case ends, since editors
add and drop them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kemgen.errors import InputError
from kemgen.verify.cases import OTHER_SCHEME, Case, parse_hex
from kemgen.verify.drbg import SEED_BYTES, Drbg
from kemgen.verify.look_alikes import identified, look_alikes
from kemgen.verify.schemes import SCHEMES, Scheme

_ALIASES = {"pk": "ek", "sk": "dk", "c": "ct", "k": "ss", "msg": "m"}
_SIGNATURE_FIELDS = {"sm", "sig", "signature"}
_LATE_FIELDS = {"dk", "ct", "ss", *_SIGNATURE_FIELDS}
_FIELDS = {"count", "seed", "d", "z", "m", "ek", *_LATE_FIELDS}
_NIST_NAMES = {"ek": "pk", "dk": "sk"}
_ASSIGNMENT = re.compile(r"([^=:]+?)\s*[=:]\s*(.*)")
_WRAPPED_HEX = re.compile(r"[0-9a-fA-F\s]+")
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\x1a")  # left by pasting and by joining files


@dataclass(frozen=True)
class _Line:
    number: int
    name: str
    text: str


_Record = dict[str, _Line]


def read_rsp(text: str, path: Path) -> list[Case]:
    """No cases if the text is of another kind. Only a known scheme's file can be damaged."""
    lines = list(_lines(text))
    records = _records(lines)
    schemes = [_scheme_by_size(record) for record in records]
    scheme = next(filter(None, schemes), None)
    if scheme is None:
        return [Case(OTHER_SCHEME, _label(record)) for record in records]

    first_line = _start(records[0])
    if stray := next((line for line in lines if line.number > first_line and not line.name), None):
        raise InputError(
            f"{path}, line {stray.number}: expected 'name = value', found {stray.text[:40]!r}."
        )
    cases = []
    previous: _Record = {}
    for record, its_scheme in zip(records, schemes, strict=True):
        _check_complete(record, previous, path)
        scheme = its_scheme or scheme
        cases.append({one: _case(record, one, path) for one in look_alikes(scheme.name)})
        previous = record
    return identified(cases)


def require_answers(text: str, path: Path) -> None:
    """Raises unless a text in which no size tells a known scheme is blank, or another scheme's."""
    lines = list(_lines(text))
    records = _records(lines)
    if lines and not records:
        raise InputError(f"{path} is neither a NIST .rsp file nor ACVP JSON.")
    for record in records:
        if not any(record[field].text for field in record.keys() & _LATE_FIELDS):
            raise InputError(
                f"{path}, {_label(record)}: the case has no answers. The file is cut short, or it "
                "is a .req file and not the .rsp."
            )


def _lines(text: str) -> Iterator[_Line]:
    """Assignments, with wrapped values joined. Any other line comes without a name."""
    pending: _Line | None = None
    parts: list[str] = []
    for number, raw in enumerate(text.translate(_INVISIBLE).split("\n"), start=1):
        content = raw.partition("#")[0].strip()
        if not content or content.startswith(("[", ";", "//")):
            continue
        if pending and _WRAPPED_HEX.fullmatch(content):
            parts.append(content)
            continue
        if pending:
            yield replace(pending, text="".join(parts))
        match = _ASSIGNMENT.fullmatch(content)
        name, value = match.groups() if match else ("", content)
        pending, parts = _Line(number, name, ""), [value.strip("\"'")]
    if pending:
        yield replace(pending, text="".join(parts))


def _records(lines: list[_Line]) -> list[_Record]:
    """A case ends at the next count, or where a field comes again."""
    records: list[_Record] = []
    for line in lines:
        field = _ALIASES.get(line.name.lower(), line.name.lower())
        if field not in _FIELDS:
            continue
        if not records or field == "count" or field in records[-1]:
            records.append({})
        records[-1][field] = line
    return records


def _scheme_by_size(record: _Record) -> Scheme | None:
    """One size may be off, so that a damaged case is not taken for another scheme's."""
    if record.keys() & _SIGNATURE_FIELDS:
        return None
    sizes = {
        field: len("".join(record[field].text.lower().removeprefix("0x").split())) // 2
        for field in ("ek", "dk", "ct")
        if field in record
    }

    def matches(scheme: Scheme) -> int:
        return sum(scheme.sizes[field] == size for field, size in sizes.items())

    best = max(SCHEMES.values(), key=matches)
    return best if matches(best) >= max(1, len(sizes) - 1) else None


def _check_complete(record: _Record, previous: _Record, path: Path) -> None:
    given = record.keys()
    needed = set(previous) if given < previous.keys() else set()
    if given & {"d", "z"}:
        needed |= {"d", "z", "ek", "dk"}
    elif "seed" in given:
        needed |= {"ek", "dk", "ct", "ss"}
    elif "m" not in given:
        needed |= {"dk", "ct", "ss"}
    if "m" in given:
        needed |= {"ek", "ct", "ss"}
    if given & {"ct", "ss"}:
        needed |= {"ct", "ss"}
    if missing := sorted(needed - given):
        names = (previous[f].name if f in previous else _NIST_NAMES.get(f, f) for f in missing)
        raise InputError(f"{path}, {_label(record)}: the case is cut short: no {', '.join(names)}.")


def _case(record: _Record, scheme: Scheme, path: Path) -> Case:
    def value(field: str, size: int | None) -> bytes:
        line = record[field]
        return parse_hex(line.text, f"{path}, line {line.number}: {line.name}", size)

    fields = [field for field in ("ek", "dk", "m", "ct", "ss") if field in record]
    values: dict[str, bytes] = {field: value(field, scheme.sizes[field]) for field in fields}
    seed_bytes = scheme.sizes["seed"]
    if "d" in record:
        values["seed"] = value("d", seed_bytes // 2) + value("z", seed_bytes // 2)
    elif "seed" in record and len(value("seed", None)) == seed_bytes:
        values["seed"] = value("seed", seed_bytes)
    elif "seed" in record:
        values["seed"], m = scheme.draw_inputs(Drbg(value("seed", SEED_BYTES)).draw)
        values.setdefault("m", m)
    return Case(scheme.name, _label(record), values, {f: record[f].name for f in fields})


def _start(record: _Record) -> int:
    return min(line.number for line in record.values())


def _label(record: _Record) -> str:
    line = f"line {_start(record)}"
    return f"count = {record['count'].text[:20]} ({line})" if "count" in record else line
