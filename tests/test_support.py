"""A test that cannot run must not pass unnoticed in CI."""

import pytest

from tests.support import shared


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_absent_public_data_fails_in_ci_and_skips_elsewhere(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    # Both are caught, or a wrong skip would skip this very test.
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="absent") as raised:
        shared("no such file")
    assert raised.type is outcome.Exception
