"""Building and flashing an ESP-IDF project with idf.py.

An image is a folder in the cache with a project's sources and, once built, its link map. All the
images for one board take turns in one working project, so that ESP-IDF itself is compiled once.
Both are sealed, and are started afresh if anything but kemgen or idf.py has changed them.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from kemgen.errors import LinkError, ToolError
from kemgen.files import write_files
from kemgen.locations import cache_folder
from kemgen.outputs import exclusive
from kemgen.targets.cache import digest, discard, is_intact, seal
from kemgen.targets.description import Port

_SHOWN_LINES = 40
_SOURCE_FOLDERS = ("main", "components")
_SETTINGS = ("sdkconfig.defaults", "components/kemgen/Kconfig")


def idf_command() -> list[str]:
    """ESP-IDF's own Python runs the script, since the first on PATH may be kemgen's."""
    script = shutil.which("idf.py")
    environment = os.environ.get("IDF_PYTHON_ENV_PATH")
    if environment and (root := os.environ.get("IDF_PATH")):
        python = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
        own = [Path(environment, python), Path(root, "tools", "idf.py")]
        if all(path.is_file() for path in own):
            return list(map(str, own))
    if script is None:
        raise ToolError(
            "idf.py was not found, and --port needs it to build and flash. Install ESP-IDF 5.1 or "
            "later, and run its export script in this shell."
        )
    return [script]


def stage(files: Mapping[str, str], fingerprint: str) -> Path:
    """Write a project's files to the cache, under its fingerprint, and return that image."""
    image = cache_folder() / "boards" / fingerprint / "firmware"
    with exclusive(image):
        if not is_intact(image.parent):
            discard(image.parent)
            write_files({image / name: text for name, text in files.items()})
            seal(image.parent)
    return image


def build(image: Path, chip: str, port: Port) -> None:
    project = _checked_out(image, chip, port)
    if complaint := _idf(project, chip, "build"):
        raise ToolError(f"idf.py could not build {project}:\n{complaint}")
    link_map = project / "build" / "firmware.map"
    if link_map.exists():  # only `footprint` needs the map, and it reports a missing one
        with exclusive(image):
            write_files({image.with_suffix(".map"): link_map.read_bytes()})
            seal(image.parent)


def flash(image: Path, chip: str, port: Port) -> None:
    if complaint := _idf(_checked_out(image, chip, port), chip, "-p", port.device, "flash"):
        raise LinkError(f"idf.py could not flash an {chip} on {port.device}:\n{complaint}")


def _checked_out(image: Path, chip: str, port: Port) -> Path:
    """Copy the image's files into the board's working project, and return that project."""
    project = cache_folder() / "idf" / f"{chip}-{digest(port.device, *idf_command())[:8]}"
    if not is_intact(project):  # idf.py goes by dates, and would flash a damaged object
        discard(project)
    files = {
        project / path.relative_to(image): path.read_text(encoding="utf-8")
        for path in image.rglob("*")
        if path.is_file()
    }
    present = {p for name in _SOURCE_FOLDERS for p in (project / name).rglob("*") if p.is_file()}
    stale = present - files.keys()
    for path in (project / name for name in _SETTINGS):
        if path.is_file() and path.read_text(encoding="utf-8") != files.get(path):
            stale.add(project / "sdkconfig")  # an old sdkconfig would override the new defaults
    for path in stale:
        path.unlink(missing_ok=True)
    write_files(files)
    return project


def _idf(project: Path, chip: str, *arguments: str) -> str | None:
    """Run idf.py. Return the end of its output if it failed, and otherwise None."""
    command = idf_command()
    environment = {**os.environ, "IDF_TARGET": chip}
    environment.pop("SDKCONFIG_DEFAULTS", None)  # it would take the place of the project's file
    try:
        done = subprocess.run(
            [*command, "-C", project, f"-DIDF_TARGET={chip}", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=environment,
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[-1]}: {error.strerror}.") from error
    seal(project)
    if done.returncode == 0:
        return None
    return "\n".join(done.stdout.splitlines()[-_SHOWN_LINES:]) or f"exit status {done.returncode}"
