from functools import cache
from random import Random

import pytest

from tests.kernels.builds import BUILDS, Build

AVR = "atmega2560-assembly"
# simavr is slow, and tests/avr has the other kernels that run there.
ON_AVR = ("test_bytes", "test_mlkem", "test_sha", "at_the_bounds")


def pytest_collection_modifyitems(items):
    items[:] = [i for i in items if AVR not in i.name or any(part in i.nodeid for part in ON_AVR)]


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return cache(lambda name: Build(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(params=[*BUILDS, pytest.param(AVR, marks=pytest.mark.full)])
def build(built, request):
    return built(request.param)


@pytest.fixture
def random():
    return Random(203)
