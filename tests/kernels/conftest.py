from functools import cache
from random import Random

import pytest

from tests.kernels.builds import BUILDS, Build


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return cache(lambda name: Build(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(params=[*BUILDS, pytest.param("atmega2560-assembly", marks=pytest.mark.full)])
def build(built, request):
    return built(request.param)


@pytest.fixture
def random():
    return Random(203)
