"""Runs the cases of vector files, and accounts for every one that is not run."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from kemgen.kinds.kem.calls import Kem
from kemgen.kinds.kem.references import SCHEMES
from kemgen.verify.cases import OTHER_SCHEME, Case, VectorFile
from kemgen.verify.kem.faults import first_fault
from kemgen.verify.kem.look_alikes import look_alikes
from kemgen.verify.results import SuiteResult, tally

_MOST_REASONS = 20


def known_answers(kems: Mapping[str, Kem], files: Sequence[VectorFile]) -> Iterator[SuiteResult]:
    """A row for each file and scheme. A named file or a folder fails if none of it can be run."""
    for given, group in groupby(files, key=lambda file: file.folder or file.path):
        members = list(group)
        cases = [case for file in members for case in file.cases]
        if not any(case.scheme in kems and not case.skipped for case in cases):
            yield _nothing_usable(given, members, kems)
            continue
        for file in members:
            for name in dict.fromkeys(case.scheme for case in file.cases):
                own = [case for case in file.cases if case.scheme == name]
                if name in kems:
                    yield _answers(kems[name], own, file.path)
                else:
                    note = _note(_why_not_run(case, kems) for case in own)
                    yield SuiteResult(name, str(file.path), 0, 0, len(own), (), note)


def _answers(kem: Kem, cases: Sequence[Case], path: Path) -> SuiteResult:
    """A case that is checked only in part counts once as run, and once as skipped."""
    reasons = [reason for case in cases if (reason := case.skipped or case.unchecked)]
    result = tally(kem.name, str(path), (_answer(kem, c) for c in cases if not c.skipped))
    return replace(result, skipped=len(reasons), note=_note(reasons))


def _why_not_run(case: Case, kems: Collection[str]) -> str:
    if case.scheme in kems or (case.scheme == OTHER_SCHEME and case.skipped):
        return case.skipped
    if case.scheme == OTHER_SCHEME:
        return "its vectors are for a scheme that kemgen does not have"
    return f"{case.scheme} is not under test"


def _note(reasons: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(reasons))
    more = len(distinct) - _MOST_REASONS
    return "; ".join(distinct[:_MOST_REASONS]) + f"; and {more:,} more" * (more > 0)


def _answer(kem: Kem, case: Case) -> tuple[str, str | None]:
    """Run a case. If it fails, run the reference too, to tell a wrong file from wrong code."""
    fault = first_fault(kem, case)
    if fault and case.scheme in SCHEMES and first_fault(SCHEMES[case.scheme], case):
        fault += " (the independent implementation fails this case too: suspect the file)"
    return case.label, fault


def _nothing_usable(given: Path, files: Sequence[VectorFile], kems: Collection[str]) -> SuiteResult:
    cases = [case for file in files for case in file.cases]
    found = list(
        dict.fromkeys(c.scheme for c in cases if c.scheme != OTHER_SCHEME or not c.skipped)
    )
    held = ", ".join("another scheme" if name == OTHER_SCHEME else name for name in found)
    why = (
        f"its vectors are for {held}, and the code under test is {', '.join(kems)}"
        if found
        else "it holds no vectors in a layout that kemgen reads"
    )
    why = next((case.skipped for case in cases if case.scheme in kems), why)
    alike = [(a, b.name) for a in found for b in look_alikes(a) if b.name in set(kems) - {a}]
    if alike:
        why += "; {} has the sizes of {}, but they do not interoperate".format(*alike[0])
    scheme = found[0] if len(found) == 1 else OTHER_SCHEME
    note = _note(
        f"{file.path.relative_to(given)}: {_why_not_run(case, kems)}"
        for file in files
        if file.folder
        for case in file.cases
    )
    return SuiteResult(scheme, str(given), 0, 1, len(cases), (f"no usable case: {why}",), note)
