"""Reads vectors that are a JSON list of cases. The names of their fields tell the scheme."""

import re
from collections.abc import Mapping
from pathlib import Path

from kemgen.errors import InputError
from kemgen.kinds.kem.references import SCHEMES
from kemgen.verify.cases import Case, parse_hex
from kemgen.verify.fields import Field, unchecked

MOST_ITERATIONS = 1000

# How such a file begins, so that one which is cut short is still known for what it was.
SIGN = re.compile(r'\A\s*\[\s*\{[^{}]*"(scalar|times|eseed)"\s*:')

# RFC 7748's as CIRCL keeps them, and those of X-Wing's draft: the scheme, and our names.
_LAYOUTS: tuple[tuple[str, Mapping[str, str]], ...] = (
    ("x25519", {"scalar": "dk", "input": "ct", "output": "ss"}),
    ("x25519", {"times": "", "key": "ss"}),
    ("x-wing", {"seed": "seed", "eseed": "m", "sk": "dk", "pk": "ek", "ct": "ct", "ss": "ss"}),
)
_TELLING = ({"scalar", "input"}, {"times", "key"}, {"eseed"})


def read_list(document: object, path: Path) -> list[Case]:
    """No cases if the document is of another kind. Only a known kind can be damaged."""
    records = document if isinstance(document, list) else []
    for layout, telling in zip(_LAYOUTS, _TELLING, strict=True):
        if any(isinstance(record, dict) and record.keys() >= telling for record in records):
            return [
                _case(record, *layout, f"case {number}", path)
                for number, record in enumerate(records, start=1)
            ]
    return []


def _case(record: object, scheme: str, names: Mapping[str, str], label: str, path: Path) -> Case:
    fields = record if isinstance(record, dict) else {}
    spellings = {ours: theirs for theirs, ours in names.items() if ours}
    if missing := [name for name in spellings.values() if not isinstance(fields.get(name), str)]:
        raise InputError(f"{path}, {label}: the case has no hexadecimal {', '.join(missing)}.")
    values = {
        ours: parse_hex(fields[theirs], f"{path}, {label}: {theirs}", SCHEMES[scheme].sizes[ours])
        for ours, theirs in spellings.items()
    }
    others = unchecked({name: Field(name, fields[name], label) for name in fields}, names)
    if "times" not in names:
        return Case(scheme, label, values, spellings, unchecked=others)
    times = fields.get("times")
    if type(times) is not int or times < 1:
        raise InputError(f"{path}, {label}: times must be a positive whole number.")
    values |= dict.fromkeys(("dk", "ct"), (9).to_bytes(32, "little"))
    too_long = f"more than {MOST_ITERATIONS:,} iterations take too long" * (times > MOST_ITERATIONS)
    label = f"{times:,} iterations"
    return Case(
        scheme, label, values, spellings, iterations=times, skipped=too_long, unchecked=others
    )
