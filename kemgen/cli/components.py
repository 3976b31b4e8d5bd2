"""Finding the component, and the schemes in it, that a command means."""

from pathlib import Path
from typing import TYPE_CHECKING

from kemgen.cli.options import DEFAULT_TARGET, GENERATED

if TYPE_CHECKING:
    from kemgen.run.build import Component


def held_names(names: tuple[str, ...], component: "Component") -> list[str]:
    from kemgen.graph.catalogue import scheme_name

    held = component.manifest.schemes
    return list(dict.fromkeys(name if name in held else scheme_name(name) for name in names))


def found_component(folder: Path | None, target_name: str) -> "Component":
    from kemgen.emit.manifest import FILE_NAME
    from kemgen.run.build import Component

    # The host can run any chip's component, so --target host prefers the default chip's folder.
    names = (
        (DEFAULT_TARGET, target_name) if target_name == "host" else (target_name, DEFAULT_TARGET)
    )
    present = [path.parent for path in GENERATED.glob(f"*/{FILE_NAME}")]
    likely = [GENERATED / name for name in names if GENERATED / name in present]
    only = present if len(present) == 1 else []
    return Component.at(folder or (likely or only or [GENERATED / DEFAULT_TARGET])[0])
