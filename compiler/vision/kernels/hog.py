"""Histograms of oriented gradients, as the conformance suite computes them. The specification differs."""

import math
from typing import Any

from specc.schema.graph import MAX_EXTENT

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_input, vx_output
from ..datatypes import Array, Border, Layout
from ..parameters import Integer, Real
from ..planes import Data
from ..sequential import OnHost, sequential
from .tensors import TENSOR, VX_TENSOR_OUT, require_all_valid

_GRADIENTS = 511
_JUDGE = OnHost("hog.nearly_equal")
_CELLS = {
    "cell_width": Integer(1, MAX_EXTENT, default=8),
    "cell_height": Integer(1, MAX_EXTENT, default=8),
    "num_bins": Integer(1, 127, default=9),
}
_GROUPS = {"block_width": 16, "block_height": 16, "block_stride": 8}
_GROUPS |= {"window_width": 64, "window_height": 128, "window_stride": 8}


def _cell_types(image: Data, cell_width: int, cell_height: int, num_bins: int) -> tuple[Array, Array]:
    height, width = image.planes[0].extents
    grid = height // cell_height, width // cell_width
    if not all(grid):
        raise Misuse(f"no cell of {cell_width}×{cell_height} fits in {image.type}", "use smaller cells", "image")
    return Array("tensor", "int16", grid), Array("tensor", "int16", (num_bins, *grid))


@kernel(
    "vxHOGCellsNode",
    (
        vx_input(),
        *(Argument("vx_int32", "parameter", name=name) for name in _CELLS),
        VX_TENSOR_OUT,
        vx_output(1, "vx_tensor"),
    ),
    {"image": ("U8",)},
    _CELLS,
    tolerance=Tolerance(judges=(_JUDGE, _JUDGE)),
    feature_set="enhanced_vision",
)
def hog_cells(image: Data, cell_width: int, cell_height: int, num_bins: int) -> tuple[Data, ...]:
    """A pixel's vote is its gradient's length over the cell's area, rounded down. The border is always replicated."""
    require_all_valid(image=image)
    (source,), types = image.planes, _cell_types(image, cell_width, cell_height, num_bins)
    ballots = [Layout("int16", (_GRADIENTS, _GRADIENTS, 2), 2)]
    table = sequential("hog.ballots", [], ballots, Border(), area=cell_width * cell_height, bins=num_bins)
    layouts = [each.layouts[0] for each in types]
    planes = sequential("hog.cells", [source, *table], layouts, source.border, height=cell_height, width=cell_width)
    return tuple(Data(each, (plane,)) for each, plane in zip(types, planes, strict=True))


@kernel(
    "vxHOGFeaturesNode",
    (
        *(vx_input(0), vx_input(1, "vx_tensor"), vx_input(2, "vx_tensor")),
        *(Argument("vx_hog_t", "parameters"), Argument("vx_hog_t", "size"), VX_TENSOR_OUT),
    ),
    {"image": ("U8",), "magnitudes": TENSOR, "bins": TENSOR},
    {
        **_CELLS,
        **{name: Integer(1, MAX_EXTENT, default=default) for name, default in _GROUPS.items()},
        "threshold": Real(0, 1, default=0.2),
    },
    tolerance=Tolerance(judges=(_JUDGE,)),
    feature_set="enhanced_vision",
    optional="magnitudes",
)
def hog_features(image: Data, *cells: Data, threshold: float, num_bins: int, **sizes: int) -> Data:
    """The image gives only its size. Without magnitudes, a block is first divided by its own length."""
    tensors = dict(zip(("magnitudes", "bins")[-len(cells) :], cells, strict=True))
    require_all_valid(**tensors)
    expected = _cell_types(image, sizes["cell_width"], sizes["cell_height"], num_bins)
    for (name, given), wanted in zip(tensors.items(), expected[-len(cells) :], strict=True):
        if given.type != wanted:
            help = "give hog_cells and hog_features the same image, cells and num_bins"
            raise Misuse(f"{name} must be {wanted}, not {given.type}", help, name)

    def in_cells(down: str, across: str) -> tuple[int, int]:
        for name, cell in ((down, "cell_height"), (across, "cell_width")):
            if sizes[name] % sizes[cell]:
                raise Misuse(f"{name} is {sizes[name]}, but must be a multiple of {cell}, {sizes[cell]}", None, name)
        return sizes[down] // sizes["cell_height"], sizes[across] // sizes["cell_width"]

    layout: dict[str, Any] = {name: in_cells(f"{name}_height", f"{name}_width") for name in ("block", "window")}
    layout |= {name: in_cells(name, name) for name in ("block_stride", "window_stride")}

    def places(name: str, within: tuple[int, ...], outer: str) -> list[int]:
        axes = zip(within, layout[name], layout[f"{name}_stride"], strict=True)
        counts = [(room - size) // stride + 1 for room, size, stride in axes]
        if min(counts) < 1:
            message = f"a {name} of {sizes[f'{name}_width']}×{sizes[f'{name}_height']} does not fit in {outer}"
            raise Misuse(message, f"lower {name}_width or {name}_height", f"{name}_width")
        return counts

    values = math.prod((*places("block", layout["window"], "a window"), *layout["block"], num_bins))
    made = Array("tensor", "int16", (values, *places("window", expected[0].shape, str(image.type))))
    if math.prod(made.shape) > MAX_EXTENT**2:
        raise Misuse(f"the features would be {made}, which is too large", "raise window_stride", "window_stride")
    planes, border = [*cells[0].planes, *cells[-1].planes], image.planes[0].border
    return Data(made, sequential("hog.features", planes, made.layouts, border, threshold=threshold, **layout))
