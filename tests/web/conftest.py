import pytest

from tests.cli.conftest import kemgen  # noqa: F401
from tests.web.support import scheduled, site_with


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    return scheduled(tmp_path_factory.mktemp("package"), "ml-kem-768")


@pytest.fixture(scope="session")
def site(package, tmp_path_factory):
    return site_with(package, tmp_path_factory.mktemp("site"))
