"""Packages from npm, at exact versions, in kemgen's cache."""

import shutil
import subprocess
from pathlib import Path

from kemgen.errors import ToolError
from kemgen.targets.cache import cached, digest


def npm(folder: Path, *arguments: str | Path) -> str:
    """Run npm, without letting any package run its own scripts."""
    if not (path := shutil.which("npm")):
        raise ToolError("npm was not found. It comes with Node.")
    command = [
        path,
        *arguments,
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--no-update-notifier",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise ToolError(f"npm {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def installed(*packages: str) -> Path:
    """Return a node_modules folder that holds each NAME@VERSION."""

    def install(node_modules: Path) -> None:
        (node_modules.parent / "package.json").write_text("{}")
        npm(node_modules.parent, "install", "--no-package-lock", *packages)

    return cached("npm", digest(*packages), "node_modules", install)
