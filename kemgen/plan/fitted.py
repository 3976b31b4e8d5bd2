"""A scheme as one target can run it, which is what that target's profile describes."""

from kemgen.graph.engines import limited_to
from kemgen.graph.lanes import with_pairs
from kemgen.graph.model import Scheme
from kemgen.plan.chip import fitting_variants
from kemgen.targets.description import Target


def fitted_to(scheme: Scheme, target: Target) -> Scheme:
    """Without what needs an engine or RAM that it lacks, and with pairs if it has vector lanes."""
    scheme = limited_to(scheme, dict(target.engines))
    scheme = fitting_variants(scheme, target)
    return with_pairs(scheme) if target.lanes > 1 else scheme
