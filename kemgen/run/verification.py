"""Verifying a component on disk: which suites apply to it, run in the firmware."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kemgen.errors import InputError
from kemgen.run import package
from kemgen.run.bench import one_round
from kemgen.run.build import Build, Component, build_firmware, started
from kemgen.run.firmware import CallResult, Firmware
from kemgen.run.kem import KEY_FORMS, EmittedKem
from kemgen.targets.description import Target
from kemgen.verify.kem import Kem
from kemgen.verify.schemes import SCHEMES
from kemgen.verify.suites import SuiteResult, built_in, keygen_alone, known_answers
from kemgen.verify.vectors import VectorFile

_ROUNDS_AGAINST_ONE_CORE = 20


def verify_component(
    component: Component, names: Sequence[str], target: Target, files: Sequence[VectorFile] = ()
) -> Iterator[SuiteResult]:
    """The cases of `files`, or without any, the suites that need no data."""
    chosen = component.scheme_names(names)
    if files and not any(name in SCHEMES for name in chosen):
        raise InputError(f"known-answer files are for KEMs, and {component.folder} holds none.")
    # A board runs one image at a time. It gets only the schemes named, as it does for `bench`.
    alone = {n: _on_one_core(component, n, target) for n in chosen if not (n in SCHEMES or files)}

    def results(firmware: Firmware) -> Iterator[SuiteResult]:
        entries = component.manifest.schemes
        for suffix, form, needed in KEY_FORMS:
            offered = [n for n in chosen if n in SCHEMES and needed in entries[n].operations]
            kems = {name: form(firmware, name, entries[name]) for name in offered}
            for result in _suites(kems, files, target):
                yield replace(result, suite=result.suite + suffix)
        for name in chosen:
            if name in SCHEMES and "decaps" not in entries[name].operations:
                yield from keygen_alone(EmittedKem(firmware, name, entries[name]), files)
        for name, rounds in alone.items():
            yield _against_one_core(component, name, rounds, firmware)

    if package.is_package(component, target):
        for kind in package.BUILDS:
            with package.loaded(component, chosen, kind) as firmware:
                yield from (replace(r, suite=f"{r.suite} ({kind})") for r in results(firmware))
    else:
        build = Build(schemes=tuple(names) if target.port else ())
        with started(build_firmware(component, target, build), target) as firmware:
            yield from results(firmware)


def _suites(
    kems: Mapping[str, Kem], files: Sequence[VectorFile], target: Target
) -> Iterator[SuiteResult]:
    if files and kems:
        yield from known_answers(kems, files)
    for kem in () if files else kems.values():
        yield from built_in(kem, thorough=target.source == "host", slow=target.slow)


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
