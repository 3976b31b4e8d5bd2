"""What tests do when a tool or the public data is absent."""

import importlib
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def missing_tool(reason):
    """Skip the test, or fail it in CI, which must have every tool and all the public data."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        missing_tool(f"the Python package {name} is not installed")


def shared(relative):
    """Return the path of a public data file or folder in ../shared, beside the checkout."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        missing_tool(f"the public data ../shared/{relative} is absent")
    return path


def require_simavr():
    from kemgen.errors import ToolError
    from kemgen.targets.simulator.simavr import library

    try:
        library()
    except ToolError as error:
        missing_tool(str(error))


def target_with_compiler(name):
    from kemgen.errors import ToolError
    from kemgen.targets.description import load_target
    from kemgen.targets.toolchain.find import find_toolchain

    target = load_target(name)
    try:
        find_toolchain(target)
    except ToolError as error:
        missing_tool(str(error))
    return target
