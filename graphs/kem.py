"""What the graphs of every KEM share."""

from collections.abc import Iterable

from kemgen import Graph
from kemgen.graph.model import Operation

DECAPS_SUMMARY = (
    "Recovers the shared secret. A forged ciphertext gives an unrelated one, not an error."
)


def operation(graphs: Iterable[Graph], summary: str) -> Operation:
    return Operation(tuple(graph.finish() for graph in graphs), summary, "KEMGEN_ERR_KEY")


def not_a_standard(title: str) -> str:
    return (
        f"{title} is a candidate of NIST's third round. It is not a standard, and it does not "
        "interoperate with ML-KEM."
    )
