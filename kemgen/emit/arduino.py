"""A component rearranged as a library for Arduino and PlatformIO.

Arduino compiles all of src/, searches only there for headers, and lets no library set flags.
So the headers move, and each C file asks GCC for the flags that its schedules were timed with.
"""

from dataclasses import replace
from pathlib import Path

from kemgen.emit.contents import Contents


def add_files(contents: Contents, folder: Path) -> Contents:
    options = ", ".join(f'"{flag}"' for flag in contents.flags)
    pragma = (
        "#if defined(__GNUC__) && !defined(__clang__) /* a library cannot set its flags */\n"
        f"#pragma GCC optimize({options})\n"
        "#endif\n\n"
    )
    moved = {
        name.replace("include/", "src/", 1): pragma + text if name.endswith(".c") else text
        for name, text in contents.with_folder(folder).files.items()
    }
    # `bench` builds with Arduino's own -Os, so that it times the effect of the pragma. Clang would
    # ignore the pragma, so a chip that kemgen builds with clang keeps the component's flags.
    flags = ("-Os",) if contents.target.isa.built_with_gcc else contents.flags
    return replace(contents, files=moved, flags=flags)
