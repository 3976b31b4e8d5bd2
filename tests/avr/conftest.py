import pytest

from kemgen.errors import ToolError
from kemgen.targets.simulator.simavr import library
from tests.support import missing_tool, target_with_compiler


@pytest.fixture(scope="session")
def mega():
    try:
        library()
    except ToolError as error:
        missing_tool(str(error))
    return target_with_compiler("atmega2560")
