"""The folders under graphs/, and the one place that imports from them.

Each folder holds a family: the schemes that share code, such as the three sizes of ML-KEM. Its
`__init__.py` only lists their names, and each other module is imported when it is first needed. So
loading one scheme does not load the references or the assembly generators of the others.
"""

import importlib.util
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from kemgen.locations import GRAPHS

# The folder is imported under a private name, since a user's project may have a package "graphs".
_PACKAGE = "_kemgen_graphs"

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Family:
    folder: Path
    names: Mapping[str, str]  # each scheme, and the module that builds its graphs
    aliases: Mapping[str, str]
    defaults: tuple[str, ...]  # the schemes to use when a command names none
    is_standard: bool

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"{_PACKAGE}.{self.folder.name}.{name}")

    def offered(self, module: str, attribute: str, default: Any) -> Any:
        """An attribute of one of the family's modules, or `default` if either is absent."""
        if not self.folder.joinpath(*module.split(".")).with_suffix(".py").is_file():
            return default
        return getattr(self.module(module), attribute, default)


@cache
def families() -> tuple[Family, ...]:
    """Standards come first, so vectors that fit several schemes are taken as a standard's."""
    spec = importlib.util.spec_from_file_location(_PACKAGE, GRAPHS / "__init__.py")
    assert spec is not None
    sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    found = (_family(info.name) for info in pkgutil.iter_modules([str(GRAPHS)]) if info.ispkg)
    return tuple(sorted(found, key=lambda one: (not one.defaults, not one.is_standard)))


def _family(name: str) -> Family:
    declared = vars(importlib.import_module(f"{_PACKAGE}.{name}"))
    return Family(
        GRAPHS / name,
        names=declared.get("NAMES", {}),
        aliases=declared.get("ALIASES", {}),
        defaults=declared.get("DEFAULTS", ()),
        is_standard=declared.get("IS_STANDARD", False),
    )


@cache
def family_by_scheme() -> Mapping[str, Family]:
    return {name: family for family in families() for name in family.names}


class ByScheme(Mapping[str, _Value]):
    """The tables of one name in every family's `module`, as one. A look-up imports one family's."""

    def __init__(self, module: str, table: str) -> None:
        self._module, self._table = module, table

    def _of(self, family: Family) -> Mapping[str, _Value]:
        table: Mapping[str, _Value] = family.offered(self._module, self._table, {})
        return table

    def __getitem__(self, name: str) -> _Value:
        return self._of(family_by_scheme()[name])[name]

    def __iter__(self) -> Iterator[str]:
        return (name for family in families() for name in self._of(family))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def shipped_kernels(pattern: str) -> list[Path]:
    """The files in every family's src/ that match a pattern such as `xtensa/*.S`, by name."""
    return sorted(GRAPHS.glob(f"*/src/{pattern}"), key=lambda path: path.name)


def kernel_include_dirs() -> list[Path]:
    """The include path for compiling the shipped kernels where they lie, outside a component.

    The sub-folders are listed too, because a file in one may include another family's "../x.h".
    """
    return sorted({path.parent for path in GRAPHS.glob("*/src/**/*.[chS]")})
