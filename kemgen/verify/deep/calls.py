"""Groups of calls that differ only in their secrets, and so must look alike from outside."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from kemgen.emit.manifest import Argument, OperationEntry
from kemgen.kinds.record import flip_bit
from kemgen.verify.cases import noise
from kemgen.verify.suites import Suites

NO_SECRET = "no operation takes a secret."

_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Call:
    operation: OperationEntry
    inputs: Mapping[str, bytes]  # random bytes too
    misaligned: bool = False
    generator_fails: bool = False  # the random generator writes its bytes, and then reports failure


@dataclass(frozen=True)
class CallGroup:
    label: str
    first: Call
    others: Mapping[str, Call]  # by how each differs from the first
    forged: Call | None = None  # has another ciphertext, so only its addresses must agree


def secret_mask(argument: Argument) -> bytes:
    """Return a mask of the argument, with 0xFF for each secret byte and 0 for each public one."""
    mask = bytearray(b"\xff" if argument.secret else b"\0") * argument.size_bytes
    for part in argument.public:
        mask[part.start : part.stop] = bytes(part.stop - part.start)
    return bytes(mask)


def takes_secret(operation: OperationEntry) -> bool:
    return any(any(secret_mask(argument)) for argument in _inputs(operation))


def honest_calls(
    operations: Mapping[str, OperationEntry], run: Callable[[Call], Mapping[str, bytes]]
) -> Iterator[tuple[str, Call]]:
    """Run each operation on valid inputs, and yield the call.

    An input is the latest value of the same name and size, so keys are real and ciphertexts are
    accepted.
    """
    known: dict[tuple[str, int], bytes] = {}
    for name, operation in operations.items():
        for argument in _inputs(operation):
            key = argument.name, argument.size_bytes
            known.setdefault(key, noise(argument.name, argument.size_bytes))
        call = Call(operation, {a.name: known[a.name, a.size_bytes] for a in _inputs(operation)})
        known |= {(output, len(value)): value for output, value in run(call).items()}
        yield name, call


def call_groups(
    name: str, honest: Call, *, thorough: bool, forgeable: str | None = None
) -> Iterator[CallGroup]:
    """Yield the groups of calls to compare for one operation, or none if it takes no secret.

    With `thorough`, unusual inputs get groups too.
    """
    if not takes_secret(honest.operation):
        return

    def group(label: str, first: Call) -> CallGroup:
        return CallGroup(label, first, {"other secrets": _with_secrets(first, noise)})

    usual = group(name, honest)
    if forgeable and forgeable in honest.inputs:
        forgery = {**honest.inputs, forgeable: flip_bit(honest.inputs[forgeable], 0)}
        usual = replace(usual, forged=replace(honest, inputs=forgery))
    if not thorough:
        yield usual
        return
    extremes = {
        "secrets of zeroes": _with_secrets(honest, _zeroes),
        "secrets of ones": _with_secrets(honest, lambda _, size: b"\xff" * size),
    }
    yield replace(usual, others={**usual.others, **extremes})
    for label, call in _unusual_calls(name, honest):
        yield group(label, call)


def every_course(
    scheme: Suites,
    run: Callable[[Call], tuple[Mapping[str, bytes], _Found]],
) -> Iterator[tuple[str, _Found]]:
    """Run each operation down every path that public values can choose.

    `run` returns a call's outputs and a finding, and each finding is yielded with a label. Made-up
    secrets give a damaged key, and so also cover the path that refuses one.
    """
    last: list[_Found] = []

    def outputs(call: Call) -> Mapping[str, bytes]:
        made, found = run(call)
        last[:] = [found]
        return made

    for name, honest in honest_calls(scheme.entry.operations, outputs):
        yield name, last[0]
        others = dict(_unusual_calls(name, honest))
        others[f"{name}, with other secrets"] = _with_secrets(honest, noise)
        # Random bytes that are all zero could make the operation retry until it gives up.
        if all(argument.role != "random" for argument in honest.operation.arguments):
            others[f"{name}, with secrets of zeroes"] = _with_secrets(honest, _zeroes)
        for label, inputs in scheme.rare_inputs(name).items():
            others[f"{name}, with {label}"] = replace(honest, inputs={**honest.inputs, **inputs})
        for label, call in others.items():
            if call != honest:
                yield label, run(call)[1]


def _unusual_calls(name: str, honest: Call) -> Iterator[tuple[str, Call]]:
    arguments = _inputs(honest.operation)
    yield f"{name}, misaligned", replace(honest, misaligned=True)
    if strangers := {a.name: b"\xff" * a.size_bytes for a in arguments if a.untrusted}:
        invalid = replace(honest, inputs={**honest.inputs, **strangers})
        yield f"{name}, with 0xFF for {' and '.join(strangers)}", invalid
    if any(argument.role == "random" for argument in arguments):
        yield f"{name}, with a failing generator", replace(honest, generator_fails=True)


def _inputs(operation: OperationEntry) -> list[Argument]:
    return [argument for argument in operation.arguments if argument.role != "output"]


def _zeroes(name: str, size: int) -> bytes:
    return bytes(size)


def _with_secrets(call: Call, make: Callable[[str, int], bytes]) -> Call:
    inputs = {}
    for argument in _inputs(call.operation):
        new = make(f"another {argument.name}", argument.size_bytes)
        choices = zip(call.inputs[argument.name], new, secret_mask(argument), strict=True)
        inputs[argument.name] = bytes(fresh if secret else kept for kept, fresh, secret in choices)
    return replace(call, inputs=inputs)
