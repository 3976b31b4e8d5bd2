"""The C functions of an operation: their parameters, and the checks of their arguments."""

from dataclasses import dataclass

from kemgen.emit import attempts
from kemgen.emit.shares import pointer_declaration
from kemgen.emit.text import braced, call
from kemgen.graph.model import Buffer, Operation, Role, Scheme, TaskGraph


@dataclass(frozen=True)
class Function:
    declaration: str
    summary: str
    forwards: str = ""  # if it only calls the Entry, that call


@dataclass(frozen=True)
class CheckedBuffer:
    """A row of the table by which the runtime finds overlaps and zeroes outputs."""

    field: str  # its field in the struct of arguments
    is_output: bool
    size: str


@dataclass(frozen=True)
class Entry:
    """The function that checks the arguments and runs the job."""

    declaration: str
    initialiser: str
    length_check: str
    pointer_check: str
    given: str
    buffers: tuple[CheckedBuffer, ...]
    attempt: str = ""  # the initialiser of its kemgen_attempt_t, if it has one


def function_name(scheme: Scheme, operation: Operation) -> str:
    return f"kemgen_{scheme.symbol}_{operation.name}"


def size_macro(scheme: Scheme, name: str) -> str:
    return f"KEMGEN_{scheme.symbol}_{name}_BYTES".upper()


def callers_buffers(operation: Operation) -> list[Buffer]:
    return [buffer for buffer in operation.parameters if buffer.role is not Role.RANDOM]


def random_buffer(operation: Operation) -> Buffer | None:
    return next((buffer for buffer in operation.parameters if buffer.role is Role.RANDOM), None)


def passed_buffers(operation: Operation) -> list[Buffer]:
    """The caller's buffers, and then the bytes that a _derand function is given."""
    return [*callers_buffers(operation), *filter(None, [random_buffer(operation)])]


def functions(
    scheme: Scheme, operation: Operation, chosen: TaskGraph | None = None
) -> tuple[Entry, list[Function]]:
    """The operation's entry and its public functions. Only the entry depends on `chosen`."""
    graph = chosen or operation.variants[0]
    name, random = function_name(scheme, operation), random_buffer(operation)
    buffers = callers_buffers(operation)
    declared, passed = ["kemgen_t *kg"], ["kg"]
    for buffer in buffers:
        declared.append(pointer_declaration(buffer, buffer.name))
        passed.append(buffer.name)
        if buffer.untrusted:
            declared.append(f"size_t {buffer.name}_len")
            passed.append(f"{buffer.name}_len")

    summary = operation.summary or _described(buffers)
    plain = call(f"int {name}", declared)
    pointers = [f"{buffer.name} != NULL" for buffer in buffers]
    if random is None:
        declaration, public = plain, [Function(plain, summary)]
    else:
        inner = f"{operation.name}_call"
        extra = [f"const uint8_t *{random.name}", "bool kemgen_draw"]
        declaration = call(f"KEMGEN_INLINE int {inner}", declared + extra)
        pointers.append(f"(kemgen_draw || {random.name} != NULL)")
        public = [
            Function(plain, summary, call(inner, [*passed, "NULL", "true"])),
            Function(
                call(
                    f"int {name}_derand",
                    [*declared, f"const uint8_t {random.name}[{random.size_bytes}]"],
                ),
                f"The same, with {random.name} in place of fresh random bytes. "
                + (operation.derand_note or "For tests only."),
                call(inner, [*passed, random.name, "false"]),
            ),
        ]

    def size(buffer: Buffer) -> str:
        if buffer.opaque_type:
            return f"sizeof({buffer.opaque_type})"
        named = scheme.sizes.get(buffer.name) == buffer.size_bytes
        return size_macro(scheme, buffer.name) if named else str(buffer.size_bytes)

    attempt = f"{{.given = {random.name}}}" if random and attempts.has_attempts(graph) else ""
    checked = passed_buffers(operation)
    fields = [buffer.name for buffer in checked] + ([f"&{attempts.FIELD}"] if attempt else [])
    entry = Entry(
        declaration,
        initialiser=braced(fields),
        length_check=" || ".join(f"{b.name}_len != {size(b)}" for b in buffers if b.untrusted),
        pointer_check=" && ".join(pointers),
        given=random.name if random and not graph.random_parts else "NULL",
        attempt=attempt,
        buffers=tuple(CheckedBuffer(b.name, b.role is Role.OUTPUT, size(b)) for b in checked),
    )
    return entry, public


def _described(buffers: list[Buffer]) -> str:
    def listed(role: Role) -> str:
        return ", ".join(f"{b.name}[{b.count}]" for b in buffers if b.role is role) or "nothing"

    return f"Reads {listed(Role.INPUT)}, and writes {listed(Role.OUTPUT)}."
