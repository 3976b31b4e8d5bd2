"""The self-tests of a component. Each kind of scheme has its own, in a file of its own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kemgen.emit.text import render
from kemgen.graph.model import Scheme
from kemgen.graph.schemes import parameter_sizes


@dataclass(frozen=True)
class SelfTestFiles:
    facts: Mapping[str, object]  # by scheme, for its kind's templates
    kinds: Mapping[str, str]  # by the name of a file, the kind whose tests it holds
    hashes_answers: bool  # known answers are compared by their SHA-3 digest

    def rendered(self, context: Mapping[str, object]) -> dict[str, str]:
        return {
            f"src/{name}": render("kinds", f"{kind}/{name}.j2", c=context, kind=kind)
            for name, kind in self.kinds.items()
        }


def self_tests(schemes: Iterable[Scheme]) -> SelfTestFiles:
    tested = [(scheme, tests) for scheme in schemes if (tests := scheme.kind.self_tests)]
    return SelfTestFiles(
        {one.name: tests.facts(parameter_sizes(one), one.references) for one, tests in tested},
        {tests.source: one.kind.name for one, tests in tested},
        any(one.has_whole_reference for one, _ in tested),
    )
