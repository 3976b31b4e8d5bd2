"""A scheme as one target can run it, which is what that target's profile describes."""

from kemgen.graph.engines import limited_to
from kemgen.graph.lanes import with_pairs
from kemgen.graph.model import Scheme
from kemgen.plan.chip import fitting_variants
from kemgen.targets.description import Target


def runnable_on(scheme: Scheme, target: Target) -> Scheme:
    """Without what needs an engine or RAM that the target lacks."""
    return fitting_variants(limited_to(scheme, dict(target.engines)), target)


def fitted_to(scheme: Scheme, target: Target) -> Scheme:
    """The same, with pairs if it has vector lanes."""
    scheme = runnable_on(scheme, target)
    return with_pairs(scheme) if target.lanes > 1 else scheme
