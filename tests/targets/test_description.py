import pytest

from kemgen.errors import InputError
from kemgen.targets.description import load_target, target_names


def test_case_and_dashes_do_not_matter():
    assert load_target("ESP32-S3") == load_target("esp32s3")
    assert load_target("ESP32-S3").name == "esp32s3"


@pytest.mark.parametrize("name", ["esp23", "", "../chips/esp32"])
def test_an_unknown_target_lists_the_choices(name):
    with pytest.raises(InputError, match=r"unknown target.*Choose from: atmega2560, esp32"):
        load_target(name)


@pytest.mark.parametrize("name", target_names())
def test_only_simulated_targets_carry_a_model(name):
    target = load_target(name)
    simulated = target.source == "simulated" and target.isa != "avr"  # simavr is exact
    assert all(vars(target.sync).values()) == simulated
    assert any(vars(target.timing).values()) == simulated
