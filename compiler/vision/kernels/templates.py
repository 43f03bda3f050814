"""Template matching."""

from math import prod
from typing import Any

from ..catalogue import Misuse, Tolerance, kernel, vx_enum, vx_input, vx_output
from ..datatypes import Image, Layout, Region
from ..parameters import Choice
from ..planes import Data, reduction, stage
from ..sequential import sequential
from ..terms import Term, apply, maximum, minimum, saturate, to_float, to_integer
from .tensors import require_all_valid

_METHODS = {
    name: 0x19000 + index for index, name in enumerate(("hamming", "l1", "l2", "ccorr", "l2_norm", "ccorr_norm"))
}
_MOST_PIXELS = 65_535


def _score(image: Data, template: Data, made: Image, method: str) -> Term:
    (source,), (pattern,) = image.planes, template.planes

    def summed(name: str, *dtypes: str, **options: Any) -> list[Term]:
        layouts = [Layout(dtype, (made.height, made.width)) for dtype in dtypes]
        sums = sequential(f"products.{name}", [source, pattern], layouts, source.border, **options)
        return [to_float(each[0, 0], "float64") for each in sums]

    def mean(total: Term) -> Term:
        # With the half, no whole quotient can round to just below itself.
        return (total + 0.5) * (1 / prod(pattern.extents))

    if method in ("hamming", "l1"):
        return mean(*summed("template_distances", "uint32", by_bits=method == "hamming"))
    product, energy = summed("template_sums", "uint32", "uint32")
    own_energy = to_float(reduction("sum", template.pixel * template.pixel, pattern).gather(0, 0), "float64")
    if method == "ccorr_norm":
        return product * 2.0**15 / apply("sqrt", maximum(energy * own_energy, 1.0))
    squared_distance = energy + own_energy - 2 * product
    if method == "l2_norm":
        return squared_distance / apply("sqrt", maximum(*summed("squared_products", "float64"), 1.0))
    return mean(squared_distance if method == "l2" else product)


@kernel(
    "vxMatchTemplateNode",
    (vx_input(0), vx_input(1), vx_enum("method", _METHODS), vx_output()),
    {"image": ("U8",), "template": ("U8",)},
    {"method": Choice(_METHODS)},
    tolerance=Tolerance(1),
    feature_set="enhanced_vision",
)
def match_template(image: Data, template: Data, method: str) -> Data:
    """A pixel for each place where the template fits."""
    (source,), (height, width) = image.planes, template.planes[0].extents
    made = Image("S16", source.extents[1] - width + 1, source.extents[0] - height + 1)
    if min(made.width, made.height) < 1 or height * width > _MOST_PIXELS:
        message = f"the template is {template.type}, but must fit in the image and have at most {_MOST_PIXELS:,} pixels"
        raise Misuse(message, "declare it as in {format: U8, shape: [32, 32]}", "template")
    require_all_valid(template=template)
    pixel = saturate(to_integer(minimum(_score(image, template, made, method), 2.0**15), "trunc"), "int16")
    valid = Region(
        source.valid.left, source.valid.top, source.valid.right - width + 1, source.valid.bottom - height + 1
    )
    return Data(made, (stage([pixel], made.layouts[0], source.border, valid),))
