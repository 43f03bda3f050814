"""The tensor kernels. A tensor holds uint8, int8, or int16 as Q7.8: a number times 256."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from specc.schema.graph_inputs import MAX_RANK, NUMBER_FORMATS

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_enum, vx_input, vx_output, vx_scalar
from ..datatypes import Array, Image, Region
from ..parameters import Choice, Flag, Integer, Real
from ..planes import Data, position, stage
from ..sequential import sequential
from ..terms import Term, constant, float32, maximum, minimum, to_float, to_integer
from .pointwise import NARROW, POLICY, ROUNDINGS, VX_POLICY, scaled_product
from .windows import TABLE, table_lookup

TENSOR = ("tensor",)
VX_TENSOR_IN, VX_TENSOR_OUT = vx_input(0, "vx_tensor"), vx_output(0, "vx_tensor")
_PAIR = {"a": TENSOR, "b": TENSOR}
_VX_PAIR = (VX_TENSOR_IN, vx_input(1, "vx_tensor"))
_DTYPES = {name: each.dtype for name, each in NUMBER_FORMATS.items() if each.sort == "tensor"}
_enhanced = partial(kernel, feature_set="enhanced_vision")


def shape_of(tensor: Data) -> tuple[int, ...]:
    return tensor.planes[0].layout.shape


def dtype_of(tensor: Data) -> str:
    return tensor.planes[0].layout.dtype


def _one(dtype: str) -> int:
    """How the number 1 is stored."""
    return 256 if dtype == "int16" else 1


def tensor_like(model: Data, term: Term, narrow: Callable[[Term, str], Term], dtype: str | None = None) -> Data:
    made = Array("tensor", dtype or dtype_of(model), shape_of(model))
    return Data(made, (stage([narrow(term, made.dtype)], made.layouts[0], model.planes[0].border),))


def require_all_valid(**inputs: Data) -> None:
    for name, data in inputs.items():
        height, width = data.planes[0].extents
        if data.planes[0].valid != Region(0, 0, width, height):
            message = f"an earlier node leaves the edges of {name} undefined, and this one needs them"
            raise Misuse(message, "write `border: replicate`", name)


def _require_one_dtype(a: Data, **others: Data) -> None:
    for name, other in others.items():
        if dtype_of(other) != dtype_of(a):
            message = f"a holds {dtype_of(a)} and {name} {dtype_of(other)}, but they must be alike"
            raise Misuse(message, "use tensor_convert_depth on one", name)


def _indices(shape: Sequence[int]) -> list[Term]:
    """Of the element being computed, on each axis. All but the last are folded into a plane's row."""
    *outer, width = shape
    row, indices = position("row", math.prod(outer)), [position("column", width)]
    for extent in reversed(outer):
        above = row // extent
        indices.insert(0, maximum(minimum(row - above * extent, extent - 1), 0) if above.high else row)
        row = above
    return indices


def _element(tensor: Data, indices: Sequence[Term]) -> Term:
    row = constant(0)
    for index, extent in zip(indices[:-1], shape_of(tensor), strict=False):
        row = row * extent + index if row.high else index
    return tensor.planes[0].gather(row, indices[-1])


def _operands(a: Data, b: Data) -> tuple[Term, Term]:
    """`b` is repeated along each axis where its extent is 1."""
    _require_one_dtype(a, b=b)
    shape, other = shape_of(a), shape_of(b)
    if shape == other:
        return a.pixel, b.pixel
    if len(shape) != len(other) or any(theirs not in (1, ours) for ours, theirs in zip(shape, other, strict=True)):
        message = f"a has the shape {list(shape)} and b {list(other)}"
        raise Misuse(message, "b must have as many dimensions, each equal to a's or 1", "b")
    require_all_valid(b=b)
    indices = [index if extent > 1 else constant(0) for index, extent in zip(_indices(shape), other, strict=True)]
    return a.pixel, _element(b, indices)


@_enhanced("vxTensorAddNode", (*_VX_PAIR, VX_POLICY, VX_TENSOR_OUT), _PAIR, {"policy": POLICY})
def tensor_add(a: Data, b: Data, policy: str) -> Data:
    left, right = _operands(a, b)
    return tensor_like(a, left + right, NARROW[policy])


@_enhanced("vxTensorSubtractNode", (*_VX_PAIR, VX_POLICY, VX_TENSOR_OUT), _PAIR, {"policy": POLICY})
def tensor_subtract(a: Data, b: Data, policy: str) -> Data:
    left, right = _operands(a, b)
    return tensor_like(a, left - right, NARROW[policy])


@_enhanced(
    "vxTensorMultiplyNode",
    (*_VX_PAIR, vx_scalar("scale", "vx_float32"), VX_POLICY, vx_enum("rounding", ROUNDINGS), VX_TENSOR_OUT),
    _PAIR,
    {"scale": Real(0, 65536, default=1.0), "policy": POLICY, "rounding": Choice(ROUNDINGS, default="to_zero")},
    tolerance=lambda parameters: Tolerance(1, circular=parameters["policy"] == "wrap", dtype="int16"),
)
def tensor_multiply(a: Data, b: Data, scale: float, policy: str, rounding: str) -> Data:
    return tensor_like(a, scaled_product(*_operands(a, b), scale / _one(dtype_of(a)), rounding), NARROW[policy])


@_enhanced(
    "vxTensorConvertDepthNode",
    (VX_TENSOR_IN, VX_POLICY, vx_scalar("norm", "vx_float32"), vx_scalar("offset", "vx_float32"), VX_TENSOR_OUT),
    {"tensor": TENSOR},
    {
        "to": Choice(_DTYPES),
        "policy": POLICY,
        "norm": Real(2**-16, 65536, default=1.0),
        "offset": Real(-65536, 65536, default=0.0),
    },
)
def tensor_convert_depth(tensor: Data, to: str, policy: str, norm: float, offset: float) -> Data:
    """(number − offset) / norm, rounded towards zero."""
    before, after = _one(dtype_of(tensor)), _one(_DTYPES[to])
    if norm == 1 and not offset:
        converted = scaled_product(tensor.pixel, constant(1), after / before, "to_zero")
    else:
        # Powers of two move between the factors without changing any rounding.
        shifted = to_float(tensor.pixel, "float32") - offset * before
        converted = to_integer(shifted * (float32(1 / norm) * after / before), "trunc")
    return tensor_like(tensor, converted, NARROW[policy], _DTYPES[to])


@_enhanced(
    "vxTensorTableLookupNode",
    (VX_TENSOR_IN, Argument("vx_lut", "parameter", name="table"), VX_TENSOR_OUT),
    {"tensor": TENSOR},
    {"table": TABLE},
)
def tensor_table_lookup(tensor: Data, table: tuple[int, ...]) -> Data:
    format = {"uint8": "U8", "int16": "S16"}.get(dtype_of(tensor))
    if format is None:
        raise Misuse("OpenVX has no tables for TENSOR_S8", "use tensor_convert_depth first", "tensor")
    height, width = tensor.planes[0].extents
    looked_up = table_lookup(Data(Image(format, width, height), tensor.planes), table)
    assert isinstance(looked_up, Data)
    return Data(tensor.type, looked_up.planes)


_DIMENSIONS = {"dimension1": Integer(0, MAX_RANK - 1, default=0), "dimension2": Integer(0, MAX_RANK - 1, default=1)}


@_enhanced(
    "vxTensorTransposeNode",
    (VX_TENSOR_IN, VX_TENSOR_OUT, *(Argument("vx_size", "parameter", name=name) for name in _DIMENSIONS)),
    {"tensor": TENSOR},
    _DIMENSIONS,
)
def tensor_transpose(tensor: Data, **dimensions: int) -> Data:
    """OpenVX counts dimensions from the innermost, which is the last of a shape."""
    shape = shape_of(tensor)
    for name, dimension in dimensions.items():
        if dimension >= len(shape):
            raise Misuse(f"{name} must be below {len(shape)}, as the tensor's shape is {list(shape)}", None, name)
    require_all_valid(tensor=tensor)
    axes, (first, second) = list(range(len(shape))), (-1 - dimension for dimension in dimensions.values())
    axes[first], axes[second] = axes[second], axes[first]
    made = Array("tensor", dtype_of(tensor), tuple(shape[axis] for axis in axes))
    indices = _indices(made.shape)
    element = _element(tensor, [indices[axis] for axis in axes])
    return Data(made, (stage([element], made.layouts[0], tensor.planes[0].border),))


@_enhanced(
    "vxTensorMatrixMultiplyNode",
    (*_VX_PAIR, vx_input(2, "vx_tensor"), Argument("vx_tensor_matrix_multiply_params_t", "parameters"), VX_TENSOR_OUT),
    {**_PAIR, "c": TENSOR},
    {f"transpose_{name}": Flag(default=False) for name in "abc"},
    tolerance=Tolerance(8, dtype="int16"),
    optional="c",
)
def tensor_matrix_multiply(a: Data, b: Data, c: Data | None = None, **transposed: bool) -> Data:
    """a · b + c, rounded towards zero and saturated."""
    operands = {"a": a, "b": b} | ({"c": c} if c else {})
    _require_one_dtype(**operands)
    require_all_valid(**operands)
    shapes = {}
    for name, operand in operands.items():
        if len(shape_of(operand)) != 2:
            raise Misuse(f"{name} must have two dimensions, and its shape is {list(shape_of(operand))}", None, name)
        shapes[name] = shape_of(operand)[:: -1 if transposed[f"transpose_{name}"] else 1]
    (rows, inner), (other_inner, columns) = shapes["a"], shapes["b"]
    if inner != other_inner:
        message = f"cannot multiply {rows}×{inner} by {other_inner}×{columns}: {inner} ≠ {other_inner}"
        raise Misuse(message, "change a shape, or set transpose_a or transpose_b", "b")
    if c and shapes["c"] != (rows, columns):
        raise Misuse(f"the product is {rows}×{columns}, and c is {shapes['c'][0]}×{shapes['c'][1]}", None, "c")
    made = Array("tensor", dtype_of(a), (rows, columns))
    options: dict[str, Any] = {
        "transposed": [transposed[f"transpose_{name}"] for name in operands],
        "one": _one(made.dtype),
    }
    planes = [operand.planes[0] for operand in operands.values()]
    return Data(made, sequential("products.matrices", planes, made.layouts, planes[0].border, **options))
