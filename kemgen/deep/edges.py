"""A KEM's rare paths, which random cases seldom reach. Its reference generates every input."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from hashlib import shake_128
from itertools import islice

from kemgen.deep.outcomes import Job, Outcome, at, guarded, skipped
from kemgen.errors import CheckError
from kemgen.run.build import Build, Component, build_firmware, started
from kemgen.run.kem import KEY_FORMS, EmittedKem
from kemgen.run.places import missing_tool
from kemgen.run.sessions import as_shipped
from kemgen.targets.description import Target, load_target
from kemgen.verify.cases import Case, first_fault
from kemgen.verify.digests import ACCUMULATED
from kemgen.verify.kem import Kem, Rejected
from kemgen.verify.reference import HasPoints, counting
from kemgen.verify.schemes import SCHEMES, Scheme, flip_bit
from kemgen.verify.suites import accumulated_run, encaps_fault

_RANDOM_KEYS = 8
_CASES_ON_A_SLOW_CHIP = 16  # of each suite

_Faults = Iterator[tuple[str, str | None]]
_Suites = Mapping[str, Callable[[Kem], _Faults]]


def jobs(component: Component, names: Sequence[str], place: Target) -> Iterator[Job]:
    """Every suite runs on the host, on the component's own chip, and at `place`."""
    host, chip = load_target("host"), load_target(component.manifest.target)
    place = chip if place.port else place  # jobs run side by side, and a board has one port
    whole = (name for name in names if "decaps" in component.manifest.schemes[name].operations)
    for scheme in (SCHEMES[name] for name in whole if name in SCHEMES):
        rounds = max(ACCUMULATED[scheme.name])
        yield from at(host, [partial(accumulated, component, scheme.name, rounds)])
        for target in dict.fromkeys((host, place, chip)):
            suites = {**sampler_suites(scheme), **key_suites(scheme)}
            yield from at(target, [partial(run_suites, component, scheme.name, target, suites)])


def sampler_suites(scheme: Scheme) -> _Suites:
    return {scheme.rare_path: rare_seeds} if scheme.rare_path else {}


def key_suites(scheme: Scheme) -> _Suites:
    if isinstance(scheme, HasPoints):
        return {"invalid keys": invalid_keys, "extreme scalars": extreme_secrets}
    if scheme.checks_keys:
        return {"invalid keys": invalid_keys, "damaged H(ek)": damaged_hashes}
    return {"unchecked keys": unchecked_keys, "damaged H(ek)": trusted_hashes}


def run_suites(
    component: Component, name: str, target: Target, suites: _Suites
) -> Iterator[Outcome]:
    entry = component.manifest.schemes[name]
    most = _CASES_ON_A_SLOW_CHIP if target.slow else None

    def outcomes(suite: str, cases: Callable[[Kem], _Faults]) -> Iterator[Outcome]:
        for build, firmware in as_shipped(component, [name], target):
            for suffix, form, needed in KEY_FORMS:
                if needed in entry.operations:
                    for label, fault in islice(cases(form(firmware, name, entry)), most):
                        yield Outcome(name, suite, label + suffix + build, fault)

    if missing := missing_tool(component, target):
        yield from skipped([name], f"edge vectors ({target.chip})", missing)
        return
    for title, cases in suites.items():
        suite = f"{title} ({target.chip})"
        yield from guarded(name, suite, "the run", outcomes(suite, cases))


def accumulated(component: Component, name: str, rounds: int) -> Iterator[Outcome]:
    host, outcome = load_target("host"), Outcome(name, f"accumulated, {rounds:,}", "the digest")
    try:
        with started(build_firmware(component, host, Build()), host) as firmware:
            kem = EmittedKem(firmware, name, component.manifest.schemes[name])
            digest, _ = accumulated_run(SCHEMES[name], kem, rounds)
    except (CheckError, Rejected) as error:
        yield replace(outcome, fault=f"a call failed: {error}")
        return
    expected = ACCUMULATED[name][rounds]
    fault = None if digest == expected else f"got {digest}, and {expected} is expected"
    yield replace(outcome, fault=fault, cases=rounds)


def rare_seeds(kem: Kem) -> _Faults:
    scheme = SCHEMES[kem.name]
    for label, seed in scheme.rare_seeds():
        yield label, first_fault(kem, Case(kem.name, label, _exchange(scheme, seed)))


def invalid_keys(kem: Kem) -> _Faults:
    scheme = SCHEMES[kem.name]
    for label, ek in scheme.invalid_eks(scheme.keygen(bytes(scheme.sizes["seed"]))[0]):
        yield label, refusal_fault(kem, ek)


def refusal_fault(kem: Kem, invalid_ek: bytes) -> str | None:
    try:
        # Not zeroes, which as a scalar may be refused whatever the key.
        kem.encaps(invalid_ek, b"\1" * SCHEMES[kem.name].sizes["m"])
    except Rejected:
        checked = SCHEMES[kem.name].checks_keys
        return "check_ek accepted it" if checked and kem.check_ek(invalid_ek) else None
    return "encaps accepted it"


def extreme_secrets(kem: Kem) -> _Faults:
    """Random bytes that are all alike, and so scalars whose every window is."""
    scheme = SCHEMES[kem.name]
    for byte in (0x01, 0x55, 0x80, 0xAA, 0xFF):
        label, seed = f"random bytes of {byte:#04x}", bytes([byte]) * scheme.sizes["seed"]
        if byte == 0xFF:  # decaps takes a key or a z that ends in 0xFF for erased flash
            seed = (seed[:31] + b"\x7f") * (len(seed) // 32)
        yield label, first_fault(kem, Case(kem.name, label, _exchange(scheme, seed)))


def unchecked_keys(kem: Kem) -> _Faults:
    """Where nothing is refused, any bytes are a key, and their answer is defined."""
    scheme = SCHEMES[kem.name]
    size, m = scheme.sizes["ek"], counting(scheme.sizes["m"])
    keys = {"zeroes": bytes(size), "ones": b"\xff" * size}
    keys |= {f"random bytes, {n}": shake_128(bytes([n])).digest(size) for n in range(_RANDOM_KEYS)}
    for label, ek in keys.items():
        yield f"ek of {label}", encaps_fault(kem, scheme, ek, m)


def damaged_hashes(kem: Kem) -> _Faults:
    for label, dk in _with_damaged_hashes(SCHEMES[kem.name]):
        yield label, "check_dk accepted it" if kem.check_dk(dk) else None


def trusted_hashes(kem: Kem) -> _Faults:
    """decaps takes H(ek) from dk, so with a wrong one it must reject a good ciphertext."""
    scheme = SCHEMES[kem.name]
    good = _exchange(scheme)
    for label, dk in _with_damaged_hashes(scheme):
        values = {"dk": dk, "ct": good["ct"], "ss": scheme.decaps(dk, good["ct"])}
        yield label, first_fault(kem, Case(kem.name, label, values))


def _with_damaged_hashes(scheme: Scheme) -> Iterator[tuple[str, bytes]]:
    good = _exchange(scheme)
    dk, start = good["dk"], good["dk"].rindex(scheme.hash_ek(good["ek"]))
    for byte in range(32):
        yield f"byte {byte} of H(ek)", flip_bit(dk, 8 * (start + byte) + byte % 8)


def _exchange(scheme: Scheme, seed: bytes = b"") -> dict[str, bytes]:
    seed, m = seed or bytes(scheme.sizes["seed"]), counting(scheme.sizes["m"])
    ek, dk = scheme.keygen(seed)
    ct, ss = scheme.encaps(ek, m)
    return {"seed": seed, "ek": ek, "dk": dk, "m": m, "ct": ct, "ss": ss}
