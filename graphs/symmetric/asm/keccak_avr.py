"""Keccak-f[1600] on AVR."""

from itertools import product

from kemgen.asm import avr
from kemgen.asm.avr import FIRST, Function, X, Y, Z, registers

from .keccak import pi_source, rho_offsets, round_constants

_WORD_BYTES = 8
_IOTA_BYTES = (0, 1, 3, 7)  # no round constant has a bit in any other
_CONSTANTS = "keccak_round_constants"

# The frame: the five columns' parities, and then how far the table of constants has been read.
_PARITIES = 1
_PROGRESS = _PARITIES + 5 * _WORD_BYTES


class _Words:
    """Reaches all 200 bytes through Z, whose displacements span only eight words."""

    def __init__(self, f: Function) -> None:
        self._f, self._base = f, 0

    def offset(self, x: int, y: int) -> int:
        wanted = _WORD_BYTES * (x + 5 * y)
        if wanted < self._base:
            self.move_to(max(0, wanted - 7 * _WORD_BYTES))
        elif wanted - self._base > avr.MAX_DISPLACEMENT:
            self.move_to(wanted)
        return wanted - self._base

    def move_to(self, base: int) -> None:
        self._f.advance(Z, base - self._base)
        self._base = base


def permutation() -> list[str]:
    """Keccak-f[1600] (FIPS 202, section 3), in place.

    A round is two passes. The first goes by words, for theta and rho. The second goes by bytes:
    one byte of all 25 words fits the registers, so pi is free, and chi leaves the next parities.
    """
    f = Function("kemgen_keccak_f1600", frame_bytes=_PROGRESS)
    f("movw", Z, FIRST)
    f("std", f"Y+{_PROGRESS}", 1)
    _first_parities(f)
    with f.repeat():
        _theta_and_rho(f)
        _pi_and_chi(f)
        _iota(f)
    constants = bytes(one >> 8 * byte & 0xFF for one in round_constants() for byte in _IOTA_BYTES)
    return [*avr.table(_CONSTANTS, constants), *f.definition()]


def _first_parities(f: Function) -> None:
    f.note("the parities for the first round")
    words = _Words(f)
    f("movw", X, Y)
    f.advance(X, _PARITIES)
    with f.times(18, 5 * _WORD_BYTES):
        f.load([19], Z, 0)
        for y in range(1, 5):
            f.load([0], Z, words.offset(0, y))
            f("eor", 19, 0)
        f.store([19], X)
        words.move_to(1)
    f.advance(Z, -5 * _WORD_BYTES)


def _theta_and_rho(f: Function) -> None:
    words, theta, word = _Words(f), registers(2, 8), registers(10, 8)
    f("clr", 1)
    for x in range(5):
        f.note(f"theta and rho, column {x}")
        f.load(theta, Y, _PARITIES + _WORD_BYTES * ((x + 1) % 5))
        _rotate(f, theta, 1)
        f.load(word, Y, _PARITIES + _WORD_BYTES * ((x - 1) % 5))
        f.chain("eor", "eor", theta, word)
        for y in range(5)[:: -1 if x % 2 else 1]:
            offset = words.offset(x, y)
            f.load(word, Z, offset)
            f.chain("eor", "eor", word, theta)
            whole_bytes, bits = divmod(rho_offsets()[x, y] + 3, 8)
            _rotate(f, word, bits - 3)
            f.store([word[(byte - whole_bytes) % 8] for byte in range(8)], Z, offset)
    words.move_to(0)


def _rotate(f: Function, word: list[int], bits: int) -> None:
    """To the left, or if `bits` is negative to the right. r1 is 0."""
    for _ in range(bits):
        f("lsl", word[0])
        for register in word[1:]:
            f("rol", register)
        f("adc", word[0], 1)
    for _ in range(-bits):
        f("mov", 0, word[0])
        f("lsr", 0)
        for register in reversed(word):
            f("ror", register)


def _pi_and_chi(f: Function) -> None:
    term, early, counter = 25, 26, 27
    words = _Words(f)
    parities: list[int] = []
    f.note("pi and chi, a byte of every word at a time")
    with f.times(counter, _WORD_BYTES):
        for y, x in product(range(5), repeat=2):
            f.load([x + 5 * y], Z, words.offset(x, y))
        for y in reversed(range(5)):
            row = [x + 5 * y for x, y in (pi_source(x, y) for x in range(5))]
            # In this order, an operand that has changed gives the same result; but for word 3.
            _and_not(f, early, row[4], row[0])
            for x in (0, 2, 4, 1):
                _and_not(f, term, row[(x + 1) % 5], row[(x + 2) % 5])
                f("eor", row[x], term)
            f("eor", row[3], early)
            for x in reversed(range(5)):
                f.store([row[x]], Z, words.offset(x, y))
            if parities:
                f.chain("eor", "eor", parities, row)
            parities = parities or row
        for x, parity in enumerate(parities):
            f.store([parity], Y, _PARITIES + _WORD_BYTES * x)
        words.move_to(1)
        f.advance(Y, 1)
    f.advance(Y, -_WORD_BYTES)
    f.advance(Z, -_WORD_BYTES)


def _and_not(f: Function, to: int, inverted: int, other: int) -> None:
    f("mov", to, inverted)
    f("com", to)
    f("and", to, other)


def _iota(f: Function) -> None:
    progress, page, constant = 18, 19, registers(20, len(_IOTA_BYTES))
    f.note("iota, on the word and on its column's parity")
    f("movw", X, Z)
    f.load([progress], Y, _PROGRESS)
    f.set(Z, _CONSTANTS)
    f("ldi", page, f"hh8({_CONSTANTS})")
    f("clr", 1)
    f.add([Z, Z + 1, page], [progress, 1, 1])
    f.set_rampz(page)
    f.read_flash(constant)
    f("movw", Z, X)
    for byte, register in zip(_IOTA_BYTES, constant, strict=True):
        for pointer, offset in ((Z, byte), (Y, _PARITIES + byte)):
            f.load([0], pointer, offset)
            f("eor", 0, register)
            f.store([0], pointer, offset)
    f("subi", progress, str(-len(constant)))
    f.store([progress], Y, _PROGRESS)
    f("cpi", progress, str(len(constant) * len(round_constants())))
