"""Reads the JSON vector sets of NIST's Automated Cryptographic Validation Protocol.

A prompt holds questions, its expectedResults the answers, and an internalProjection both. Tests
are joined by tcId, and inherit their group's values: older revisions keep dk there.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kemgen.errors import InputError
from kemgen.kinds.kem.references import DRAFTS, SCHEMES
from kemgen.verify.cases import OTHER_SCHEME, Case
from kemgen.verify.fields import Field, Fields, unchecked, word
from kemgen.verify.json_groups import grouped_tests, lowered
from kemgen.verify.kem.look_alikes import identified
from kemgen.verify.kem.published import ALGORITHMS
from kemgen.verify.kem.roles import ROLES, case_of, inherited

SIGN = re.compile(r'"testGroups"\s*:\s*\[|"vsId"\s*:', re.IGNORECASE)

# By function: the fields that ask, and the fields that answer.
_FUNCTIONS = {
    "keygen": (("d", "z"), ("ek", "dk")),
    "encapsulation": (("ek", "m"), ("c", "k")),
    "decapsulation": (("dk", "c"), ("k",)),
    "encapsulationkeycheck": (("ek",), ("testPassed",)),
    "decapsulationkeycheck": (("dk",), ("testPassed",)),
}
_SETTINGS = ("parameterset", "function", "testtype", "keyformat")


@dataclass(frozen=True)
class _Test:
    where: str
    settings: Mapping[str, str]
    fields: Fields

    @property
    def function(self) -> str:
        return self.settings.get("function") or self.settings.get("mode", "")

    def require(self, name: str) -> Field:
        if _role(name) not in self.fields:
            raise InputError(f"{self.where}: {name} is missing.")
        return self.fields[_role(name)]


@dataclass(frozen=True, eq=False)
class VectorSet:
    path: Path
    header: Mapping[str, str]  # those of vsid, algorithm and mode that are given
    tests: Mapping[str, _Test]  # by "tcId N"
    prefix: str  # of its labels, where its file holds several sets

    @property
    def is_supported(self) -> bool:
        """Whether the set may be for one of our schemes. A client's answers name no algorithm."""
        return "algorithm" not in self.header or self.header["algorithm"] in ALGORITHMS

    @property
    def names_a_known_scheme(self) -> bool:
        return any(test.settings.get("parameterset") in SCHEMES for test in self.tests.values())

    @property
    def has_questions(self) -> bool:
        return any(
            one.settings.keys() & {"parameterset", "testtype"} for one in self.tests.values()
        )

    @property
    def has_answers(self) -> bool:
        return not self.has_questions or any(
            _role(name) in test.fields
            for test in self.tests.values()
            for name in _FUNCTIONS.get(test.function, ((), ()))[1]
        )

    def completes(self, other: "VectorSet") -> bool:
        """Whether these are the two halves of one set."""
        return (
            self.has_questions != other.has_questions
            and self.has_answers != other.has_answers
            and all(other.header.get(key, value) == value for key, value in self.header.items())
        )


def read_sets(document: Any, path: Path) -> list[VectorSet]:
    """Read the vector sets of a document, which may be wrapped in arrays.

    The protocol sends a set in an array after {"acvVersion": ...}, and clients save several such.
    """
    parts = [inner for part in _as_list(document) for inner in _as_list(part)]
    bodies = [part for part in parts if isinstance(part, dict) and "testgroups" in lowered(part)]
    sets = []
    for number, body in enumerate(map(lowered, bodies), start=1):
        header = {key: word(body[key]) for key in ("vsid", "algorithm", "mode") if body.get(key)}
        name = f"vsId {header['vsid']}" if "vsid" in header else f"set {number}"
        prefix = f"{name}, " if len(bodies) > 1 else ""
        tests: dict[str, _Test] = {}
        for label, group, own in grouped_tests(body, path, ROLES, prefix):
            if (key := label.removeprefix(prefix)) in tests:
                raise InputError(f"{path}: two tests have {label}.")
            given = {**group, **own}
            settings = {key: word(given[key].content) for key in _SETTINGS if key in given}
            fields = {k: field for k, field in inherited(group, own).items() if k not in _SETTINGS}
            tests[key] = _Test(f"{path}, {label}", header | settings, fields)
        sets.append(VectorSet(path, header, tests, prefix))
    return sets


def read_cases(questions: VectorSet, answers: VectorSet) -> Iterator[Case]:
    """Join questions with their answers. An internalProjection is passed as both."""
    if unasked := [key for key in answers.tests if key not in questions.tests]:
        raise InputError(f"{questions.path} lacks {unasked[0]}, which {answers.path} answers.")
    for key, test in questions.tests.items():
        label = questions.prefix + key
        if not questions.is_supported:
            yield Case(OTHER_SCHEME, label)
        elif key not in answers.tests:
            raise InputError(f"{answers.path} has no answer for {label} of {questions.path}.")
        else:
            yield _final_or_draft(_case(label, test, answers.tests[key]))


def _case(label: str, test: _Test, answer: _Test) -> Case:
    if "parameterset" not in test.settings:
        raise InputError(f"{test.where}: parameterSet is missing.")
    if (scheme := SCHEMES.get(name := test.settings["parameterset"])) is None:
        algorithm = ALGORITHMS.get(
            test.settings.get("algorithm", ""), " or ".join(ALGORITHMS.values())
        )
        raise InputError(f"{test.where}: {algorithm} has no parameter set {name!r}.")
    if not test.function:
        raise InputError(f"{test.where}: its group has no function, and its set no mode.")
    if test.function not in _FUNCTIONS:
        raise InputError(f"{test.where}: unknown function {test.function!r}.")
    asking, answering = _FUNCTIONS[test.function]
    fields = {**test.fields, **answer.fields}
    for role, field in test.fields.items():
        if role in ROLES.values() and word(field.content) != word(fields[role].content):
            raise InputError(f"{test.where}: {field.name} has another value in {answer.where}.")
    if answering == ("testPassed",):
        return _key_check(scheme.name, label, asking[0], test, answer)

    # FIPS203-tr1 may give dk as its seed. Its specification says seed, and its files d and z.
    has_seed = bool(test.fields.keys() & {"seed", "d", "z"})
    for name in asking:
        if not (has_seed and name in ("dk", "d", "z")):
            test.require(name)
    for name in answering:
        answer.require(name)
    if "seed" in fields:
        fields["seed"].value(scheme.sizes["seed"])  # never a seed of NIST's DRBG
    if test.function == "decapsulation":
        fields.pop("m", None)  # what c was made from, before it may have been forged
    if "testpassed" in fields and word(fields["testpassed"].content) == "true":
        del fields["testpassed"]
    return case_of(scheme, label, fields, test.where)


def _key_check(scheme: str, label: str, role: str, test: _Test, answer: _Test) -> Case:
    """Read a test of one key. The rest of the pair, which a projection adds, is not checked."""
    passed = word(answer.require("testPassed").content)
    if passed not in ("true", "false"):
        raise InputError(f"{answer.where}: testPassed is neither true nor false.")
    fields = {**test.fields, **answer.fields}
    used = {"ek", "dk", "d", "z", "seed", "testpassed"}
    return Case(
        scheme,
        label,
        {role: test.require(role).value()},
        key_is_valid=passed == "true",
        unchecked=unchecked(fields, used),
    )


def _final_or_draft(case: Case) -> Case:
    """Tell a draft's key generation from the final one's, as ACVP gave both the same name."""
    if case.scheme not in DRAFTS or not {"seed", "ek"} <= case.values.keys():
        return case
    schemes = SCHEMES[case.scheme], DRAFTS[case.scheme]
    return identified([{scheme: replace(case, scheme=scheme.name) for scheme in schemes}])[0]


def _role(name: str) -> str:
    return ROLES.get(name.lower(), name.lower())


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
