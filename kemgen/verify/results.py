"""The result of a suite, which is one row of the report of `verify`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from kemgen.targets.description import Target

Tried = tuple[str, str | None]  # a case's label, and its fault if it has one


@dataclass(frozen=True)
class SuiteResult:
    scheme: str
    suite: str
    passed: int
    failed: int
    skipped: int
    failures: tuple[str, ...]  # one message for each failed case
    note: str = ""  # why cases were skipped, where that is not plain
    target: str = ""  # where it ran
    source: str = ""  # what kind of place that is

    def at(self, place: Target) -> "SuiteResult":
        return replace(self, target=place.name, source=place.source)


def tally(scheme: str, suite: str, outcomes: Iterable[Tried]) -> SuiteResult:
    results = list(outcomes)
    failures = tuple(f"{label}: {fault}" for label, fault in results if fault)
    return SuiteResult(scheme, suite, len(results) - len(failures), len(failures), 0, failures)
