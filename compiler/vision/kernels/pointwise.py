"""Kernels that combine the pixels at one position."""

import math

from ..catalogue import (
    EXACT,
    Argument,
    Misuse,
    Parameters,
    Tolerance,
    kernel,
    require_same_size,
    vx_enum,
    vx_input,
    vx_output,
    vx_scalar,
)
from ..parameters import Choice, Integer, Real
from ..planes import Data
from ..ranges import INTEGER_LIMITS
from ..terms import Term, apply, distance, float32, maximum, minimum, saturate, select, to_float, to_integer, wrap

_POLICIES = {"wrap": 0xA000, "saturate": 0xA001}
ROUNDINGS = {"to_zero": 0x12001, "to_nearest_even": 0x12002}
NARROW = {"wrap": wrap, "saturate": saturate}

_DEPTHS = ("U8", "S16")
_BYTES = {"a": ("U8",), "b": ("U8",)}
_BITS = dict.fromkeys("ab", ("U8", "U1"))
_NUMBERS = {"a": _DEPTHS, "b": _DEPTHS}
MASK_FORMAT = Choice(("U8", "U1"), default="U8")
POLICY = Choice(_POLICIES, default="saturate")
_OVERFLOW = {"policy": POLICY, "to": Choice(_DEPTHS, default=None)}
_TWO = (vx_input(0), vx_input(1))
VX_POLICY = vx_enum("policy", _POLICIES)


def _pixels(a: Data, b: Data) -> tuple[Term, Term]:
    require_same_size(a=a, b=b)
    return a.pixel, b.pixel


def _result_format(a: Data, b: Data, to: str | None) -> str:
    widest = "U8" if a.format == b.format == "U8" else "S16"
    if to == "U8" and widest != "U8":
        raise Misuse("the result can be U8 only if both inputs are", "follow it with convert_depth", "to")
    return to or widest


def _shared_format(a: Data, b: Data) -> str:
    if a.format != b.format:
        raise Misuse(f"the inputs are {a.format} and {b.format}, but must be alike", "use convert_depth on one", "b")
    return a.format


@kernel("vxAndNode", (*_TWO, vx_output()), _BITS)
def and_(a: Data, b: Data) -> Data:
    return a.image(_shared_format(a, b), apply("and", *_pixels(a, b)))


@kernel("vxOrNode", (*_TWO, vx_output()), _BITS)
def or_(a: Data, b: Data) -> Data:
    return a.image(_shared_format(a, b), apply("or", *_pixels(a, b)))


@kernel("vxXorNode", (*_TWO, vx_output()), _BITS)
def xor(a: Data, b: Data) -> Data:
    return a.image(_shared_format(a, b), apply("xor", *_pixels(a, b)))


@kernel("vxNotNode", (vx_input(), vx_output()), {"image": ("U8", "U1")})
def not_(image: Data) -> Data:
    return image.image(image.format, image.planes[0].layout.limits[1] - image.pixel)


@kernel("vxAbsDiffNode", (*_TWO, vx_output()), _NUMBERS, {"to": _OVERFLOW["to"]})
def abs_diff(a: Data, b: Data, to: str | None) -> Data:
    return a.image(_result_format(a, b, to), distance(*_pixels(a, b)), saturate)


@kernel("vxMinNode", (*_TWO, vx_output()), _NUMBERS, feature_set="enhanced_vision", name="min")
def min_(a: Data, b: Data) -> Data:
    return a.image(_shared_format(a, b), minimum(*_pixels(a, b)))


@kernel("vxMaxNode", (*_TWO, vx_output()), _NUMBERS, feature_set="enhanced_vision", name="max")
def max_(a: Data, b: Data) -> Data:
    return a.image(_shared_format(a, b), maximum(*_pixels(a, b)))


@kernel("vxAddNode", (*_TWO, VX_POLICY, vx_output()), _NUMBERS, _OVERFLOW)
def add(a: Data, b: Data, policy: str, to: str | None) -> Data:
    left, right = _pixels(a, b)
    return a.image(_result_format(a, b, to), left + right, NARROW[policy])


@kernel("vxSubtractNode", (*_TWO, VX_POLICY, vx_output()), _NUMBERS, _OVERFLOW)
def subtract(a: Data, b: Data, policy: str, to: str | None) -> Data:
    left, right = _pixels(a, b)
    return a.image(_result_format(a, b, to), left - right, NARROW[policy])


def scaled_product(left: Term, right: Term, scale: float, rounding: str) -> Term:
    product = left * right
    mantissa, exponent = math.frexp(scale)
    if scale.is_integer():
        return product * int(scale)
    if mantissa == 0.5 and rounding == "to_zero":
        bits = 1 - exponent
        if product.low >= 0:
            return product >> bits
        if bits < 31:
            return select(product < 0, product + (2**bits - 1), product) >> bits
    return to_integer(to_float(product, "float64") * scale, "trunc" if rounding == "to_zero" else "rint")


def _scaling_tolerance(parameters: Parameters) -> Tolerance:
    return EXACT if parameters["scale"] == 1 else Tolerance(1, circular=parameters["policy"] == "wrap")


@kernel(
    "vxMultiplyNode",
    (*_TWO, vx_scalar("scale", "vx_float32", True), VX_POLICY, vx_enum("rounding", ROUNDINGS), vx_output()),
    _NUMBERS,
    {"scale": Real(0, 65536, default=1.0), "rounding": Choice(ROUNDINGS, default="to_zero"), **_OVERFLOW},
    tolerance=_scaling_tolerance,
)
def multiply(a: Data, b: Data, scale: float, rounding: str, policy: str, to: str | None) -> Data:
    scaled = scaled_product(*_pixels(a, b), scale, rounding)
    return a.image(_result_format(a, b, to), scaled, NARROW[policy])


@kernel(
    "vxWeightedAverageNode",
    (vx_input(0), vx_scalar("alpha", "vx_float32"), vx_input(1), vx_output()),
    _BYTES,
    {"alpha": Real(0, 1)},
)
def weighted_average(a: Data, b: Data, alpha: float) -> Data:
    if (share := float(alpha) * 256).is_integer():
        # Single precision then rounds nothing, so 16-bit integers give the same.
        left, right = _pixels(a, b)
        return a.image("U8", left * int(share) + right * int(256 - share) >> 8)
    left, right = (to_float(pixel, "float32") for pixel in _pixels(a, b))
    return a.image("U8", to_integer(right * float32(1 - alpha) + left * alpha, "trunc"), saturate)


@kernel(
    "vxConvertDepthNode",
    (vx_input(), vx_output(), VX_POLICY, vx_scalar("shift", "vx_int32", True)),
    {"image": (*_DEPTHS, "U1")},
    {"to": Choice((*_DEPTHS, "U1")), "policy": POLICY, "shift": Integer(0, 7, default=0)},
)
def convert_depth(image: Data, to: str, policy: str, shift: int) -> Data:
    if to == image.format:
        raise Misuse(f"the image is {to} already", "leave this node out", "to")
    if to == "U1":
        return image.image(to, abs(image.pixel))
    if image.format == "U1":
        return image.image(to, image.pixel * (255 if to == "U8" else -1))
    return image.image(to, image.pixel * 2**shift if to == "S16" else image.pixel >> shift, NARROW[policy])


_LEVEL = Integer(*INTEGER_LIMITS["int16"], default=None)


@kernel(
    "vxThresholdNode",
    (vx_input(), Argument("vx_threshold", "parameters"), vx_output()),
    {"image": _DEPTHS},
    {
        **dict.fromkeys(("value", "lower", "upper"), _LEVEL),
        "true_value": Integer(0, 255, default=255),
        "false_value": Integer(0, 255, default=0),
        "to": MASK_FORMAT,
    },
)
def threshold(image: Data, true_value: int, false_value: int, to: str, **levels: int | None) -> Data:
    """True above `value`; or from `lower` to `upper`, both included."""
    given = {name: level for name, level in levels.items() if level is not None}
    for name, level in given.items():
        if image.format == "U8" and not 0 <= level <= 255:
            raise Misuse(f"{name} must be from 0 to 255 for a U8 image, not {level}", None, name)
    pixel = image.pixel
    if given.keys() == {"value"}:
        return image.image(to, select(pixel > given["value"], true_value, false_value))
    if given.keys() != {"lower", "upper"}:
        raise Misuse("it takes either value, or both lower and upper", "for example threshold(image, value=100)")
    if given["lower"] > given["upper"]:
        raise Misuse("lower is above upper, so no pixel can pass", "swap them", "lower")
    unless_above = select(pixel > given["upper"], false_value, true_value)
    return image.image(to, select(pixel < given["lower"], false_value, unless_above))
