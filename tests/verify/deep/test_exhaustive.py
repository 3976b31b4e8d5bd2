"""The long checks of the firmware pass a good component, and fail a broken one."""

import pytest

from kemgen.run.build import temporary_component
from kemgen.verify.contract import Contract
from kemgen.verify.deep import exhaustive
from tests.verify.deep.components import NAME, edited, faults, usual_files

pytestmark = pytest.mark.full


def stack(component):
    return exhaustive.on_chip(component, NAME, "stack", Contract.stack)


def allocated(component):
    return exhaustive.under_valgrind(component, NAME)


@pytest.mark.parametrize(
    ("check", "edit", "message"),
    [
        (stack, ("include/kemgen_config.h", "_WIPE_BYTES + ", "_WIPE_BYTES - "), "more than"),
        (allocated, ("src/context.c", "may_be_sealed(kg) && ", ""), "uninitialised"),
    ],
)
def test_each_check_can_fail(check, edit, message):
    with temporary_component(usual_files()) as component:
        assert faults(check(component)) == {}
    with temporary_component(edited(*edit)) as component:
        [fault] = faults(check(component)).values()
    assert message in fault
