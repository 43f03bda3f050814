"""The bilateral filter: a mean of the neighbours, weighted by how near they are in place and in value."""

from itertools import product

from ..catalogue import Argument, Misuse, Tolerance, kernel
from ..datatypes import Layout
from ..parameters import OneOf, Real
from ..planes import Data, Plane, stage
from ..sequential import sequential
from ..terms import Term, constant, maximum, minimum, saturate, to_float, to_integer
from .tensors import TENSOR, VX_TENSOR_IN, VX_TENSOR_OUT, dtype_of, shape_of

_SIGMAS = {"sigma_space": Real(0.01, 20), "sigma_values": Real(0.01, 20)}
_MOST_CHANNELS = 3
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
    shape, (source,) = shape_of(tensor), tensor.planes
    if len(shape) not in (2, 3) or shape[2:] > (_MOST_CHANNELS,) or dtype_of(tensor) == "int8":
        message = f"the tensor must be TENSOR_U8 or TENSOR_Q78, with up to {_MOST_CHANNELS} channels, not {tensor.type}"
        raise Misuse(message, "its shape is [height, width] or [height, width, channels]", "tensor")
    if len(shape) == 2:
        return Data(tensor.type, (_smoothed(source, diameter // 2, sigma_space, sigma_values),))
    if source.border.mode == "undefined":
        raise Misuse("OpenVX filters channels only under a border", "write `border: replicate`", "tensor")
    # Steps see a tensor as rows of its last dimension, which here must be a pixel's channels.
    pixels = Layout(source.layout.dtype, shape if shape[2] > 1 else shape[:2], shape[2])
    (image,) = sequential("tables.regrouped", [source], [pixels], source.border)
    smoothed = _smoothed(image, diameter // 2, sigma_space, sigma_values)
    return Data(tensor.type, sequential("tables.regrouped", [smoothed], [source.layout], source.border))


def _smoothed(plane: Plane, radius: int, sigma_space: float, sigma_values: float) -> Plane:
    """As in the conformance suite, two values are as far apart as the sum of their channels' differences."""
    in_space, in_value = (0.5 / sigma**2 / 2**_SQUARINGS for sigma in (sigma_space, sigma_values))
    own = [plane.tap(channel=channel) for channel in range(plane.layout.channels)]
    centre = [to_float(each, "float32") for each in own]
    pulls, weights = [constant(0.0, "float32")] * len(own), constant(1.0, "float32")
    for down, across in product(range(-radius, radius + 1), repeat=2):
        if 0 < (squared_distance := down**2 + across**2) <= radius**2:
            steps = [to_float(plane.tap(down, across, at), "float32") - each for at, each in enumerate(centre)]
            apart = constant(sum(map(abs, steps))) if len(steps) > 1 else steps[0]
            weight = _decay(apart * apart * in_value + squared_distance * in_space)
            pulls, weights = [pull + weight * step for pull, step in zip(pulls, steps, strict=True)], weights + weight
    # A mean lies among its values, which the ranges of the terms cannot show.
    shifts = (to_integer(maximum(minimum(pull / weights, 65536.0), -65536.0), "rint") for pull in pulls)
    terms = [saturate(pixel + shift, plane.layout.dtype) for pixel, shift in zip(own, shifts, strict=True)]
    return stage(terms, plane.layout, plane.border)
