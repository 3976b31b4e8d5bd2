"""The suites for all that a known answer cannot show: generators, self-tests, misuse and syncs.

Most are C, in firmware_host/checks, and repeat the firmware's last call with one thing wrong. So
they apply to any graph, and need no reference.
"""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import shake_128, shake_256
from pathlib import Path

from kemgen.emit.manifest import OperationEntry, SchemeEntry
from kemgen.emit.text import render
from kemgen.errors import CheckError
from kemgen.locations import FIRMWARE
from kemgen.run.build import Build, Component, build_firmware
from kemgen.run.firmware import CallResult, Firmware, signed
from kemgen.targets.description import Target
from kemgen.verify.cases import difference
from kemgen.verify.kem import Rejected
from kemgen.verify.reference import flip_bit
from kemgen.verify.schemes import SCHEMES
from kemgen.verify.suites import SuiteResult, tally

_CHECKS = FIRMWARE / "checks"
_INCLUDED = ("port_freertos.c", "port_posix.c", "random_sources.c", "self_tests.c")
_ML_KEM_KERNELS = {"src/mlkem_arithmetic.c", "src/mlkem_encode.c", "src/mlkem_ntt.c"}
_EVERY_BYTE = 0x100  # as in check_self_tests.c.j2
_GUARD = b"\xcc" * 8
_ERR_LENGTH, _ERR_RANDOM = -3, -5
_MOST_RANDOM_PLACES = 128

ALL_PASSES = 32  # of check_mlkem.c, which then has had every value in every place of a loop

_Outcomes = Iterator[tuple[str, str | None]]


def can_check(target: Target) -> bool:
    """A board runs only the plain firmware, and an AVR has no room for the checks."""
    return not (target.port or target.ram_bytes or target.isa == "wasm")


def checking_firmware(component: Component, target: Target, build: Build) -> Path:
    """The firmware with the checks, some of which include a file of the component."""
    tested = _self_tested(component)
    has_ml_kem = component.manifest.files.keys() >= _ML_KEM_KERNELS
    own = [path for path in sorted(_CHECKS.glob("*.c")) if has_ml_kem or "mlkem" not in path.name]
    defines = (
        "FIRMWARE_CHECKS",
        *["CHECK_MLKEM"] * has_ml_kem,
        *["CHECK_SELF_TESTS"] * bool(tested),
    )
    with tempfile.TemporaryDirectory(prefix="kemgen-") as folder:
        if tested:
            schemes = [
                {"macro": one.macro, "prefix": one.operations["keygen"].function[: -len("_keygen")]}
                for one in tested.values()
            ]
            own.append(Path(folder, "check_self_tests.c"))
            text = render("firmware", "check_self_tests.c.j2", schemes=schemes)
            own[-1].write_text(text, encoding="utf-8")
        whole = replace(
            build,
            defines=(*build.defines, *defines),
            sources=(*build.sources, *own),
            include_dirs=(_CHECKS,),
            left_out=_INCLUDED,
        )
        return build_firmware(component, target, whole)


def _self_tested(component: Component) -> dict[str, SchemeEntry]:
    schemes = component.manifest.schemes.items()
    whole = {"keygen", "encaps", "decaps"}
    return {n: one for n, one in schemes if n in SCHEMES and whole <= one.operations.keys()}


@dataclass(frozen=True)
class _Call:
    name: str
    entry: OperationEntry
    inputs: Mapping[str, bytes]
    result: CallResult

    @property
    def random(self) -> str | None:
        """The name of its random argument."""
        return next((a.name for a in self.entry.arguments if a.role == "random"), None)


@dataclass(frozen=True)
class Contract:
    """The checks of one running `checking_firmware`. They try more where they are `thorough`."""

    component: Component
    firmware: Firmware
    thorough: bool
    can_fork: bool = True

    def rows(self, names: Sequence[str]) -> Iterator[SuiteResult]:
        for name in names:
            yield from self.of_scheme(name)
        yield from self.shared(names[0])

    def of_scheme(self, name: str) -> Iterator[SuiteResult]:
        calls = list(self._honest_calls(name))
        suites = {
            "each core held back": self._held(calls),
            "fresh randomness": self._fresh(name, calls),
            "failing generator": self._each("no_draws", (call for call in calls if call.random)),
            "misuse": self._misuse(calls),
            "self-tests": self._self_tests(name, calls),
        }
        return _rows(name, suites)

    def shared(self, name: str) -> Iterator[SuiteResult]:
        """What all schemes share is checked once, with the calls of one."""
        suites = {
            "context": self._context(list(self._honest_calls(name))),
            "generators": self._generators(),
            "kernels": self.kernels(range(ALL_PASSES if self.thorough else 1)),
        }
        return _rows(name, suites)

    def kernels(self, passes: Iterable[int]) -> _Outcomes:
        yield from self._check("bytes", "the byte kernels")
        if self.component.manifest.files.keys() >= _ML_KEM_KERNELS:
            for number in passes:
                yield from self._check("mlkem", f"ML-KEM's kernels, pass {number}", number)

    def stack(self, name: str) -> _Outcomes:
        return self._each("stack", list(self._honest_calls(name)))

    def allocated(self, name: str) -> _Outcomes:
        return self._each("allocated", [next(self._honest_calls(name))])

    def _check(self, name: str, label: str, number: int = 0) -> _Outcomes:
        """Nothing, if the check does not apply to this build."""
        try:
            verdict, *words = self.firmware.link.ask(f"check {name} {number:x}")
        except CheckError as error:
            raise CheckError(f"{label}: {error}") from error
        if verdict == "passed":
            yield label, None
        elif verdict == "failed":
            yield label, " ".join(words[1:]).replace("#", str(int(words[0], 16)))

    def _honest_calls(self, name: str) -> Iterator[_Call]:
        """An input is the last value of its name and size, so keys are real."""
        known: dict[tuple[str, int], bytes] = {}
        for operation, entry in self.component.manifest.schemes[name].operations.items():
            inputs = {
                a.name: known.setdefault((a.name, a.size_bytes), _noise(a.name, a.size_bytes))
                for a in entry.arguments
                if a.role != "output"
            }
            result = self.firmware.call(entry, inputs)
            known |= {(output, len(value)): value for output, value in result.outputs.items()}
            yield _Call(operation, entry, inputs, result)

    def _each(self, check: str, calls: Iterable[_Call], label: str = "{}") -> _Outcomes:
        for call in calls:
            self.firmware.call(call.entry, call.inputs, outputs=False)
            yield from self._check(check, label.format(call.name))

    def _held(self, calls: Sequence[_Call]) -> _Outcomes:
        """Some values, such as the rejection key, reach an output only if an input is wrong."""
        shared = [call for call in calls if call.entry.cores > 1]
        yield from self._each("held", shared)
        for call in shared:
            untrusted = (a for a in call.entry.arguments if a.untrusted)
            if noise := {a.name: _noise("a stranger's", a.size_bytes) for a in untrusted}:
                wrong = replace(call, inputs={**call.inputs, **noise})
                yield from self._each("held", [wrong], f"{{}} of noise for {' and '.join(noise)}")

    def _fresh(self, name: str, calls: Sequence[_Call]) -> _Outcomes:
        for call in calls:
            if call.random and call.result.status == 0:
                yield from self._each("draws", [call])
                if name in SCHEMES:  # a user's graph may draw only to blind a result
                    yield from self._random_bytes_matter(name, call, call.random)

    def _random_bytes_matter(self, name: str, call: _Call, random: str) -> _Outcomes:
        """Only a reference can say which single bytes must change the outputs."""
        drawn = call.inputs[random]

        def changes(other: bytes) -> bool:
            result = self.firmware.call(call.entry, {**call.inputs, random: other})
            return result.outputs != call.result.outputs

        ignored = "the outputs stayed the same"
        fault = None if changes(_noise("other bytes", len(drawn))) else ignored
        yield f"{call.name} with other random bytes", fault
        if call.name in ("keygen", "encaps") and self.thorough:
            for byte in range(len(drawn) - 1, -1, -(len(drawn) // _MOST_RANDOM_PLACES + 1)):
                other = flip_bit(drawn, 8 * byte + 4)  # a bit that X25519 never clamps
                is_right = changes(other) or _reference(name, call, other) == call.result.outputs
                yield f"{call.name} with random byte {byte} changed", None if is_right else ignored

    def _misuse(self, calls: Sequence[_Call]) -> _Outcomes:
        yield from self._each("null", calls, "{} with a NULL buffer")
        measured = (call for call in calls if any(a.untrusted for a in call.entry.arguments))
        yield from self._each("lengths", measured, "{} with a wrong length")
        yield from self._each("closed", calls, "{} without an open context")
        yield from self._each("overlap", calls, "{} with buffers that overlap")
        yield from self._each("reentry", (c for c in calls if c.random), "{} from its generator")

    def _self_tests(self, name: str, calls: Sequence[_Call]) -> _Outcomes:
        if name in (tested := list(_self_tested(self.component))):
            number = tested.index(name) + _EVERY_BYTE * self.thorough
            yield from self._check("self_test", "the self-test", number)
            keygen = next(call for call in calls if call.name == "keygen")
            self.firmware.call(keygen.entry, keygen.inputs, outputs=False)
            yield from self._check("pairwise", "the pairwise test", number)

    def _context(self, calls: Sequence[_Call]) -> _Outcomes:
        """A call can be stopped half way, for others to meet it, only in its generator."""
        drawing = [call for call in calls if call.random][:1]
        first = drawing or calls[:1]
        yield from self._each("life", first, "opening and closing")
        yield from self._check("system", "what it asks of the system")
        yield from self._check("many", "many contexts")
        yield from self._each("turns", first, "two callers of {}")
        yield from self._each("closing", drawing, "closing during {}")
        yield from self._each("priorities", drawing, "priorities during {}")
        yield from self._each("fork", first if self.can_fork else [], "{} after a fork")

    def _generators(self) -> _Outcomes:
        yield from self._check("sources", "the system's generators")
        if misuse := list(self._check("drbg_misuse", "the DRBG")):
            yield from misuse
            yield from self._drbg_against_its_model()
            yield from self._check("drbg_shared", "the DRBG, shared")

    def _drbg_against_its_model(self) -> _Outcomes:
        """The seeds end just before, at and just after the ends of SHAKE256's blocks."""
        key = bytes(32)

        def step(
            label: str, request: str, status: int = 0, drawn: bytes | None = None
        ) -> _Outcomes:
            found, output = self.firmware.link.ask(f"drbg {request}")
            fault = None
            if (got := signed(int(found, 16))) != status:
                fault = f"the status is {got}, not {status}"
            elif drawn is not None and (wrong := difference(drawn + _GUARD, bytes.fromhex(output))):
                fault = f"the output {wrong}"
            yield f"the DRBG, {label}", fault

        yield from step("a wipe", "wipe")
        yield from step("a seed of 31 bytes", f"seed {bytes(31).hex()}", _ERR_LENGTH)
        yield from step("a draw before any seed", "draw 1", _ERR_RANDOM)
        for size, length in ((32, 32), (64, 0), (102, 1), (103, 31), (104, 33), (300, 200)):
            seed, how = _noise("seed", size), "source" if size == 64 else "seed"
            key, drawn = shake_256(key + b"\0" + seed).digest(32), b""
            yield from step(f"a seed of {size} bytes", f"{how} {seed.hex()}")
            while len(drawn) < length:
                block = shake_256(key + b"\1").digest(64)
                key, drawn = block[:32], drawn + block[32:]
            yield from step(f"a draw of {length} bytes", f"draw {length:x}", 0, drawn[:length])
        yield from step("a wipe", "wipe")
        yield from step("a draw after a wipe", "draw 1", _ERR_RANDOM)


def _rows(scheme: str, suites: Mapping[str, _Outcomes]) -> Iterator[SuiteResult]:
    """A suite with no case that applies has no row."""
    rows = (tally(scheme, suite, outcomes) for suite, outcomes in suites.items())
    return (row for row in rows if row.passed or row.failed)


def _noise(purpose: str, size: int) -> bytes:
    return shake_128(purpose.encode()).digest(size)


def _reference(name: str, call: _Call, random: bytes) -> dict[str, bytes] | None:
    try:
        if call.name == "keygen":
            return dict(zip(("ek", "dk"), SCHEMES[name].keygen(random), strict=True))
        return dict(zip(("ct", "ss"), SCHEMES[name].encaps(call.inputs["ek"], random), strict=True))
    except Rejected:
        return None
