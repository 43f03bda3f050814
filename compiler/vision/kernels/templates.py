"""Template matching, by the two measures that the specification requires."""

from ..catalogue import Misuse, Tolerance, kernel, vx_enum, vx_input, vx_output
from ..datatypes import Image, Layout, Region
from ..parameters import Choice
from ..planes import Data, reduction, stage
from ..sequential import sequential
from ..terms import apply, maximum, minimum, saturate, to_float, to_integer
from .tensors import require_all_valid

_METHODS = {"l2": 0x19002, "ccorr_norm": 0x19005}
_MOST_PIXELS = 65_535


@kernel(
    "vxMatchTemplateNode",
    (vx_input(0), vx_input(1), vx_enum("method", _METHODS), vx_output()),
    {"image": ("U8",), "template": ("U8",)},
    {"method": Choice(_METHODS)},
    tolerance=Tolerance(1),
    feature_set="enhanced_vision",
)
def match_template(image: Data, template: Data, method: str) -> Data:
    """A pixel for each place where the template fits: the mean squared difference, or the cosine times 2¹⁵."""
    (source,), (height, width) = image.planes, template.planes[0].extents
    made = Image("S16", source.extents[1] - width + 1, source.extents[0] - height + 1)
    if min(made.width, made.height) < 1 or height * width > _MOST_PIXELS:
        message = f"the template is {template.type}, but must fit in the image and have at most {_MOST_PIXELS:,} pixels"
        raise Misuse(message, "declare it as in {format: U8, shape: [32, 32]}", "template")
    require_all_valid(template=template)
    layouts = [Layout("uint32", (made.height, made.width))] * 2
    sums = sequential("products.template_sums", [source, *template.planes], layouts, source.border)
    product, energy = (to_float(each[0, 0], "float64") for each in sums)
    own_energy = to_float(reduction("sum", template.pixel * template.pixel, template.planes[0]).gather(0, 0), "float64")
    if method == "l2":
        # With the half, no whole quotient can round to just below itself.
        score = (energy + own_energy - 2 * product + 0.5) * (1 / (height * width))
    else:
        score = product * 2.0**15 / apply("sqrt", maximum(energy * own_energy, 1.0))
    pixel = saturate(to_integer(minimum(score, 2.0**15), "trunc"), "int16")
    valid = Region(
        source.valid.left, source.valid.top, source.valid.right - width + 1, source.valid.bottom - height + 1
    )
    return Data(made, (stage([pixel], made.layouts[0], source.border, valid),))
