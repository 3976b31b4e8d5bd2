from dataclasses import replace

import pytest

from kemgen.asm.catalog import generate, input_digest, kernels

each_kernel = pytest.mark.parametrize(
    "kernel", kernels(), ids=lambda kernel: "/".join(kernel.path.parts[-2:])
)


@each_kernel
def test_committed_file_was_made_from_the_present_inputs(kernel):
    text = kernel.path.read_text()
    assert input_digest(kernel) in text, "stale: run python -m kemgen.asm"


@pytest.mark.full
@each_kernel
def test_committed_file_is_what_the_generator_writes(kernel):
    assert kernel.path.read_text() == generate(kernel)


def test_other_timing_makes_a_file_stale():
    kernel = kernels()[0]
    slower = replace(kernel, machine=replace(kernel.machine, stall_cycles={"load": 3}))
    assert input_digest(slower) not in kernel.path.read_text()
