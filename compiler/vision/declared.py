"""The type of a graph's input, from its declaration and the resolution."""

from math import prod

from specc.schema import Fault
from specc.schema.graph import MAX_EXTENT, InputSpec, Resolution
from specc.schema.graph_inputs import NUMBER_FORMATS

from .datatypes import Array, DataType, Image
from .pyramids import Pyramid


def declared_type(declared: InputSpec, resolution: Resolution, faults: list[Fault]) -> DataType:
    """After a fault, a type that lets the rest of the graph be checked."""
    shape = tuple(extent.at(resolution.width, resolution.height) for extent in declared.shape)
    if not 0 < prod(shape) <= MAX_EXTENT**2 or max(shape, default=0) > MAX_EXTENT:
        message = f"at {resolution.name}, the shape of {declared.name} is {list(shape)}"
        help = f"each extent must be from 1 to {MAX_EXTENT:,}, and their product at most {MAX_EXTENT:,}²"
        faults.append(Fault(declared.position, message, help))
        shape = tuple(min(max(extent, 1), MAX_EXTENT) for extent in shape)
    if number := NUMBER_FORMATS.get(declared.format):
        if number.sort == "pyramid":
            levels, height, width = shape
            return Pyramid(declared.format.removeprefix("PYRAMID_"), width, height, levels, drawn_from=declared.values)
        return Array(number.sort, number.dtype, shape, declared.values)
    height, width = shape
    image = Image(declared.format, width, height)
    if image.splits_chroma:
        message = f"{declared.name} cannot be {image}: pairs of its pixels share their colour"
        faults.append(Fault(declared.position, message, "use an even width and height"))
    return image
