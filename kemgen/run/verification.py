"""Verifying a component on disk: which suites apply to it, run in the firmware."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kemgen.emit.manifest import SchemeEntry
from kemgen.errors import CheckError, InputError
from kemgen.run import package
from kemgen.run.bench import one_round
from kemgen.run.build import Build, Component, build_firmware, started
from kemgen.run.firmware import CallResult, Firmware
from kemgen.run.kem import KEY_FORMS, EmittedKem
from kemgen.targets.description import Target
from kemgen.verify.cases import key_pair
from kemgen.verify.damaged_keys import damaged_keys, not_emitted
from kemgen.verify.kem import Kem
from kemgen.verify.known_answers import known_answers
from kemgen.verify.schemes import SCHEMES
from kemgen.verify.suites import SuiteResult, built_in, keygen_alone
from kemgen.verify.vectors import VectorFile

_ROUNDS_AGAINST_ONE_CORE = 20
_Entries = Mapping[str, SchemeEntry]


def verify_component(
    component: Component, names: Sequence[str], target: Target, files: Sequence[VectorFile] = ()
) -> Iterator[SuiteResult]:
    """The cases of `files`, or without any, the suites that need no data."""
    chosen = component.scheme_names(names)
    if files and not any(name in SCHEMES for name in chosen):
        raise InputError(f"known-answer files are for KEMs, and {component.folder} holds none.")
    try:
        for row in _rows(component, names, target, files):
            yield row.at(target)
    except CheckError as error:  # a crash or a hang, after which the firmware answers no more
        yield SuiteResult(chosen[0], "runs to the end", 0, 1, 0, (str(error),)).at(target)


def _rows(
    component: Component, names: Sequence[str], target: Target, files: Sequence[VectorFile]
) -> Iterator[SuiteResult]:
    chosen = component.scheme_names(names)
    # A board runs one image at a time. It gets only the schemes named, as it does for `bench`.
    alone = {n: _on_one_core(component, n, target) for n in chosen if not (n in SCHEMES or files)}

    def results(firmware: Firmware) -> Iterator[SuiteResult]:
        entries = {name: component.manifest.schemes[name] for name in chosen if name in SCHEMES}
        if files:
            yield from _from_files(firmware, entries, files)
        else:
            yield from _built_in(firmware, entries, target)
        for name, rounds in alone.items():
            yield _against_one_core(component, name, rounds, firmware)

    for suffix, firmware in as_shipped(component, names, target):
        yield from (replace(row, suite=row.suite + suffix) for row in results(firmware))


def as_shipped(
    component: Component, names: Sequence[str], target: Target
) -> Iterator[tuple[str, Firmware]]:
    """Start each build that a user would run, and give it with the ending of its suites' names."""
    if package.is_package(component, target):
        for kind in package.BUILDS:
            with package.loaded(component, component.scheme_names(names), kind) as firmware:
                yield f" ({kind})", firmware
        package.require_true_copies(component)
    else:
        build = Build(schemes=tuple(names) if target.port or target.ram_bytes else ())
        with started(build_firmware(component, target, build), target) as firmware:
            yield "", firmware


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


def _built_in(firmware: Firmware, entries: _Entries, target: Target) -> Iterator[SuiteResult]:
    for suffix, kems in _forms(firmware, entries):
        for kem in kems.values():
            thorough = target.source == "host"
            for result in built_in(kem, thorough, slow=target.slow):
                yield replace(result, suite=result.suite + suffix)
            kernels = {one.kernel for one in entries[kem.name].revealed}
            result = not_emitted(kem.name, kernels) or damaged_keys(kem, thorough)
            yield replace(result, suite=result.suite + suffix)
    yield from map(keygen_alone, _keygen_only(firmware, entries).values())


def _from_files(
    firmware: Firmware, entries: _Entries, files: Sequence[VectorFile]
) -> Iterator[SuiteResult]:
    """Only the plain form says what is skipped, and whether a file is of no use."""
    (_, plain), *others = _forms(firmware, entries)
    partial = _keygen_only(firmware, entries)
    cut = [
        replace(file, cases=tuple(key_pair(c) if c.scheme in partial else c for c in file.cases))
        for file in files
    ]
    yield from known_answers(plain | partial, cut)
    for suffix, kems in others:
        for file in files:
            own = tuple(case for case in file.cases if case.scheme in kems and not case.skipped)
            for result in known_answers(kems, [replace(file, cases=own)]) if own else ():
                yield replace(result, suite=result.suite + suffix)


def _on_one_core(component: Component, name: str, target: Target) -> list[dict[str, CallResult]]:
    image = build_firmware(component, target, Build(defines=("KEMGEN_PORT_NONE",)))
    operations = component.manifest.schemes[name].operations
    with started(image, target) as alone:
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
