"""The transport and the harness on simavr."""

from contextlib import closing

import pytest

from kemgen.errors import CheckError, InputError
from kemgen.locations import FIRMWARE
from kemgen.targets.avr_harness import AvrHarness
from kemgen.targets.toolchain import Program
from kemgen.targets.toolchain.find import find_toolchain
from kemgen.targets.transports.launch import launch

MAIN = FIRMWARE / "main"
SERVER = """
#include "platform.h"
volatile char data[%d];

__attribute__((noinline)) static char descend(unsigned levels)
{
    volatile char frame[300];
    frame[0] = data[0];
    return levels == 0 ? frame[0] : descend(levels - 1) + frame[0];
}

void firmware_main(void)
{
    for (char asked; platform_read(&asked, 1);) {
        if (asked >= '0' && asked <= '9') descend(asked - '0');
        if (asked == 'w') *(volatile char *)0x2200 = 1;
        if (asked == 'j') ((void (*)(void))0)();
        if (asked == 's') platform_read(&asked, 1);
        else platform_write(&asked, 1);
    }
}
"""


def server(mega, folder, data_bytes):
    (folder / "server.c").write_text(SERVER % data_bytes)
    program = Program((folder / "server.c", MAIN / "platform_avr.c"), (MAIN,))
    return find_toolchain(mega).build(program)


@pytest.fixture(scope="module")
def image(mega, tmp_path_factory):
    """With room for three frames, and hardly more."""
    return server(mega, tmp_path_factory.mktemp("server"), 8192 - 950)


def test_a_stack_that_just_fits_is_no_overflow(mega, image):
    with closing(launch(mega, image)) as line:
        for request in ("2", "x" * 5000):
            line.send(request)
            assert line.receive() == request


@pytest.mark.parametrize(
    ("request_line", "reason"),
    [
        ("3", r"stack overflow, \d+ bytes into its data, at .*descend"),
        ("w", "crashed.*Invalid write"),
        ("j", "jumped to address 0"),
        ("s", "waits for input"),
    ],
)
def test_a_fault_is_reported(mega, image, request_line, reason):
    with closing(launch(mega, image)) as line, pytest.raises(CheckError, match=reason):
        line.send(request_line)
        line.receive()


def test_data_that_do_not_fit_are_refused(mega, tmp_path):
    with pytest.raises(InputError, match="take 8,200 bytes"):
        server(mega, tmp_path, 8200)


def test_cycles_are_those_of_the_instruction_set_manual(mega, tmp_path):
    timed = {
        "nop": 1,
        "mul r2, r3 $ clr r1": 3,
        "ld r0, Z+": 2,
        "std Z+1, r0": 2,
        "lpm r0, Z+": 3,
        "push r0 $ pop r0": 4,
        "sbiw r24, 1": 2,
        "sez $ breq .+0": 3,
        "clz $ breq .+0": 2,
        "call empty": 10,
    }
    bodies = {f"f{n}": f"movw r30, r24 $ {code}" for n, code in enumerate(timed)}
    bodies |= {"empty": "", "careless": "inc r16", "endless": "rjmp endless"}
    source = "".join(f".global {name}\n{name}: {body}\nret\n" for name, body in bodies.items())
    (tmp_path / "timed.S").write_text(source)
    harness = AvrHarness(mega, Program((tmp_path / "timed.S",)), limit_cycles=10_000)
    memory, around = harness.allocate(bytes(4)), harness.call("empty").cycles + 1
    cycles = [harness.call(f"f{n}", memory).cycles - around for n in range(len(timed))]
    assert cycles == list(timed.values())
    with pytest.raises(CheckError, match="does not restore r16"):
        harness.call("careless")
    with pytest.raises(CheckError, match=r"no answer in 10,000 cycles.*endless"):
        harness.call("endless")
