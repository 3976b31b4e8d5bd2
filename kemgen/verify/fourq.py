"""Diffie-Hellman on FourQ, and a reader for the multiples of G that FourQlib's tests hold."""

import re
from pathlib import Path

from kemgen.errors import InputError
from kemgen.verify import fourq_curve as curve
from kemgen.verify.cases import Case
from kemgen.verify.diffie_hellman import DiffieHellman, Edges
from kemgen.verify.fourq_curve import COFACTOR, NEUTRAL, ORDER, G, P, Point
from kemgen.verify.kem import Rejected

# By which a file that is cut short is still known for what it was.
SIGN = re.compile(r'\A\s*\{.*"equivalent_scalar"\s*:', re.DOTALL)


_SMALL = range(2, 64)


def _number(encoded: bytes) -> int:
    return int.from_bytes(encoded, "little")


def _encoded(number: int) -> bytes:
    return number.to_bytes(32, "little")


class FourQ(DiffieHellman):
    """draft-ladd-cfrg-4q, but that the secret keeps the sign of x, as CIRCL's does."""

    @property
    def name(self) -> str:
        return "fourq"

    def public_key(self, scalar: bytes) -> bytes:
        return curve.compress(curve.multiple(_number(scalar), G))

    def exchange(self, scalar: bytes, point: bytes) -> bytes:
        given = curve.expand(point)
        shared = curve.multiple(COFACTOR * _number(scalar), given) if given else NEUTRAL
        if shared == NEUTRAL:
            raise Rejected(-1)
        return curve.compress(shared)

    def edge_points(self) -> Edges:
        """Points of small order, alone and added to G, and strings that encode no point."""
        points = filter(None, (curve.expand(_encoded(y | 1 << 128)) for y in _SMALL))
        torsions = (curve.multiple(ORDER, point) for point in points)
        small = next(
            point
            for point in torsions
            if NEUTRAL not in (curve.multiple(8, point), curve.multiple(28, point))
        )
        yield "the neutral element", curve.compress(NEUTRAL), False
        for order in (2, 4, 7, 8, 14, 28, 56):
            point = curve.multiple(56 // order, small)
            yield f"a point of order {order}", curve.compress(point), False
            if order in (2, 7, 56):
                yield f"G plus one of order {order}", curve.compress(curve.add(G, point)), True

        def first(shift: int, on_curve: bool) -> int:
            ys = (y << shift for y in _SMALL)
            return next(y for y in ys if bool(curve.expand(_encoded(y))) == on_curve)

        real, imaginary = first(0, True), first(128, True)
        yield "a real y", _encoded(real), True
        yield "that y plus p i", _encoded(real | P << 128), False
        yield "an imaginary y", _encoded(imaginary), True
        yield "that y plus p", _encoded(imaginary | P), False
        yield "bit 127 set", _encoded(_number(curve.compress(G)) | 1 << 127), False
        yield "a y of no point", _encoded(first(0, False)), False
        yield "every bit set", _encoded(2**256 - 1), False


def read_multiples(document: object, path: Path) -> list[Case]:
    """Each gives a key pair, and an exchange with G whose scalar undoes the cofactor."""
    tests = document.get("tests") if isinstance(document, dict) else None
    if not isinstance(tests, list):
        raise InputError(f"{path} has no list of tests.")
    cases = []
    for number, test in enumerate(tests, start=1):
        try:
            scalar = int(test["equivalent_scalar"], 16)
            (x0, x1), (y0, y1) = ([int(part, 16) for part in test["result"][c]] for c in "xy")
            if not all(0 <= part < P for part in (x0, x1, y0, y1)):
                raise ValueError
            seed, result = _encoded(scalar), curve.compress(Point((x0, x1), (y0, y1)))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(
                f"{path}, case {number}: it needs an equivalent_scalar of 256 bits, and a result "
                "whose x and y are two numbers below 2^127 - 1 each, all in hexadecimal."
            ) from None
        dk = _encoded(scalar * pow(COFACTOR, -1, ORDER) % ORDER)
        exchange = {"dk": dk, "ct": curve.compress(G), "ss": result}
        cases.append(Case("fourq", f"case {number}", {"seed": seed, "ek": result}))
        cases.append(Case("fourq", f"case {number}, as an exchange", exchange))
    return cases
