"""Which files a component has: those that are copied, and those that are rendered for its SDK."""

from collections.abc import Iterator
from pathlib import Path

from kemgen.emit import arduino, attempts
from kemgen.errors import InputError
from kemgen.files import read_source
from kemgen.locations import COMMON_KERNELS, TEMPLATES
from kemgen.plan.model import SchemePlan
from kemgen.targets.twins import headers_beside

# The files that each SDK needs, and their templates.
_PACKAGING = {
    "esp-idf": {
        "CMakeLists.txt": "esp-idf/CMakeLists.txt.j2",
        "Kconfig": "esp-idf/Kconfig.j2",
        "README.md": "README.md.j2",
        "idf_component.yml": "esp-idf/idf_component.yml.j2",
        "linker.lf.in": "esp-idf/linker.lf.in.j2",
        "examples/round_trip/CMakeLists.txt": "esp-idf/example/CMakeLists.txt.j2",
        "examples/round_trip/main/CMakeLists.txt": "esp-idf/example/main_CMakeLists.txt.j2",
        "examples/round_trip/main/main.c": "esp-idf/example/main.c.j2",
        "examples/round_trip/sdkconfig.defaults": "esp-idf/example/sdkconfig.defaults.j2",
    },
    "pico": {
        "CMakeLists.txt": "pico/CMakeLists.txt.j2",
        "README.md": "pico/README.md.j2",
        "examples/round_trip/CMakeLists.txt": "pico/example_CMakeLists.txt.j2",
        "examples/round_trip/main.c": "pico/example_main.c.j2",
    },
    "avr-libc": {
        "Makefile": "avr-libc/Makefile.j2",
        "README.md": "avr-libc/README.md.j2",
        "examples/round_trip/main.c": "avr-libc/example_main.c.j2",
    },
    "npm": {},  # its files depend on the schemes
    "arduino": arduino.PACKAGING,
}


def kernel_files(plan: SchemePlan) -> set[Path]:
    """Of the kernels that were chosen, so that an unused engine leaves no dependency behind."""
    plans = [planned.plan for planned in plan.operations]
    files = {path for one in plans for path in one.graph.files}
    if any(attempts.has_attempts(one.graph) for one in plans):
        files.add(attempts.HEADER)
    if any(one.layout.loans for one in plans):
        files.add(COMMON_KERNELS / "kemgen_lent.h")
    return files


def rendered_files(packaging: str, with_example: bool) -> Iterator[tuple[str, str]]:
    for name in ("include/kemgen.h", "include/kemgen_config.h", "src/kemgen_arch.h"):
        yield name, f"runtime/{Path(name).name}.j2"
    for name, template in _PACKAGING[packaging].items():
        if with_example or not name.startswith("examples/"):
            yield name, f"formats/{template}"


def copied_files(kernels: list[Path], assembly: list[Path], taken: list[str]) -> dict[str, str]:
    rendered = ("kemgen.h", "kemgen_config.h", "kemgen_arch.h", "self_tests.c")
    names = {name.lower() for name in (*taken, *rendered)}
    for_isa = (*assembly, *headers_beside(assembly))
    files = {f"src/{path.parent.name}/{path.name}": read_source(path) for path in for_isa}
    runtime = (TEMPLATES / "runtime").glob("*.[ch]")
    for path in (*runtime, *TEMPLATES.glob("ports/*/*.[ch]"), *kernels):
        if path.name.lower() in names:
            raise InputError(
                f"the component would hold two files named {path.name}; rename {path}."
            )
        names.add(path.name.lower())
        folder = "include" if path.name == "kemgen_port.h" else "src"
        files[f"{folder}/{path.name}"] = read_source(path)
    return files
