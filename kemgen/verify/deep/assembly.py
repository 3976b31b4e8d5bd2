"""Every way to compile a component for its chip, by way of assembly text.

The text is searched for divisions and then assembled, so what is searched is what runs. It is also
the only way to use clang for Xtensa, whose own objects have their literals misplaced.
"""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from kemgen.errors import ToolError
from kemgen.targets.description import Target
from kemgen.targets.toolchain import Program, Toolchain, stand_ins
from kemgen.targets.toolchain.compiler import Compiler
from kemgen.targets.toolchain.find import cross_toolchain, gcc_toolchains
from kemgen.verify.deep.driver import CONTROLS_SOURCE

LEVELS = ("-Og", "-Os", "-O2")

_CLANGS = ("clang-22", "clang")
_XTENSA_FEATURES = (
    *("density", "windowed", "mul16", "mul32", "mul32high", "loop", "sext", "nsa", "minmax"),
    *("clamps", "div32", "s32c1i", "timers3", "prid"),
)

# The mnemonics of Xtensa, RISC-V, Arm and x86, and the helpers of libgcc and the Arm ABI.
_DIVISION = re.compile(
    r"^\s*(?:\S+:\s*)?(quo[su]|rem[su]?|[isu]?div[bwlqu]?)\s+[^\s=]"
    r"|\b(__u?(?:div|mod|divmod)[sdt]i[34]|__aeabi_u?[il]div(?:mod)?)\b"
)
_LABEL = re.compile(r"([A-Za-z_]\w*)[\w.]*:")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


@dataclass(frozen=True)
class Route:
    """A compiler, and the toolchain that assembles and links its output."""

    compile: Callable[[Program], list[Path]]
    toolchain: Toolchain
    flags: tuple[str, ...]  # those that the component sets for this compiler

    @property
    def own_level(self) -> str:
        """The depth of the stack wipe is known for this alone."""
        return next((flag for flag in reversed(self.flags) if flag.startswith("-O")), "-O2")


def routes(target: Target, flags: tuple[str, ...]) -> dict[str, Route | str]:
    """By the compiler's name. Text in place of a route says why there is none."""
    try:
        usual = cross_toolchain(target)
    except ToolError as error:
        return {"cross compiler": str(error)}
    found: dict[str, Route | str] = {
        name: Route(gcc.compile, gcc, flags) if gcc else "it is not installed."
        for name, gcc in gcc_toolchains(target).items()
    }
    if target.isa != "xtensa":
        return {"zig": Route(usual.compile, usual, flags), **found}
    clang = _xtensa_clang(target)
    absent = f"neither {' nor '.join(_CLANGS)} is installed with an Xtensa back end."
    found["clang"] = (
        Route(partial(_with_clang, clang, target), usual, ("-O2",)) if clang else absent
    )
    return found


def assembly_of(compile_: Callable[[Program], list[Path]], program: Program) -> dict[Path, str]:
    """For each source, whether it is C or assembly already."""
    in_c = tuple(source for source in program.sources if source.suffix == ".c")
    made = compile_(replace(program, sources=in_c, flags=(*program.flags, "-S")))
    files = {source: source for source in program.sources} | dict(zip(in_c, made, strict=True))
    return {source: path.read_text("utf-8", errors="replace") for source, path in files.items()}


def link(toolchain: Toolchain, program: Program, texts: Mapping[Path, str]) -> Path:
    with tempfile.TemporaryDirectory(prefix="kemgen-") as folder:
        sources = {s: Path(folder, f"{s.name}.S") if s.suffix == ".c" else s for s in texts}
        for source, path in sources.items():
            if path != source:
                path.write_text(texts[source], encoding="utf-8")
        return toolchain.build(replace(program, sources=tuple(sources.values()), flags=()))


def divisions(text: str) -> Iterator[str]:
    """Each dividing instruction or helper, and the last label before it."""
    label = "its start"
    for line in _COMMENT.sub("", text).splitlines():
        if named := _LABEL.match(line):
            label = named[1]
        if found := _DIVISION.search(line):
            yield f"{found[1] or found[2]} after {label}"


def _xtensa_clang(target: Target) -> Compiler | None:
    for path in filter(None, map(shutil.which, _CLANGS)):
        with suppress(ToolError):
            clang = Compiler.probe(path, "--target=xtensa")
            _with_clang(clang, target, Program((CONTROLS_SOURCE,), flags=("-S",)))
            return clang
    return None


def _with_clang(clang: Compiler, target: Target, program: Program) -> list[Path]:
    features = [
        word
        for name in _XTENSA_FEATURES
        for word in ("-Xclang", "-target-feature", "-Xclang", f"+{name}")
    ]
    quiet = ("-Wno-ignored-optimization-argument", "-Wno-unused-command-line-argument")
    flags = (*features, *quiet, "-fno-addrsig", "-ffreestanding", "-fbuiltin", "-nostdlibinc")
    # Espressif's clang defines this, and the upstream one does not.
    macros = ("-D__XTENSA_WINDOWED_ABI__",)
    return clang.compile(
        stand_ins.against_sdk(program, target), (*flags, *macros, *stand_ins.flags(target))
    )
