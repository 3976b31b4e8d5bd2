"""What a power-on self-test must find, computed by an implementation that is not ours."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from hashlib import sha3_256

from kemgen.graph.model import Scheme
from kemgen.kinds.kem.reference import counting, flip_bit
from kemgen.kinds.kem.references import SCHEMES
from kemgen.verify.kem.faults import forgery


@dataclass(frozen=True)
class KnownAnswers:
    seed_bytes: int
    m_bytes: int
    digest: bytes
    refuses_forgery: bool  # as Diffie-Hellman does a ciphertext that is no point of its curve

    @property
    def coin_bytes(self) -> int:
        return self.seed_bytes + self.m_bytes

    @property
    def coins_fit_stack(self) -> bool:
        """Within KEMGEN_EXTRA_STACK_BYTES, beside the rest of the frame."""
        return self.coin_bytes <= 256


def known_answers(kems: Iterable[Scheme]) -> dict[str, KnownAnswers]:
    return {kem.name: _computed(kem.name) for kem in kems if kem.name in SCHEMES}


@cache
def _computed(name: str) -> KnownAnswers:
    """The steps of self_tests.c.j2."""
    reference = SCHEMES[name]
    seed_bytes, m_bytes = reference.sizes["seed"], reference.sizes["m"]
    coins = counting(seed_bytes + m_bytes)
    ek, dk = reference.keygen(coins[:seed_bytes])
    ct, ss = reference.encaps(ek, coins[seed_bytes:])
    forged = flip_bit(ct, 8 * (len(ct) - 1))
    rejection = forgery(reference, "", dk, forged)
    answers = ek + dk + forged + ss + ss + rejection.values["ss"]
    return KnownAnswers(seed_bytes, m_bytes, sha3_256(answers).digest(), rejection.refused)
