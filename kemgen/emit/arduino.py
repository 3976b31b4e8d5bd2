"""A component rearranged as a library for Arduino and PlatformIO.

Arduino compiles all of src/, searches only there for headers, and lets no library set flags.
So the headers move, and each C file asks GCC for the flags that its schedules were timed with.
"""

from collections.abc import Mapping
from dataclasses import replace

from kemgen.emit.manifest import Manifest, file_digest
from kemgen.errors import InputError
from kemgen.targets.description import Target

PACKAGING = {
    "README.md": "arduino/README.md.j2",
    "library.json": "arduino/library.json.j2",
    "library.properties": "arduino/library.properties.j2",
    "examples/RoundTrip/RoundTrip.ino": "arduino/RoundTrip.ino.j2",
}


def require_supported(target: Target) -> None:
    if not target.sdk.arduino:
        raise InputError(
            f"--format arduino is for Espressif's chips and AVR, not for --target {target.name}."
        )


def library(
    files: Mapping[str, str], manifest: Manifest, target: Target
) -> tuple[dict[str, str], Manifest]:
    options = ", ".join(f'"{flag}"' for flag in manifest.flags)
    pragma = (
        "#if defined(__GNUC__) && !defined(__clang__) /* a library cannot set its flags */\n"
        f"#pragma GCC optimize({options})\n"
        "#endif\n\n"
    )
    moved = {
        name.replace("include/", "src/", 1): pragma + text if name.endswith(".c") else text
        for name, text in files.items()
    }
    # With Arduino's own flag, `bench` times the pragma. Other chips are simulated with clang,
    # which would ignore it.
    flags = ("-Os",) if target.isa.built_with_gcc else manifest.flags
    digests = {name: file_digest(text) for name, text in moved.items()}
    return moved, replace(manifest, flags=flags, files=digests)
