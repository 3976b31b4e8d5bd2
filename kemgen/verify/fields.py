"""Turns the named fields of one test into a case, whatever layout they came from.

Publishers differ mostly in what they call things, so every reader of named fields ends here. A
field that no operation uses is listed in the case, and the report then counts it as skipped.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from kemgen.errors import InputError
from kemgen.verify.cases import Case, parse_hex
from kemgen.verify.drbg import SEED_BYTES, Drbg
from kemgen.verify.reference import Scheme

LONG_HEX = re.compile(r"[0-9a-fA-F]{32}")

# Our name for each value, and its other names in lower case.
_SPELLINGS = {
    "seed": ("keypair_coins", "generateentropy"),
    "d": (),
    "z": (),
    "ek": ("pk", "public_key"),
    "dk": ("sk", "private_key"),
    "m": ("msg", "entropy", "encap_coins", "encapentropyprehash"),
    "ct": ("c", "ciphertext"),
    "ss": ("k", "shared_secret"),
    "ct_n": (),
    "ss_n": (),
    "result": (),
}
ROLES = {name: role for role, others in _SPELLINGS.items() for name in (role, *others)}

# These describe a test, and hold no answer.
_DESCRIPTIONS = {"count", "tcid", "comment", "flags", "reason", "deferred"}
_VERDICTS = {name: name for name in ("valid", "invalid", "acceptable")}
_VERDICTS |= {"pass": "valid", "fail": "invalid"}
_NIST_NAMES = {"ek": "pk", "dk": "sk"}


@dataclass(frozen=True)
class Field:
    name: str  # as the file spells it
    content: object
    where: str  # the file, and the line or the test

    def value(self, size: int | None = None) -> bytes:
        if not isinstance(self.content, str):
            raise InputError(f"{self.where}: {self.name} is not a string of hexadecimal digits.")
        return parse_hex(self.content, f"{self.where}: {self.name}", size)


Fields = Mapping[str, Field]  # by role, or by lower-case name where it has no role


def by_role(fields: Iterable[Field], roles: Mapping[str, str] = ROLES) -> dict[str, Field]:
    found: dict[str, Field] = {}
    for field in fields:
        name = field.name.strip().lower()
        first = found.setdefault(roles.get(name, name), field)
        if word(first.content) != word(field.content):
            raise InputError(
                f"{field.where}: {first.name} and {field.name} name one value, but they differ."
            )
    return found


def inherited(shared: Fields, own: Fields) -> dict[str, Field]:
    """A test's fields, with the values of its group. The rest of a group only describes it."""
    values = {
        role: field
        for role, field in shared.items()
        if role in _SPELLINGS or (isinstance(field.content, str) and LONG_HEX.search(field.content))
    }
    return {**values, **own}


def word(content: object) -> str:
    return str(content).strip().lower()


def verdict(fields: Fields) -> str:
    """What the file expects: valid, invalid, acceptable, or nothing where it does not say."""
    if "result" not in fields:
        return ""
    field = fields["result"]
    if word(field.content) not in _VERDICTS:
        raise InputError(
            f"{field.where}: {field.name} is {str(field.content)[:20]!r}, and must be one of "
            f"{', '.join(_VERDICTS)}."
        )
    return _VERDICTS[word(field.content)]


def case_of(scheme: Scheme, label: str, fields: Fields, where: str) -> Case:
    """The fields that are present say which operations run."""
    expected = verdict(fields)
    refused = expected == "invalid"
    drawn = "d" not in fields and "seed" in fields and len(fields["seed"].value()) == SEED_BYTES
    drawn = drawn and not expected  # where a file gives verdicts, such a seed is a short one
    if missing := sorted(_needed(fields.keys(), drawn, refused) - fields.keys()):
        names = ", ".join(_NIST_NAMES.get(role, role) for role in missing)
        raise InputError(f"{where}: the case is cut short: no {names}.")

    sizes = {**scheme.sizes, "ct_n": scheme.sizes["ct"], "ss_n": scheme.sizes["ss"]}
    values = {
        role: fields[role].value(None if refused else size)
        for role, size in sizes.items()
        if role in fields and role != "seed"
    }
    if drawn:
        values["seed"], m = scheme.draw_inputs(Drbg(fields["seed"].value()).draw)
        values.setdefault("m", m)
    elif fields.keys() & {"seed", "d"}:
        values["seed"] = _seed(fields, None if refused else sizes["seed"])

    used = set(_SPELLINGS)
    if refused:
        used -= {"ct_n", "ss_n"}
    elif not values.keys() & {"seed", "m"} and values.get("ek", b"") not in values["dk"]:
        used.remove("ek")  # decaps needs none, and this one is not just a copy from dk
    return Case(
        scheme.name,
        label,
        values,
        {role: field.name for role, field in fields.items()},
        refused=refused,
        may_be_refused=expected == "acceptable",
        checks_keys=bool(expected) and scheme.checks_keys,
        skipped=_why_not_run(scheme, values) if refused else "",
        unchecked=unchecked(fields, used),
    )


def unchecked(fields: Fields, used: Collection[str]) -> str:
    """A reason for the report, if any field is neither `used` nor a mere description."""
    others = (f for role, f in fields.items() if role not in used and role not in _DESCRIPTIONS)
    names = ", ".join(field.name[:40] for field in others)
    return names and f"these fields are not checked: {names}"


def _needed(given: Collection[str], drawn: bool, refused: bool) -> set[str]:
    """The roles without which those that are given would be checked against nothing."""
    has_seed = any(role in given for role in ("seed", "d", "z"))
    needed = {"d", "z"} if "d" in given or "z" in given else set()
    if "m" in given and not has_seed:
        needed.add("ek")
    if "m" not in given and not has_seed:
        needed |= {"dk", "ct"}
    if refused:
        return needed
    exchanges = drawn or not has_seed or any(role in given for role in ("m", "ct", "ss"))
    if exchanges:
        needed |= {"ct", "ss"}
    if drawn or not exchanges:
        needed |= {"ek", "dk"}
    if "ct_n" in given or "ss_n" in given:
        needed |= {"ct_n", "ss_n"} if has_seed else {"ct_n", "ss_n", "dk"}
    return needed


def _seed(fields: Fields, size: int | None) -> bytes:
    """Beside d and z, a seed of the DRBG's length only says where they were drawn from."""
    if "d" not in fields:
        return fields["seed"].value(size)
    half = size and size // 2
    seed = fields["d"].value(half) + fields["z"].value(half)
    if (whole := fields.get("seed")) and len(whole.value()) != SEED_BYTES and whole.value() != seed:
        raise InputError(f"{whole.where}: {whole.name} is not d followed by z.")
    return seed


def _why_not_run(scheme: Scheme, values: Mapping[str, bytes]) -> str:
    """Why no function could be asked to refuse these values, if that is so."""
    for role in ("seed", "m") if scheme.checks_keys else ("seed", "m", "dk"):
        if role in values and len(values[role]) != scheme.sizes[role]:
            return f"a {role} of the wrong length cannot be tried, as the C takes a fixed array"
    return "" if values.keys() & {"m", "ct"} else "keygen has no input that it could refuse"
