"""Gaussian and Laplacian pyramids, and halving an image."""

from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

from specc.schema.graph_inputs import MAX_LEVELS

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_input, vx_output
from ..datatypes import Image
from ..parameters import Choice, Integer
from ..planes import Data, Plane, stage
from ..pyramids import SCALES, Pyramid
from ..resampling import (
    Filter,
    Sampler,
    doubling,
    gaussian,
    nearby_index,
    nearest_index,
    replicating,
    resampled,
    rounded,
)
from ..terms import Term, minimum, saturate, truncated


class Reading(NamedTuple):
    """What libraries do differently."""

    # Which of each pair of rows, and of columns, is kept: the `nearest` to the new centre, the `first` or the `second`.
    kept: tuple[str, ...] = ("nearest", "nearest")
    # Whether a blur is rounded, and not truncated.
    rounds: bool = False


_BYTES = {"image": ("U8",)}
_SPECIFIED = Reading()
_ANY_PIXEL_KEPT = Tolerance(
    1,
    readings=tuple(
        Reading(kept, rounds) for kept in product(("first", "second"), repeat=2) for rounds in (False, True)
    ),
)


def _blurring(size: int, kept: str, at: Term, source: int, target: int) -> Filter:
    if kept == "nearest":
        return gaussian(size, nearest_index(at, source, target))
    if target != -(-source // 2):
        return gaussian(size, nearby_index(at, source, target))
    return gaussian(size, 2 * at if kept == "first" else minimum(2 * at + 1, source - 1))


def _reduced(plane: Plane, made: Image, reading: Reading, size: int = 5, replicates: bool = False) -> Plane:
    """Blurred, and then scaled to the nearest pixel. Only the pixels that are kept are blurred."""
    samplers: list[Sampler] = [partial(_blurring, size, kept) for kept in reading.kept]
    finish = rounded if reading.rounds else truncated
    return resampled(plane, made, list(map(replicating, samplers)) if replicates else samplers, finish)


def _expanded(plane: Plane, level: Image, reading: Reading) -> Term:
    """The conformance suite truncates the blur before it multiplies by 4."""
    finish = rounded if reading.rounds else lambda total, unit: truncated(total, 4 * unit) * 4
    return resampled(plane, level, [replicating(doubling)] * 2, finish)[0, 0]


def _levels(image: Data, made: Pyramid, reading: Reading, replicates: bool = False) -> list[Plane]:
    levels = [image.planes[0]]
    for index in range(1, made.levels):
        levels.append(_reduced(levels[-1], made.level(index), reading, replicates=replicates))
    return levels


@kernel(
    "vxHalfScaleGaussianNode",
    (vx_input(), vx_output(), Argument("vx_int32", "parameter", name="kernel_size")),
    _BYTES,
    {"kernel_size": Integer(1, 5, default=3)},
    tolerance=_ANY_PIXEL_KEPT,
)
def half_scale_gaussian(image: Data, kernel_size: int, reading: Reading = _SPECIFIED) -> Data:
    if kernel_size % 2 == 0:
        raise Misuse(f"kernel_size must be 1, 3 or 5, not {kernel_size}", None, "kernel_size")
    height, width = image.planes[0].extents
    made = Pyramid("U8", width, height, 2).level(1)
    return Data(made, (_reduced(image.planes[0], made, reading, kernel_size),))


@kernel(
    "vxGaussianPyramidNode",
    (vx_input(), vx_output(0, "vx_pyramid")),
    _BYTES,
    {"levels": Integer(1, MAX_LEVELS, default=4), "scale": Choice(SCALES, default="half")},
    tolerance=_ANY_PIXEL_KEPT,
)
def gaussian_pyramid(image: Data, levels: int, scale: str, reading: Reading = _SPECIFIED) -> Data:
    height, width = image.planes[0].extents
    made = Pyramid("U8", width, height, levels, SCALES[scale])
    return Data(made, (*image.image("U8", image.pixel).planes, *_levels(image, made, reading)[1:]))


@kernel(
    "vxLaplacianPyramidNode",
    (vx_input(), vx_output(0, "vx_pyramid"), vx_output(1)),
    {"image": ("U8", "S16")},
    {"levels": Integer(1, MAX_LEVELS, default=3)},
    tolerance=_ANY_PIXEL_KEPT,
)
def laplacian_pyramid(image: Data, levels: int, reading: Reading = _SPECIFIED) -> tuple[Data, Data]:
    """What each level of the Gaussian pyramid adds to the next, and the level after the last."""
    height, width = image.planes[0].extents
    made, blurred = Pyramid("S16", width, height, levels), Pyramid(image.format, width, height, levels + 1)
    planes = _levels(image, blurred, reading, replicates=True)
    details = (
        stage(
            [saturate(fine[0, 0] - _expanded(coarse, blurred.level(index), reading), "int16")],
            made.layouts[index],
            fine.border,
        )
        for index, (fine, coarse) in enumerate(pairwise(planes))
    )
    return Data(made, tuple(details)), Data(blurred.level(levels), (planes[-1],))


@kernel(
    "vxLaplacianReconstructNode",
    (vx_input(0, "vx_pyramid"), vx_input(1), vx_output()),
    {"pyramid": ("pyramid",), "lowest": ("U8", "S16")},
    tolerance=Tolerance(1, readings=(Reading(rounds=True),)),
)
def laplacian_reconstruct(pyramid: Data, lowest: Data, reading: Reading = _SPECIFIED) -> Data:
    details = pyramid.type
    if not isinstance(details, Pyramid) or details.pixels != "S16":
        raise Misuse(f"the pyramid must be of S16, and is a {details}", "make it with laplacian_pyramid", "pyramid")
    made, (plane,) = replace(details, pixels=lowest.format), lowest.planes
    if lowest.type != (wanted := made.level(made.levels)):
        message = f"lowest must be {wanted}, half of the last level, and is {lowest.type}"
        raise Misuse(message, "use the second result of laplacian_pyramid", "lowest")
    for index in reversed(range(made.levels)):
        pixel = _expanded(plane, made.level(index), reading) + pyramid.planes[index][0, 0]
        plane = stage([saturate(pixel, plane.layout.dtype)], made.layouts[index], plane.border)
    return Data(made.level(0), (plane,))
