"""Kernels that compare a pixel with its neighbours: local binary patterns, and the suppression of non-maxima."""

from collections.abc import Sequence
from itertools import product

from ..catalogue import Argument, Misuse, kernel, require_same_size, vx_enum, vx_input, vx_output
from ..parameters import Choice, Integer, OneOf
from ..planes import Data
from ..ranges import INTEGER_LIMITS
from ..terms import Term, apply, constant, maximum, select

_PATTERNS = {"lbp": 0x18000, "mlbp": 0x18001, "ulbp": 0x18002}
# Clockwise from the top left, which is the lowest bit.
_RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
_NOT_UNIFORM = 9
_WIDEST_WINDOW = 33


def _total(terms: Sequence[Term]) -> Term:
    return sum(terms, constant(0))


@kernel(
    "vxLBPNode",
    (vx_input(), vx_enum("format", _PATTERNS), Argument("vx_int8", "parameter", name="kernel_size"), vx_output()),
    {"image": ("U8",)},
    {"format": Choice(_PATTERNS, default="lbp"), "kernel_size": OneOf((3, 5), default=3)},
    feature_set="enhanced_vision",
)
def lbp(image: Data, format: str, kernel_size: int) -> Data:
    if format == "mlbp":
        if kernel_size != 5:
            raise Misuse("the modified pattern is defined on 5×5 pixels only", "add kernel_size=5", "format")
        ring = [image[2 * down, 2 * across] for down, across in _RING]
        mean = (_total(ring) + 1) >> 3
        return image.image("U8", _total([select(each > mean, 1 << bit, 0) for bit, each in enumerate(ring)]))
    # The larger ring is a diamond: only the four neighbours on the axes move out.
    reaches = [1 if down and across else kernel_size // 2 for down, across in _RING]
    darker = [image[down * far, across * far] < image.pixel for (down, across), far in zip(_RING, reaches, strict=True)]
    pattern = _total([select(each, 0, 1 << bit) for bit, each in enumerate(darker)])
    if format == "lbp":
        return image.image("U8", pattern)
    bits = [select(each, 0, 1) for each in darker]
    changes = _total([apply("xor", bit, bits[index - 1]) for index, bit in enumerate(bits)])
    return image.image("U8", select(changes > 2, _NOT_UNIFORM, pattern))


@kernel(
    "vxNonMaxSuppressionNode",
    (vx_input(0), vx_input(1), Argument("vx_int32", "parameter", name="win_size"), vx_output()),
    {"image": ("U8", "S16"), "mask": ("U8", "U1")},
    {"win_size": Integer(1, _WIDEST_WINDOW, default=3)},
    feature_set="enhanced_vision",
    optional="mask",
)
def non_max_suppression(image: Data, mask: Data | None = None, *, win_size: int) -> Data:
    """Of equal maxima the last survives. A pixel whose mask is not 0 is kept, and suppresses no other."""
    if mask:
        require_same_size(image=image, mask=mask)
    if win_size % 2 == 0 or win_size > min(image.planes[0].extents):
        raise Misuse(f"win_size must be odd, and fit in the image, which is {image.type}", None, "win_size")
    least, pixel, reach = INTEGER_LIMITS[image.planes[0].layout.dtype][0], image.pixel, win_size // 2
    span = range(-reach, reach + 1)
    offsets = list(product(span, span))
    rivals = [select(mask[at] > 0, least, image[at]) if mask else image[at] for at in offsets]
    centre = len(rivals) // 2
    if not centre:
        return image.image(image.format, pixel)
    # Where no rival is left, the least value stands in, and a pixel that loses to that has it already.
    kept = select(
        pixel < maximum(*rivals[:centre]), least, select(pixel > maximum(*rivals[centre + 1 :]), pixel, least)
    )
    return image.image(image.format, select(mask.pixel > 0, pixel, kept) if mask else kept)
