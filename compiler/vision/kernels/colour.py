"""Colour formats: converting between them, taking one apart, and putting one together."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from ..catalogue import Misuse, Tolerance, kernel, vx_enum, vx_input, vx_output
from ..datatypes import Image, Region
from ..encodings import DEFAULT, RANGES, SPACES, Encoding
from ..parameters import Choice
from ..planes import Data, Plane, position, stage
from ..terms import Term, apply, constant, saturate, select

Extents = tuple[int, int]

# The channels of each plane. Where two share a place, they alternate along the row.
PLACES: Mapping[str, Sequence[Sequence[str]]] = {
    "RGB": [["R", "G", "B"]],
    "RGBX": [["R", "G", "B", "A"]],
    "NV12": [["Y"], ["U", "V"]],
    "NV21": [["Y"], ["V", "U"]],
    "IYUV": [["Y"], ["U"], ["V"]],
    "YUV4": [["Y"], ["U"], ["V"]],
    "UYVY": [["UV", "Y"]],
    "YUYV": [["Y", "UV"]],
}
_CONVERSIONS = {
    "RGB": ("RGBX", "NV12", "IYUV", "YUV4"),
    "RGBX": ("RGB", "NV12", "IYUV", "YUV4"),
    **dict.fromkeys(("NV12", "NV21"), ("RGB", "RGBX", "IYUV", "YUV4")),
    **dict.fromkeys(("UYVY", "YUYV"), ("RGB", "RGBX", "NV12", "IYUV")),
    "IYUV": ("RGB", "RGBX", "NV12", "YUV4"),
}
_CHANNELS = {name: 0x9010 + index for index, name in enumerate("RGBAYUV")}
# Weights are then off by under a fiftieth of a level.
_FRACTION_BITS = 14


class _Channel(NamedTuple):
    plane: Plane
    place: int
    # 2 where it alternates with another, starting at the column `first`.
    step: int = 1
    first: int = 0

    @property
    def extents(self) -> Extents:
        return self.plane.extents[0], self.plane.extents[1] // self.step

    def samples(self, extents: Extents) -> list[Term]:
        """Those that cover the pixel being computed, in a plane of these extents."""
        if extents == self.extents and self.step == 1:
            return [self.plane.tap(channel=self.place)]
        rows, columns = map(_covering, ("row", "column"), extents, self.extents)
        return [self.plane.gather(y, x * self.step + self.first, self.place) for y, x in product(rows, columns)]


def _covering(axis: str, extent: int, source: int) -> list[Term]:
    index = position(axis, extent)
    return [2 * index, 2 * index + 1] if source > extent else [index >> 1 if source < extent else index]


def _channels(image: Data) -> dict[str, _Channel]:
    return {
        name: _Channel(plane, place, len(names), first)
        for plane, places in zip(image.planes, PLACES[image.format], strict=True)
        for place, names in enumerate(places)
        for first, name in enumerate(names)
    }


def _valid(extents: Extents, channels: Sequence[_Channel]) -> Region:
    height, width = extents
    valid = Region(0, 0, width, height)
    for channel in channels:
        (rows, columns), own = channel.plane.extents, channel.plane.valid
        left, top = -(-own.left * width // columns), -(-own.top * height // rows)
        valid &= Region(left, top, own.right * width // columns, own.bottom * height // rows)
    return valid


def _weighted(weights: Sequence[float], values: Sequence[Term], offset: float, count: int = 1) -> Term:
    """Rounded down. Each value is the sum of `count` samples."""
    one = 1 << _FRACTION_BITS

    def total(factors: Iterable[int]) -> Term:
        return constant(sum(value * factor for factor, value in zip(factors, values, strict=True) if factor))

    factors, added = [round(weight * one) for weight in weights], round(offset * one * count)
    if count == 1 and min(*factors, *(value.low for value in values)) >= 0:
        # Luma: the same sum in two parts, each of which fits 16 bits.
        coarse, fine = map(total, zip(*(divmod(factor, one >> 8) for factor in factors), strict=True))
        return ((coarse + (fine + added % one) // (one >> 8)) >> 8) + added // one
    return (total(factors) + added) // (one * count)


def _converted(name: str, source: Mapping[str, _Channel], extents: Extents, encoding: Encoding) -> Term:
    samples = {key: channel.samples(extents) for key, channel in source.items()}
    totals = {key: constant(sum(each)) for key, each in samples.items()}
    if name in source:
        return totals[name] // len(samples[name])
    if name == "A":
        return constant(255)
    if name in "RGB":
        (of_luma, *weights), chroma = encoding.to_rgb[name], [totals["U"] - 128, totals["V"] - 128]
        if of_luma == 1:
            return saturate(totals["Y"] + _weighted(weights, chroma, 0.5), "uint8")
        return saturate(_weighted([of_luma, *weights], [totals["Y"] - encoding.black, *chroma], 0), "uint8")
    # The conformance suite rounds four samples and truncates their mean, which on average adds an eighth.
    count = len(samples["R"])
    offset = (encoding.black if name == "Y" else 128) + (0.5 if count == 1 else 0.125)
    return saturate(_weighted(encoding.from_rgb[name], [totals[key] for key in "RGB"], offset, count), "uint8")


def _assembled(format: str, size: Extents, source: Mapping[str, _Channel], encoding: Encoding = DEFAULT) -> Data:
    made, planes = Image(format, size[1], size[0]), []
    if made.splits_chroma:
        message = f"the result cannot be {made}: pairs of its pixels share their colour"
        raise Misuse(message, "use an even width and height", "to")
    for layout, places in zip(made.layouts, PLACES[format], strict=True):
        terms = []
        for names in places:
            first, *second = (_converted(name, source, layout.extents, encoding) for name in names)
            is_even = apply("and", position("column", layout.extents[1]), 1) < 1
            terms.append(select(is_even, first, second[0]) if second else first)
        channels = list(source.values())
        planes.append(stage(terms, layout, channels[0].plane.border, _valid(layout.extents, channels)))
    return Data(made, tuple(planes))


@kernel(
    "vxColorConvertNode",
    (vx_input(), vx_output()),
    {"image": tuple(_CONVERSIONS)},
    {
        "to": Choice(("RGB", "RGBX", "NV12", "IYUV", "YUV4")),
        "space": Choice(SPACES, default=DEFAULT.space),
        "range": Choice(RANGES, default=DEFAULT.range),
    },
    tolerance=Tolerance(1),
)
def color_convert(image: Data, to: str, space: str, range: str) -> Data:
    """Both images are in the one space, and the range is that of the YUV."""
    if to not in (possible := _CONVERSIONS[image.format]):
        raise Misuse(f"OpenVX does not convert {image.format} to {to}", f"it can become {' or '.join(possible)}", "to")
    return _assembled(to, image.planes[0].extents, _channels(image), Encoding(space, range))


@kernel(
    "vxChannelExtractNode",
    (vx_input(), vx_enum("channel", _CHANNELS), vx_output()),
    {"image": tuple(PLACES)},
    {"channel": Choice(_CHANNELS)},
)
def channel_extract(image: Data, channel: str) -> Data:
    if channel not in (channels := _channels(image)):
        raise Misuse(f"{image.format} has no channel {channel}", f"its channels are {', '.join(channels)}", "channel")
    source = channels[channel]
    made = Image("U8", *reversed(source.extents))
    valid = _valid(source.extents, [source])
    return Data(made, (stage(source.samples(source.extents), made.layouts[0], source.plane.border, valid),))


_PLANES = ("plane0", "plane1", "plane2", "plane3")


@kernel(
    "vxChannelCombineNode",
    (*map(vx_input, range(4)), vx_output()),
    dict.fromkeys(_PLANES, ("U8",)),
    {"to": Choice(PLACES)},
    optional="plane3",
)
def channel_combine(*planes: Data, to: str) -> Data:
    """In the order R, G, B, A or Y, U, V, whatever the order in memory."""
    names = {"RGB": "RGB", "RGBX": "RGBA"}.get(to, "YUV")
    if len(planes) != len(names):
        raise Misuse(f"{to} is made of {len(names)} images ({', '.join(names)}), not {len(planes)}", None, "to")
    source = {name: _Channel(image.planes[0], 0) for name, image in zip(names, planes, strict=True)}
    height, width = size = planes[0].planes[0].extents
    wanted = _channels(Data.unknown(Image(to, width, height), planes[0].planes[0].border))
    for name, image, argument in zip(names, planes, _PLANES, strict=False):
        if source[name].extents != (extents := wanted[name].extents):
            message = f"the {name} of {to} {width}×{height} is {extents[1]}×{extents[0]}, and this is {image.type}"
            raise Misuse(message, "resize it with scale_image", argument)
    return _assembled(to, size, source)
