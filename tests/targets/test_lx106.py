"""The instructions that we teach Debian's assembler."""

import random

import pytest

from kemgen.errors import ToolError
from kemgen.targets.toolchain import lx106
from tests.targets.tools import ESP32, functions, harness, llvm_assemble, program, toolchain

THREE_REGISTERS = "muluh mulsh quou quos remu rems min max minu maxu"
TAUGHT = [
    "entry a1, 32760",
    "entry sp, 48",
    *(f"{name} a3, a14, a9" for name in THREE_REGISTERS.split()),
    *(f"{name} a15, a2, {bit}" for name in ("sext", "clamps") for bit in (7, 22)),
    *(f"{name} a7, a13, {offset}" for name in ("l32e", "s32e") for offset in (-64, -4)),
    *(f"callx{size} a11" for size in (4, 8, 12)),
    *(f"call{size} code" for size in (4, 8, 12)),
    *(f"{name} a5, {sr}" for name in ("rsr", "wsr", "xsr") for sr in ("lend", "windowstart", "ps")),
    "s32c1i a4, a5, 1012",
    "movsp a1, a8",
    "rotw -3",
    "rfwo",
    "rfwu",
    "retw.n",
]


@pytest.fixture(autouse=True)
def debian_only():
    if lx106.COMPILER not in toolchain(ESP32).description:
        pytest.skip("Espressif's assembler is in use, and needs no teaching")


def assembled(folder, text, size):
    chip = harness(program(folder, f".align 4\n{text}\n", "code.S", flags=("-Wa,--no-transform",)))
    return chip.read(chip.image.address("code"), size)


def test_encodings_are_those_of_llvm(tmp_path):
    text = "code:\n" + "\n".join(TAUGHT)
    expected, _ = llvm_assemble(text + "\n")
    assert assembled(tmp_path, text, len(expected)).hex(" ", -3) == expected.hex(" ", -3)


@pytest.mark.parametrize("name", ["loop", "loopnez", "loopgtz"])
def test_a_loop_of_the_longest_body_is_encoded_as_by_llvm(tmp_path, name):
    text = (
        f"code: entry a1, 32\nmovi.n a2, 1\n{name} a7, end\n" + "add.n a2, a2, a2\n" * 128 + "end:"
    )
    expected, _ = llvm_assemble(text + "\n")
    assert assembled(tmp_path, text, len(expected)) == expected


@pytest.mark.parametrize(
    "body",
    [
        "loop a2, 1f;" + "xor a3, a3, a4;" * 86 + "1:",
        "sext a2, a2, 23",
        "entry sp, 20",
        "mulsh a2, a3, a16",
    ],
    ids=["long loop", "bit", "frame", "register"],
)
def test_what_cannot_be_encoded_is_refused(tmp_path, body):
    with pytest.raises(ToolError):
        harness(program(tmp_path, functions({"code": body}), "code.S"))


def test_calls_reach_across_a_megabyte_of_code(tmp_path):
    text = f"""
        .section .text.near, "ax"\n{functions({"near": "call8 far; mov a2, a10"})}
        .section .text.gap, "ax"\n.skip 1 << 20
        .section .text.far, "ax"\n{functions({"far": "movi a2, 0x12345678"})}
    """
    assert harness(program(tmp_path, text, "code.S")).call("near").result == 0x12345678


def test_loops_stay_aligned_when_the_assembler_widens_other_instructions(tmp_path):
    choices = random.Random(1).choices
    fillers = ["add a3, a3, a4", "xor a3, a3, a4", "bnez a2, 2f; mov a3, a4; 2:"]
    loops = [
        f"{';'.join(choices(fillers, k=3))}; loop a2, 1f; body_{n}: xor a3, a3, a4; 1:"
        for n in range(60)
    ]
    chip = harness(program(tmp_path, functions({"code": ";".join(loops)}), "code.S"))
    assert {chip.image.address(f"body_{n}") % 4 for n in range(60)} == {0, 1}
    assert chip.call("code", 2).result == 2
