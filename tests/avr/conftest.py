import pytest

from tests.support import require_simavr, target_with_compiler


@pytest.fixture(scope="session")
def mega():
    require_simavr()
    return target_with_compiler("atmega2560")
