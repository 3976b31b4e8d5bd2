"""The curve FourQ in plain integers, from draft-ladd-cfrg-4q.

It shares no method with the kernels: it has no endomorphism, table or signed digit, it adds by the
curve's own law with the denominators kept apart, and it takes square roots in another way.
"""

from typing import NamedTuple

P = 2**127 - 1
ORDER = 0x29CBC14E5E0A72F05397829CBC14E5DFBD004DFE0F79992FB2540EC7768CE7
COFACTOR = 392

Element = tuple[int, int]  # real and imaginary
ZERO, ONE = (0, 0), (1, 0)
D = (0x00000000000000E40000000000000142, 0x5E472F846657E0FCB3821488F1FC0C8D)


class Point(NamedTuple):
    x: Element
    y: Element


NEUTRAL = Point(ZERO, ONE)
G = Point(
    (0x1A3472237C2FB305286592AD7B3833AA, 0x1E1F553F2878AA9C96869FB360AC77F6),
    (0x0E3FEE9BA120785AB924A2462BCBB287, 0x6E1C4AF8630E024249A7C344844C8B5C),
)


def plus(a: Element, b: Element) -> Element:
    return (a[0] + b[0]) % P, (a[1] + b[1]) % P


def minus(a: Element, b: Element) -> Element:
    return (a[0] - b[0]) % P, (a[1] - b[1]) % P


def times(a: Element, b: Element) -> Element:
    return (a[0] * b[0] - a[1] * b[1]) % P, (a[0] * b[1] + a[1] * b[0]) % P


def over(a: Element, b: Element) -> Element:
    inverse = pow(b[0] ** 2 + b[1] ** 2, -1, P)
    return times(a, (b[0] * inverse, -b[1] * inverse))


def roots(a: Element) -> list[Element]:
    """Return both square roots of an element, or none.

    A root r + s i has r^2 = (a0 + n) / 2 and s^2 = (n - a0) / 2, where n is a root of the norm.
    """

    def real_root(square: int) -> int:
        return pow(square, (P + 1) // 4, P)

    n, half = real_root(a[0] ** 2 + a[1] ** 2), (P + 1) // 2
    r, s = real_root((a[0] + n) * half), real_root((n - a[0]) * half)
    candidates = {
        (u * i % P, v * j % P) for u, v in ((r, s), (s, r)) for i in (1, -1) for j in (1, -1)
    }
    return sorted(root for root in candidates if times(root, root) == a)


def _sum(p: tuple[Element, ...], q: tuple[Element, ...]) -> tuple[Element, Element, Element]:
    """Add projective points (X, Y, Z), which stand for (X / Z, Y / Z)."""
    (x1, y1, z1), (x2, y2, z2) = p, q
    z, xx, yy = times(z1, z2), times(x1, x2), times(y1, y2)
    zz, twist = times(z, z), times(D, times(xx, yy))
    under_x, under_y = plus(zz, twist), minus(zz, twist)
    x, y = plus(times(x1, y2), times(y1, x2)), plus(yy, xx)
    return times(x, times(z, under_y)), times(y, times(z, under_x)), times(under_x, under_y)


def add(p: Point, q: Point) -> Point:
    x, y, z = _sum((*p, ONE), (*q, ONE))
    return Point(over(x, z), over(y, z))


def multiple(scalar: int, point: Point) -> Point:
    total = (*NEUTRAL, ONE)
    for bit in f"{scalar:b}":
        total = _sum(total, total)
        if bit == "1":
            total = _sum(total, (*point, ONE))
    x, y, z = total
    return Point(over(x, z), over(y, z))


def compress(point: Point) -> bytes:
    sign = point.x > minus(ZERO, point.x)
    return (point.y[0] | point.y[1] << 128 | sign << 255).to_bytes(32, "little")


def expand(encoded: bytes) -> Point | None:
    """Decode a point, or return None if the bytes are not exactly what `compress` gives for one."""
    number = int.from_bytes(encoded, "little")
    y = (number % 2**128 % P, (number >> 128) % 2**127 % P)
    yy = times(y, y)
    points = (Point(x, y) for x in roots(over(minus(yy, ONE), plus(times(D, yy), ONE))))
    return next((point for point in points if compress(point) == encoded), None)
