"""Host steps that Halide computes faster, with the same results."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ...vision.planes import HostCall, Step
from ...vision.sequential import Filler
from .correlation import correlation, is_small
from .matrices import matrix_product
from .moments import fills_a_vector, moments

# By the host function: what builds the Func, and whether it suits this step. Both also take the step's options.
_REPLACEMENTS: dict[str, tuple[Callable[..., Any], Callable[..., bool]]] = {
    "products.template_sums": (correlation, is_small),
    "products.matrices": (matrix_product, lambda *_, **__: True),
    "statistics.moments": (moments, fills_a_vector),
}


def replacement(step: Step) -> Callable[..., Any] | None:
    """From the inputs' parameters and the number of threads, to the Func."""
    if not (isinstance(step, HostCall) and isinstance(filler := step.function, Filler)):
        return None
    build, suits = _REPLACEMENTS.get(filler.function.name, (None, None))
    return partial(build, step, **filler.options) if build and suits and suits(step, **filler.options) else None
