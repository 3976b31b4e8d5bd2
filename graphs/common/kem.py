"""What the graphs of every KEM share."""

from collections.abc import Iterable
from dataclasses import replace

from kemgen import Graph
from kemgen.graph.model import Operation, Scheme
from kemgen.kinds.kem.record import FAILURE

from .key_forms import with_key_forms

REFUSES_BLANK_DK = "A dk that is erased or zeroed is refused."
FORGERIES = "Recovers the shared secret. A forged ciphertext gives an unrelated one, not an error."
DECAPS_SUMMARY = f"{FORGERIES} {REFUSES_BLANK_DK}"


def operation(graphs: Iterable[Graph], summary: str) -> Operation:
    return Operation(tuple(graph.finish() for graph in graphs), summary, FAILURE)


def diffie_hellman(
    name: str,
    title: str,
    *,
    keygens: Iterable[Graph],
    encapses: Iterable[Graph],
    decapses: Iterable[Graph],
    function: str,
    refusal: str,
    caveat: str,
) -> Scheme:
    """Make a KEM whose seed is its dk. In the text `refusal`, {} stands for the peer's point."""
    operations = (
        replace(
            operation(keygens, "Makes a key pair. Publish ek, and keep dk secret."),
            derand_note="It becomes dk, so this also gives the public key of a stored one.",
        ),
        operation(
            encapses,
            f"Makes an ephemeral public key and its shared secret. {refusal.format('an ek')}",
        ),
        operation(decapses, f"{function}(dk, ct). {refusal.format('a ct')} {REFUSES_BLANK_DK}"),
    )
    found = {buffer.name: buffer.size_bytes for one in operations for buffer in one.parameters}
    sizes = {value: found[value] for value in ("ek", "dk", "ct", "ss", "seed")}
    plain = Scheme(name, title, operations, sizes, caveat=caveat)
    return with_key_forms(plain, shares_matrix=False)


def not_a_standard(title: str) -> str:
    return (
        f"{title} is a candidate of NIST's third round. It is not a standard, and it does not "
        "interoperate with ML-KEM."
    )
