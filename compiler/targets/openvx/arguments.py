"""From a node to the arguments of its OpenVX function. A new sort of data or of parameter is one entry here."""

import ctypes
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from ...host.tables import remap_table
from ...vision import datatypes, pyramids
from ...vision.catalogue import Argument
from ...vision.graph import Node, Value
from ...vision.items import Items
from ...vision.masks import mask_of
from ..engine import Unsupported
from . import objects
from .context import Scope
from .images import Image, Pyramid
from .items import Count, ItemTable
from .library import Handle
from .structures import STRUCTURES, structure_argument

_NUMBERS: dict[str, Any] = {
    "vx_bool": ctypes.c_int32,
    "vx_int8": ctypes.c_int8,
    "vx_int32": ctypes.c_int32,
    "vx_uint32": ctypes.c_uint32,
    "vx_size": ctypes.c_size_t,
    "vx_float32": ctypes.c_float,
}


class DataObject(Protocol):
    handle: Handle

    def read(self) -> Any: ...

    def write(self, value: Any) -> None: ...


def data_object(scope: Scope, value: Value, virtual_in: Handle | None) -> DataObject:
    """Only images, pyramids and tensors are ever virtual."""
    if isinstance(value.type, datatypes.Image):
        return Image.create(scope, value.type, virtual_in)
    if isinstance(value.type, Items):
        return ItemTable(scope, value.type)
    if isinstance(made := value.type, pyramids.Pyramid):
        return Pyramid(scope, made.pixels, made.width, made.height, made.levels, made.scale, virtual_in)
    if isinstance(made, datatypes.Distribution):
        return objects.distribution(scope, made.bins, made.offset, made.range)
    first = value.type.layouts[0]
    match value.type.format:
        case "scalar":
            return objects.scalar(scope, first.dtype)
        case "boolean":
            return objects.scalar(scope, "bool")
        case "tensor":
            # Sixteen bits are Q7.8, the one fixed-point format that every library must have.
            return objects.tensor(scope, first.dtype, first.shape, 8 * (first.dtype == "int16"), virtual_in)
        case "count":
            return Count(scope)
    raise Unsupported(f"specc cannot hand {value.type} to an OpenVX library")


def _threshold(scope: Scope, node: Node, _: Argument) -> Handle:
    def given(*names: str) -> list[int]:
        return [node.parameters[name] for name in names if node.parameters.get(name) is not None]

    bounds, outputs = given("value", "lower", "upper"), given("true_value", "false_value")
    # Canny's bounds are on the gradient, which a byte may not hold.
    source = "S16" if max(bounds) > 255 else node.inputs[0].type.format
    return objects.threshold(scope, source, bounds, outputs, node.outputs[0].type.format)


def _scalar(scope: Scope, node: Node, argument: Argument) -> Handle:
    return objects.scalar(scope, argument.holds.removeprefix("vx_"), node.parameters[argument.name]).handle


def _matrix(scope: Scope, node: Node, argument: Argument) -> Handle:
    return objects.matrix(scope, "float32", node.parameters[argument.name]).handle


def _mask(scope: Scope, node: Node, _: Argument) -> Handle:
    return objects.mask(scope, mask_of(**node.parameters), node.parameters["pattern"])


def _convolution(scope: Scope, node: Node, argument: Argument) -> Handle:
    return objects.convolution(scope, node.parameters[argument.name], node.parameters.get("scale", 1)).handle


def _table(scope: Scope, node: Node, argument: Argument) -> Handle:
    return objects.table(scope, node.inputs[0].type.layouts[0].dtype, node.parameters[argument.name]).handle


def _remap(scope: Scope, node: Node, _: Argument) -> Handle:
    source, target = (values[0].type.layouts[0].extents for values in (node.inputs, node.outputs))
    points = remap_table(source, target, node.parameters["points"], node.parameters["distortion"])
    return objects.remap(scope, *source, points)


_PARAMETER_OBJECTS: dict[str, Callable[[Scope, Node, Argument], Handle]] = {
    "vx_threshold": _threshold,
    "vx_scalar": _scalar,
    "vx_matrix": _matrix,
    "vx_mask": _mask,
    "vx_convolution": _convolution,
    "vx_lut": _table,
    "vx_remap": _remap,
}


class Binding(NamedTuple):
    # Those after the graph, or after the context for a `vxu` function.
    arguments: list[object]
    # To follow a `vxu` call that returns numbers through pointers: each puts one into its scalar.
    afterwards: list[Callable[[], None]]


def bind_node(scope: Scope, node: Node, data: Mapping[Value, DataObject], immediate: bool) -> Binding:
    afterwards: list[Callable[[], None]] = []

    def bind(argument: Argument) -> object:
        is_bare = immediate and argument.bare_in_immediate
        if argument.role in ("input", "output"):
            if (value := node.value_for(argument)) is None or value not in data:
                return None
            if not is_bare:
                return data[value].handle
            number, scalar = _NUMBERS[argument.holds](), data[value]
            afterwards.append(lambda: scalar.write(number.value))
            return ctypes.byref(number)
        if argument.ctype in STRUCTURES:
            return structure_argument(argument.ctype, argument.role, node.parameters)
        if argument.ctype == "vx_enum":
            return argument.numbers[node.parameters[argument.name]]
        ctype = argument.holds if is_bare else argument.ctype
        if ctype in _NUMBERS:
            return _NUMBERS[ctype](node.parameters[argument.name])
        if ctype in _PARAMETER_OBJECTS:
            return _PARAMETER_OBJECTS[ctype](scope, node, argument)
        raise Unsupported(f"specc cannot make the {ctype} that {node.kernel.vx_function} takes")

    return Binding([bind(argument) for argument in node.kernel.vx_arguments], afterwards)
