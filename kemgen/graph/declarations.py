"""Declaring kernels: a C function's files, and what it does to each of its parameters."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from kemgen.graph.model import Kernel, Length, Parameter, Phase, Pointer, Value
from kemgen.graph.refusals import caller, check_identifier, check_labels, known_type, refusal


def reads(ctype: str = "uint8_t", count: int | None = None) -> Pointer:
    """A pointer to elements that the kernel only reads; `count` of them, if that is fixed."""
    return Pointer(known_type(ctype), count, reads=True, writes=False)


def writes(ctype: str = "uint8_t", count: int | None = None) -> Pointer:
    """A pointer to elements that the kernel overwrites, every one of them."""
    return Pointer(known_type(ctype), count, reads=False, writes=True)


def updates(ctype: str = "uint8_t", count: int | None = None) -> Pointer:
    """A pointer to elements that the kernel reads and changes."""
    return Pointer(known_type(ctype), count, reads=True, writes=True)


def length(of: str) -> Length:
    """The number of elements behind the pointer parameter `of`. Tasks do not pass it."""
    return Length(of)


def value() -> Value:
    """An integer constant."""
    return Value()


class Library:
    """C sources and the headers that declare their functions, relative to the calling file."""

    def __init__(self, *files: str | Path) -> None:
        folder = caller()[0].parent
        self._files = tuple((folder / name).resolve() for name in files)
        for path in self._files:
            if not re.fullmatch(r"[\w.-]+\.[ch]", path.name, re.ASCII):
                raise refusal(f"{path.name!r} is not a .c or .h file with a plain name")
            if not path.is_file():
                raise refusal(f"the kernel file {path} does not exist")
        if not any(path.suffix == ".h" for path in self._files):
            raise refusal("a Library needs the header that declares its functions")

    def kernel(
        self,
        function: str,
        parameters: dict[str, Parameter],
        *,
        stage: str | None = None,
        resource: str | None = None,
        may_fail: bool = False,
        reruns: bool = False,
        in_place: bool = False,
        copies: bool = False,
        reveals: str | None = None,
        engine: str | None = None,
        starts: str | None = None,
        collects: str | None = None,
        wait: str | None = None,
        on_engine: Kernel | None = None,
    ) -> Kernel:
        """Declare a C function, with its parameters in order."""
        check_identifier(function)
        check_labels(stage=stage, resource=resource)
        for name, parameter in parameters.items():
            if not isinstance(parameter, Parameter):
                kinds = "reads(), writes(), updates(), length() or value()"
                raise refusal(f"parameter {name!r} of {function} must be {kinds}")
            if isinstance(parameter, Length) and not isinstance(
                parameters.get(parameter.of), Pointer
            ):
                raise refusal(f"{function} has no pointer {parameter.of!r} to take the length of")
        revealed = parameters.get(reveals or "")
        if reveals and not (isinstance(revealed, Pointer) and revealed.writes and revealed.count):
            raise refusal(
                f"{function} can reveal only what it writes with a count, not {reveals!r}"
            )
        if may_fail and reruns:
            raise refusal(f"{function} has one result, so it may have one of may_fail and reruns")
        declared, marks = tuple(parameters.items()), (may_fail or reruns, in_place, copies, reveals)
        kernel = Kernel(
            function, declared, self._files, stage or function, resource, *marks, reruns=reruns
        )
        uses = {Phase.WHOLE: engine, Phase.START: starts, Phase.COLLECT: collects}
        return _with_engine(kernel, uses, wait, on_engine)


def _with_engine(
    kernel: Kernel, uses: Mapping[Phase, str | None], wait: str | None, other: Kernel | None
) -> Kernel:
    function = kernel.function
    named = [(phase, engine) for phase, engine in uses.items() if engine is not None]
    if len(named) + (other is not None) + (kernel.resource is not None) > 1:
        raise refusal(
            f"{function} may have one of resource, engine, starts, collects and on_engine"
        )
    if (uses[Phase.COLLECT] is None) != (wait is None):
        raise refusal(f"{function} needs both collects and wait, or neither")
    if wait is not None:
        check_identifier(wait)
    for phase, engine in named:
        check_identifier(engine)
        return replace(kernel, engine=engine, phase=phase, wait=wait)
    if other is None:
        return kernel
    if not isinstance(other, Kernel) or other.engine is None or other.phase is not Phase.WHOLE:
        raise refusal(f"on_engine of {function} must be a kernel that names its engine")
    alike = ("in_place", "copies", "reveals", "reruns", "parameters")
    if any(getattr(kernel, name) != getattr(other, name) for name in alike):
        raise refusal(f"{other.function} must be declared as {function} is, to stand in for it")
    return replace(kernel, on_engine=other)
