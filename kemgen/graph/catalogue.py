"""Finding schemes: ours by name in the graphs folder, and the user's in a Python file."""

import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path

from kemgen.errors import InputError, KemgenError, unknown
from kemgen.families import families, family_by_scheme
from kemgen.files import MEGABYTE, read_text
from kemgen.graph.builder import Graph
from kemgen.graph.model import GraphError, Operation, Scheme, TaskGraph, identifier
from kemgen.graph.prepared import prepared_operations

# A scheme gets a Kconfig option beside these.
_KCONFIG_OPTIONS = ("force_c", "iram", "kconfig", "worker_core", "worker_priority")


def scheme_names() -> list[str]:
    return list(family_by_scheme())


def default_names() -> list[str]:
    return [name for family in families() for name in family.defaults]


def _folded(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())


def canonical_name(name: str) -> str | None:
    """Our name for a scheme, however it is spelt: `768`, `MLKEM768`, `ml_kem_768`."""
    spellings = {known: known for known in scheme_names()}
    spellings |= {alias: to for family in families() for alias, to in family.aliases.items()}
    return next((to for text, to in spellings.items() if _folded(text) == _folded(name)), None)


def scheme_name(name: str) -> str:
    """The name that `load_scheme` would give it."""
    if name.lower().endswith(".py"):
        return identifier(Path(name).stem)
    known = canonical_name(name)
    if known is None and os.path.isfile(name):  # noqa: PTH113 - Path's raises for too long a name
        raise InputError(
            f"{name} is not in a format that this command reads. A graph that gives code is "
            "Python (.py). `schedule` and `compare` also read plain task graphs in DOT (.dot, "
            ".gv), STG (.stg) and JSON (.json)."
        )
    if known is None:
        raise unknown("scheme", name, scheme_names())
    return known


@cache
def _built_in(name: str) -> Scheme:
    family = family_by_scheme()[name]
    build: Callable[[], Scheme] = family.module(family.names[name]).SCHEMES[name]
    return build()


def built_in(scheme: str, operation: str, variant: str | None = None) -> TaskGraph:
    """An operation of one of our schemes, for `Graph.include`. By default, its fastest variant."""
    name = canonical_name(scheme)
    if name is None:
        raise unknown("scheme", scheme, scheme_names())
    # A prepared key's layout belongs to the function that made it.
    found = _built_in(name).operations
    operations = {o.name: o for o in found if not any(b.opaque_type for b in o.parameters)}
    if operation not in operations:
        raise unknown("operation", operation, operations)
    variants = {graph.variant: graph for graph in operations[operation].variants}
    if variant is not None and variant not in variants:
        raise unknown("variant", variant, variants)
    return variants[variant or next(iter(variants))]


def load_scheme(name: str) -> Scheme:
    """One of ours, or the graphs of a .py file."""
    return _from_file(Path(name)) if name.lower().endswith(".py") else _built_in(scheme_name(name))


def load_schemes(names: Sequence[str]) -> list[Scheme]:
    """The schemes named, each once, or the default ones."""
    schemes: dict[str, Scheme] = {}
    for scheme in map(load_scheme, names or default_names()):
        if schemes.setdefault(scheme.symbol, scheme).source != scheme.source:
            raise GraphError(f"two of the graphs would both be {scheme.symbol!r} in C; rename one.")
    return list(schemes.values())


def _from_file(path: Path) -> Scheme:
    name = identifier(path.stem)
    if not re.match("[a-z]", name) or canonical_name(name) or name in _KCONFIG_OPTIONS:
        raise GraphError(
            f"{path}: its name becomes part of the C names, so it must start with a letter and "
            "differ from the built-in schemes and options."
        )
    variants: dict[str, list[TaskGraph]] = {}
    for graph in _run_file(path):
        variants.setdefault(graph.name, []).append(graph.finish())
    if not variants:
        raise GraphError(f"{path} leaves no Graph, or list of them, in a top-level variable.")
    for graphs in variants.values():
        _check_variants(path, graphs)
    operations = tuple(Operation(tuple(graphs)) for graphs in variants.values())
    keys = [buffer.name for one in operations for buffer in one.parameters if buffer.key]
    shared = len(set(keys)) < len(keys)
    operations += tuple(
        more for one in operations for more in prepared_operations(name, one, shared)
    )
    names = [operation.name for operation in operations]
    if repeated := [one for one in names if names.count(one) > 1 or f"{one}_derand" in names]:
        raise GraphError(f"{path}: two functions would be named after {repeated[0]!r}; rename one.")
    return Scheme(name, name, operations, source=path)


def _check_variants(path: Path, graphs: list[TaskGraph]) -> None:
    operation = graphs[0].operation
    if len({graph.variant for graph in graphs}) < len(graphs):
        raise GraphError(f"{path}: two graphs are named {operation!r}; give each its own variant.")
    if len({graph.parameters for graph in graphs}) > 1:
        raise GraphError(f"{path}: the variants of {operation!r} differ in inputs or outputs.")
    work: dict[str, str] = {}
    for task in (task for graph in graphs for task in graph.tasks):
        if work.setdefault(task.name, task.work) != task.work:
            raise task.error("shares its name, and so its cost, with another variant's other call")


def _run_file(path: Path) -> list[Graph]:
    text = read_text(path, 10 * MEGABYTE)
    location = str(path.resolve())
    namespace: dict[str, object] = {"__name__": "__kemgen_graph__", "__file__": location}
    sys.modules["__kemgen_graph__"] = type(sys)("__kemgen_graph__")  # dataclasses look it up
    try:
        with _importing_from(path.resolve().parent), redirect_stdout(sys.stderr):
            exec(compile(text, location, "exec"), namespace)
    except KemgenError:
        raise
    except SyntaxError as error:
        raise GraphError(f"{path}:{error.lineno}: {error.msg}.") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f":{f.lineno}" for f in reversed(frames) if f.filename == location), "")
        raise GraphError(f"{path}{line}: {type(error).__name__}: {error}") from error
    values = [v for top in namespace.values() for v in (top if isinstance(top, list) else [top])]
    return list({id(graph): graph for graph in values if isinstance(graph, Graph)}.values())


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """A graph file's neighbours are forgotten afterwards, as another's may have the same names."""
    known = {name.partition(".")[0] for name in sys.modules}
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in list(sys.modules):
            top = name.partition(".")[0]
            if top not in known and ((folder / top).is_dir() or (folder / f"{top}.py").is_file()):
                del sys.modules[name]
