from contextlib import closing

import pytest

from kemgen.errors import CheckError
from kemgen.run.build import Build, Component, build_firmware
from kemgen.run.firmware import DirectLink, Firmware, frame
from kemgen.targets.transports.launch import launch
from tests.support import ROOT, target_with_compiler

COMPONENT = Component.at(ROOT / "generated" / "esp32")
DAMAGED = "0 error damaged request"


@pytest.fixture
def transport():
    host = target_with_compiler("host")
    with closing(launch(host, build_firmware(COMPONENT, host, Build()))) as line:
        yield line


@pytest.mark.parametrize(
    ("request_line", "reply"),
    [
        (frame("7 identify").replace("ide", "ida"), DAMAGED),
        (frame("7 identify")[:-1], DAMAGED),
        (frame("7 call " + "0" * 99_999), "7 error no such function"),
        (frame("7 call kemgen_mlkem512_check_ek 0 0 00").replace(" 00", " 01"), DAMAGED),
        (frame("7 call absent 0 0") + "0", DAMAGED),
        ("$kemgen 7 identify", DAMAGED),
        ("noise", DAMAGED),
        (frame("7 call kemgen_mlkem512_keygen 0 0 " + "00" * 65), "7 error bad argument"),
        (frame("7 dance"), "7 error no such command"),
        (frame("7 call absent 0 0"), "7 error no such function"),
        (frame("7 call kemgen_mlkem512_keygen 0 0 abcd"), "7 error bad argument"),
        (frame("7 call kemgen_mlkem512_check_ek 0 0 abc"), "7 error bad argument"),
        (frame("7 call kemgen_mlkem512_check_ek 0 0"), "7 error bad argument"),
        (frame("7 trace 2"), "7 error no such core"),
    ],
    ids=range(14),
)
def test_a_bad_request_is_refused_and_the_next_is_served(transport, request_line, reply):
    transport.send(request_line)
    assert transport.receive() == frame(reply)
    assert Firmware(DirectLink(transport)).identify().cores == 2


class Canned:
    def __init__(self, *lines):
        self.receive = iter(lines).__next__

    def send(self, line):
        pass


def test_noise_between_replies_is_passed_over():
    assert Firmware(DirectLink(Canned("I (31) boot", frame("1 ok 5 f 19")))).trace(0) == [10, 20]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (frame("1 ok 5 f").replace(" f ", " e "), "fails its checksum"),
        (frame("2 ok 5 f"), "answered another request"),
        (frame("1 error no such core"), "refused 'trace 0': no such core"),
    ],
)
def test_a_bad_reply_is_never_used(line, message):
    with pytest.raises(CheckError, match=message):
        Firmware(DirectLink(Canned(line))).trace(0)
