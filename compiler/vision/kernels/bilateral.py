"""The bilateral filter: a mean of the neighbours, weighted by how near they are in place and in value."""

from itertools import product

from ..catalogue import Argument, Misuse, Tolerance, kernel
from ..parameters import OneOf, Real
from ..planes import Data
from ..terms import Term, constant, maximum, minimum, saturate, to_float, to_integer
from .tensors import TENSOR, VX_TENSOR_IN, VX_TENSOR_OUT, dtype_of, shape_of, tensor_like

_SIGMAS = {"sigma_space": Real(0.01, 20), "sigma_values": Real(0.01, 20)}
_SQUARINGS = 5
# Beyond exp(−24), not even a difference of 65,535 moves the result.
_LARGEST_EXPONENT = 24.0


def _decay(reduced: Term) -> Term:
    """exp(−32 · reduced) to within 1e-5, by a cubic that is squared five times. Unlike a table, it vectorises."""
    reduced = minimum(reduced, _LARGEST_EXPONENT / 2**_SQUARINGS)
    power = ((reduced * (-1 / 6) + 0.5) * reduced - 1.0) * reduced + 1.0
    for _ in range(_SQUARINGS):
        power = power * power
    return power


@kernel(
    "vxBilateralFilterNode",
    (
        VX_TENSOR_IN,
        Argument("vx_int32", "parameter", name="diameter"),
        *(Argument("vx_float32", "parameter", name=name) for name in _SIGMAS),
        VX_TENSOR_OUT,
    ),
    {"tensor": TENSOR},
    {"diameter": OneOf((5, 7, 9), default=5), **_SIGMAS},
    tolerance=Tolerance(1),
    feature_set="enhanced_vision",
)
def bilateral_filter(tensor: Data, diameter: int, sigma_space: float, sigma_values: float) -> Data:
    """Over a disc. `sigma_values` is in stored levels, for Q7.8 too."""
    if len(shape_of(tensor)) != 2 or dtype_of(tensor) == "int8":
        message = f"the tensor must be TENSOR_U8 or TENSOR_Q78 with two dimensions, not {tensor.type}"
        raise Misuse(message, None, "tensor")
    in_space, in_value = (0.5 / sigma**2 / 2**_SQUARINGS for sigma in (sigma_space, sigma_values))
    radius, centre = diameter // 2, to_float(tensor.pixel, "float32")
    pull, weights = constant(0.0, "float32"), constant(1.0, "float32")
    for down, across in product(range(-radius, radius + 1), repeat=2):
        if 0 < (squared_distance := down**2 + across**2) <= radius**2:
            difference = to_float(tensor[down, across], "float32") - centre
            weight = _decay(difference * difference * in_value + squared_distance * in_space)
            pull, weights = pull + weight * difference, weights + weight
    # A mean lies among its values, which the ranges of the terms cannot show.
    shift = maximum(minimum(pull / weights, 65536.0), -65536.0)
    return tensor_like(tensor, tensor.pixel + to_integer(shift, "rint"), saturate)
