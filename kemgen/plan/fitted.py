"""A scheme as one target can run it, which is what that target's profile describes."""

from kemgen.graph.engines import limited_to
from kemgen.graph.lanes import with_pairs
from kemgen.graph.model import Scheme
from kemgen.plan.chip import fitting_variants
from kemgen.targets.description import Target


def runnable_on(scheme: Scheme, target: Target) -> Scheme:
    """Drop whatever needs an engine, or more RAM, than the target has."""
    return fitting_variants(limited_to(scheme, dict(target.engines)), target)


def fitted_to(scheme: Scheme, target: Target) -> Scheme:
    """Keep what the target can run, and add variants with paired tasks if it has vector lanes."""
    scheme = runnable_on(scheme, target)
    return with_pairs(scheme) if target.lanes > 1 else scheme
