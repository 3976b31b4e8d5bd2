"""Verifying a component on disk: which suites apply to it, run in the firmware."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from kemgen.emit.manifest import SchemeEntry
from kemgen.errors import CheckError, InputError
from kemgen.run.bench import one_round
from kemgen.run.build import Build, Component, build_firmware
from kemgen.run.contract import Contract, can_check, checking_firmware
from kemgen.run.firmware import CallResult, Firmware
from kemgen.run.kem import KEY_FORMS, EmittedKem
from kemgen.run.sessions import as_shipped, fallback, watched
from kemgen.targets.description import Target
from kemgen.verify.cases import key_pair
from kemgen.verify.damaged_keys import damaged_keys, not_emitted
from kemgen.verify.forgeries import changed_bytes
from kemgen.verify.kem import Kem
from kemgen.verify.known_answers import known_answers
from kemgen.verify.schemes import SCHEMES
from kemgen.verify.suites import SuiteResult, built_in, keygen_alone, tally
from kemgen.verify.vectors import VectorFile

_ROUNDS_AGAINST_ONE_CORE = 20
_Entries = Mapping[str, SchemeEntry]


def verify_component(
    component: Component,
    names: Sequence[str],
    target: Target,
    files: Sequence[VectorFile] = (),
    *,
    brief: bool = False,
) -> Generator[SuiteResult, None, None]:
    """The cases of `files`, or without any, the suites that need no data.

    The sizes of one scheme share their kernels. So a `brief` run gives all but the first size only
    a few of the random cases."""
    chosen = component.scheme_names(names)
    if files and not any(name in SCHEMES for name in chosen):
        raise InputError(f"known-answer files are for KEMs, and {component.folder} holds none.")
    try:
        for row in _rows(component, names, target, files, brief):
            yield row.at(target)
    except CheckError as error:  # a crash or a hang, after which the firmware answers no more
        yield SuiteResult(chosen[0], "runs to the end", 0, 1, 0, (str(error),)).at(target)


def _rows(
    component: Component,
    names: Sequence[str],
    target: Target,
    files: Sequence[VectorFile],
    brief: bool,
) -> Iterator[SuiteResult]:
    chosen = component.scheme_names(names)
    # A board runs one image at a time, so this one must be done with first.
    alone = {n: _on_one_core(component, n, target) for n in chosen if not (n in SCHEMES or files)}
    entries = {name: component.manifest.schemes[name] for name in chosen if name in SCHEMES}

    def results(firmware: Firmware) -> Iterator[SuiteResult]:
        if files:
            yield from _from_files(firmware, entries, files)
        else:
            yield from _built_in(firmware, entries, target, brief)
        for name, rounds in alone.items():
            yield _against_one_core(component, name, rounds, firmware)

    checking = can_check(target) and not files
    for suffix, firmware in as_shipped(component, names, target, checking=checking):
        yield from (replace(row, suite=row.suite + suffix) for row in results(firmware))
        if checking:
            yield from Contract(component, firmware, target.source == "host").rows(chosen)
    if checking and entries:
        yield from _in_fallback(component, entries, target)


def _in_fallback(component: Component, entries: _Entries, target: Target) -> Iterator[SuiteResult]:
    """All the suites again, as one row for each scheme. A simulator runs only a few cases."""
    suite, place, build = fallback(target)
    on_host = target.source == "host"
    with watched(component, checking_firmware(component, place, build), place) as firmware:
        contract = Contract(component, firmware, on_host)
        for name, entry in entries.items():
            rows = [
                *_built_in(firmware, {name: entry}, replace(place, slow=not on_host)),
                *(contract.of_scheme(name) if on_host else ()),
                *(contract.shared(name) if name == next(iter(entries)) else ()),
            ]
            failures = tuple(f"{row.suite}, {one}" for row in rows for one in row.failures)
            passed = sum(row.passed for row in rows)
            yield SuiteResult(name, suite, passed, len(failures), 0, failures)


def _forms(firmware: Firmware, entries: _Entries) -> Iterator[tuple[str, dict[str, Kem]]]:
    """For each way to hold a key: what its suites' names end in, and the KEMs that offer it."""
    for suffix, form, needed in KEY_FORMS:
        yield (
            suffix,
            {n: form(firmware, n, e) for n, e in entries.items() if needed in e.operations},
        )


def _keygen_only(firmware: Firmware, entries: _Entries) -> dict[str, Kem]:
    return {
        n: EmittedKem(firmware, n, e) for n, e in entries.items() if "decaps" not in e.operations
    }


def _built_in(
    firmware: Firmware, entries: _Entries, target: Target, brief: bool = False
) -> Iterator[SuiteResult]:
    first_sizes = {type(SCHEMES[name]): name for name in reversed(list(entries))}.values()
    for suffix, kems in _forms(firmware, entries):
        for kem in kems.values():
            thorough = target.source == "host"
            few = brief and kem.name not in first_sizes
            for result in built_in(kem, thorough, slow=target.slow or few):
                if not (few and result.skipped):
                    yield replace(result, suite=result.suite + suffix)
            kernels = {one.kernel for one in entries[kem.name].revealed}
            result = not_emitted(kem.name, kernels) or damaged_keys(kem, thorough)
            yield replace(result, suite=result.suite + suffix)
    if not target.slow:
        yield from _changed_bytes(firmware, entries, every_byte=target.source == "host")
    yield from map(keygen_alone, _keygen_only(firmware, entries).values())


def _changed_bytes(
    firmware: Firmware, entries: _Entries, every_byte: bool
) -> Iterator[SuiteResult]:
    for suffix, form, needed in KEY_FORMS:
        for name, entry in entries.items():
            if needed in entry.operations:
                outcomes = forgeries(partial(form, firmware, name, entry), every_byte)
                yield tally(name, f"changed bytes{suffix}", outcomes)


def forgeries(
    kem_at: Callable[[Sequence[int]], Kem], every_byte: bool
) -> Iterator[tuple[str, str | None]]:
    """Aligned buffers are compared a word at a time, and others by other code."""
    for kind, misalignments in (("aligned", (0,)), ("misaligned", (1, 2, 3))):
        for label, fault in changed_bytes(kem_at(misalignments), every_byte):
            yield f"{kind} {label}", fault


def _from_files(
    firmware: Firmware, entries: _Entries, files: Sequence[VectorFile]
) -> Iterator[SuiteResult]:
    """Only the plain form says what is skipped, and whether a file is of no use."""
    (_, plain), *others = _forms(firmware, entries)
    keygen_only = _keygen_only(firmware, entries)
    cut = [
        replace(
            file, cases=tuple(key_pair(c) if c.scheme in keygen_only else c for c in file.cases)
        )
        for file in files
    ]
    yield from known_answers(plain | keygen_only, cut)
    for suffix, kems in others:
        for file in files:
            own = tuple(case for case in file.cases if case.scheme in kems and not case.skipped)
            for result in known_answers(kems, [replace(file, cases=own)]) if own else ():
                yield replace(result, suite=result.suite + suffix)


def _on_one_core(component: Component, name: str, target: Target) -> list[dict[str, CallResult]]:
    """On a simulator that is with the C twins, against which the assembly is then held too."""
    build = Build(defines=("KEMGEN_PORT_NONE",))
    if can_check(target):
        _, target, build = fallback(target)
    image = build_firmware(component, target, build)
    operations = component.manifest.schemes[name].operations
    with watched(component, image, target) as alone:
        return [dict(one_round(alone, operations, n)) for n in range(_ROUNDS_AGAINST_ONE_CORE)]


def _against_one_core(
    component: Component, name: str, rounds: list[dict[str, CallResult]], firmware: Firmware
) -> SuiteResult:
    """A user's graph has no known answers, but its cores must agree with one core alone."""
    operations = component.manifest.schemes[name].operations
    failures, cases = [], 0
    for seed, expected in enumerate(rounds):
        for operation, result in one_round(firmware, operations, seed):
            wanted = {"status": expected[operation].status, **expected[operation].outputs}
            found = {"status": result.status, **result.outputs}
            differing = [field for field in wanted if wanted[field] != found[field]]
            failures += [f"{operation}, seed {seed}: {field} differs" for field in differing[:1]]
            cases += 1
    return SuiteResult(
        name, "agrees with one core", cases - len(failures), len(failures), 0, tuple(failures)
    )
