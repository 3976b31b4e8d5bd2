"""Between bytes and coefficients (FIPS 203, section 4.2.1) for ARMv6-M.

An unaligned access faults, so callers' strings are taken a byte at a time. Each turn of a loop
handles eight coefficients.
"""

from kemgen.asm.armv6m import LOW, Function, at, group

from .armv6m_field import MINUS_Q, negated, times, times_centred
from .field import POLYNOMIAL_BYTES, Q_INVERSE, Q, factor, twice

GROUP, END = 8, "r12"


def _pack(symbol: str, d: int) -> list[str]:
    out, f, window, value, multiplier, modulus, quotient = LOW[:7]
    code = Function(symbol)
    code.constant(value, POLYNOMIAL_BYTES)
    code.op("add", value, f)
    code.op("mov", END, value)
    code.constant(multiplier, factor(1) if d == 12 else negated(factor(1 << d)))
    code.constant(modulus, Q if d == 12 else MINUS_Q)
    if d < 12:
        code.constant(quotient, negated(Q_INVERSE << 32 - d), f"-1 / q, in the top {d} bits")
    with code.until_equal():
        for i in range(GROUP):
            written, held_bits = divmod(d * i, 8)
            x = value if held_bits else window
            code.op("ldrh", x, at(f, 2 * i), note=f"f[{i}]")
            if d == 12:
                times(code, x, multiplier, modulus)
            else:
                times_centred(code, x, multiplier, modulus)
                code.op("muls", x, quotient, x)
                code.op("lsrs", x, x, 32 - d)
            if held_bits:
                code.op("lsls", x, x, held_bits)
                code.op("orrs", window, x)
            for byte in range(written, d * (i + 1) // 8):
                code.op("strb", window, at(out, byte))
                if 8 * (byte + 1) < d * (i + 1):
                    code.op("lsrs", window, window, 8)
        code.advance(out, d)
        code.advance(f, 2 * GROUP)
        code.op("cmp", f, END)
    return code.finish()


def encode12() -> list[str]:
    """out = ByteEncode_12(f mod q). Any half is small enough to be multiplied by 1."""
    return _pack("kemgen_mlkem_encode12", 12)


def compress() -> list[str]:
    """out = ByteEncode_d(Compress_d(f)), for any f.

    With r the centred remainder of 2^d x by q, the rounded quotient is -r / q modulo 2^d. No byte
    is written before the coefficient that it lies over is read, so out may start where f does.
    """
    functions = (_pack(f"kemgen_mlkem_compress{d}", d) for d in (1, 4, 5, 10, 11))
    return [line for function in functions for line in ("", *function)][1:]


def _decode12(symbol: str, *, checked: bool) -> list[str]:
    f, source, length, pair, byte, spread, excess, seen = LOW
    code = Function(symbol)
    code.op("add", length, source)
    code.constant(spread, 2**16 - 2**12, "moves a nibble from bit 12 to bit 16")
    if checked:
        code.constant(excess, twice(2**15 - Q), "2^15 - q")
        code.op("movs", seen, 0)
    with code.until_equal():
        for offset in range(0, 12, 3):
            code.op("ldrb", byte, at(source, offset + 1))
            code.op("lsls", pair, byte, 8)
            code.op("lsrs", byte, byte, 4)
            code.op("muls", byte, spread, byte)
            code.op("adds", pair, pair, byte)
            code.op("ldrb", byte, at(source, offset))
            code.op("adds", pair, pair, byte)
            code.op("ldrb", byte, at(source, offset + 2))
            code.op("lsls", byte, byte, 20)
            code.op("adds", pair, pair, byte)
            code.op("stm", f"{f}!", group([pair]))
            if checked:
                code.op("adds", pair, pair, excess)
                code.op("orrs", seen, pair)
        code.advance(source, 12)
        code.op("cmp", source, length)
    if checked:
        code.op("lsls", "r0", seen, 16)
        code.op("orrs", "r0", seen)
        code.op("lsrs", "r0", "r0", 31)
    return code.finish()


def decode12() -> list[str]:
    """The 12-bit values of `length` bytes, a positive multiple of 12.

    The checked form adds 2^15 - q to each, which sets bit 15 of its half if it is q or more.
    """
    plain = _decode12("kemgen_mlkem_decode12", checked=False)
    return [*plain, "", *_decode12("kemgen_mlkem_decode12_checked", checked=True)]
