from contextlib import closing

import pytest

from kemgen.errors import CheckError, InputError, ToolError
from kemgen.targets.transports.launch import launch
from kemgen.targets.transports.process import HostProcess
from tests.targets.tools import ESP32, HOST, program, toolchain

ECHO = r"""
#ifdef KEMGEN_SIMULATOR
#include "sim.h"
void app_main(void)
{
    char buffer[100];
    sim_write("ready\r\n", 7);
    for (;;) sim_write(buffer, sim_read(buffer, sizeof buffer));
}
#else
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    fputs("ready\r\n", stdout);
    fflush(stdout);
    for (int c; (c = getchar()) != EOF;) {
        if (c == '!') fputs("last words\n", stderr), abort();
        if (c == '.') return 3;
        putchar(c);
        if (c == '\n') fflush(stdout);
    }
}
#endif
"""


@pytest.mark.parametrize("target", [HOST, ESP32], ids=lambda target: target.name)
def test_lines_come_back_in_order_however_many_wait(tmp_path, target):
    lines = ["", "short", *(letter * 70_000 for letter in "abc")]
    with closing(launch(target, toolchain(target).build(program(tmp_path, ECHO)))) as transport:
        assert transport.receive() == "ready"
        for line in lines:
            transport.send(line)
        assert [transport.receive() for _ in lines] == lines


@pytest.mark.parametrize(
    ("line", "message"), [("!", r"died of signal 6.*\nlast words"), ("cut.", "with status 3")]
)
def test_a_death_on_the_host_is_explained(tmp_path, line, message):
    with closing(launch(HOST, toolchain(HOST).build(program(tmp_path, ECHO)))) as transport:
        transport.send(line)
        assert transport.receive() == "ready"
        for _ in range(2):
            with pytest.raises(CheckError, match=message):
                transport.receive()
            transport.send("too late")


def test_silence_on_the_host_has_a_limit(tmp_path):
    silent = program(tmp_path, "#include <stdio.h>\nint main(void) { return getchar(); }")
    with (
        closing(HostProcess(toolchain(HOST).build(silent), patience_seconds=0.05)) as transport,
        pytest.raises(CheckError, match="no answer"),
    ):
        transport.receive()


def test_a_file_that_is_not_firmware_is_refused(tmp_path):
    (tmp_path / "text").write_text("not firmware")
    with pytest.raises(ToolError, match="cannot run"):
        launch(HOST, tmp_path / "text")
    with pytest.raises(InputError, match="cannot read the firmware"):
        launch(ESP32, tmp_path / "text")
