"""Finding schemes: ours by name in the graphs folder, and the user's in a Python file."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from kemgen.errors import InputError, unknown
from kemgen.families import families, family_by_scheme
from kemgen.graph.model import GraphError, Scheme, TaskGraph, identifier
from kemgen.graph.schemes import scheme_of, with_kind
from kemgen.graph.user_code import graphs_in

# Each scheme gets a Kconfig option of its own name, which must not clash with these.
_KCONFIG_OPTIONS = ("force_c", "iram", "kconfig", "worker_core", "worker_priority")


def scheme_names() -> list[str]:
    return list(family_by_scheme())


def default_names() -> list[str]:
    return [name for family in families() for name in family.defaults]


def _folded(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower())


def canonical_name(name: str) -> str | None:
    """Return a built-in scheme's name, from an alias or from any case and punctuation."""
    spellings = {known: known for known in scheme_names()}
    spellings |= {alias: to for family in families() for alias, to in family.aliases.items()}
    return next((to for text, to in spellings.items() if _folded(text) == _folded(name)), None)


def scheme_name(name: str) -> str:
    """Return the name that `load_scheme` would give a scheme, without loading the scheme."""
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
    scheme = with_kind(build())
    return replace(scheme, references=scheme.kind.built_in_references(name) or scheme.references)


def built_in(scheme: str, operation: str, variant: str | None = None) -> TaskGraph:
    """An operation of one of our schemes, for `Graph.include`. By default, its fastest variant."""
    name = canonical_name(scheme)
    if name is None:
        raise unknown("scheme", scheme, scheme_names())
    # Operations on prepared keys cannot be included, since the layout of such a key is private.
    found = _built_in(name).operations
    operations = {o.name: o for o in found if not any(b.opaque_type for b in o.parameters)}
    if operation not in operations:
        raise unknown("operation", operation, operations)
    variants = {graph.variant: graph for graph in operations[operation].variants}
    if variant is not None and variant not in variants:
        raise unknown("variant", variant, variants)
    return variants[variant or next(iter(variants))]


def load_scheme(name: str) -> Scheme:
    """Load a built-in scheme by its name, or the graphs of a .py file by its path."""
    return _from_file(Path(name)) if name.lower().endswith(".py") else _built_in(scheme_name(name))


def load_schemes(names: Sequence[str]) -> list[Scheme]:
    """Load each named scheme once. With no names, load the default schemes."""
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
    graphs = graphs_in(path)
    if not graphs:
        raise GraphError(f"{path} leaves no Graph, or list of them, in a top-level variable.")
    return replace(scheme_of(name, graphs, path), source=path)
