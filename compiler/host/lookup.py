"""A table of 256 bytes, looked up in registers. It needs Numba, and pays where a processor can permute 64 bytes."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

from .native import native

_LANES = 64
_VECTOR = ir.VectorType(ir.IntType(8), _LANES)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """LLVM makes one instruction of each quarter's 64 picks."""
    table, source, target = (
        context.make_array(own)(context, builder, each).data
        for own, each in zip(signature.args[:3], arguments, strict=False)
    )

    def vector_at(data: Any, offset: Any) -> Any:
        return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())

    levels, result = builder.load(vector_at(source, arguments[3]), align=1), None
    indices = builder.and_(levels, _VECTOR([_LANES - 1] * _LANES))
    for first in range(0, 256, _LANES):
        quarter, picked = builder.load(vector_at(table, ir.IntType(32)(first)), align=1), _VECTOR(None)
        for lane in map(ir.IntType(32), range(_LANES)):
            entry = builder.extract_element(quarter, builder.extract_element(indices, lane))
            picked = builder.insert_element(picked, entry, lane)
        is_reached = builder.icmp_unsigned(">=", levels, _VECTOR([first] * _LANES))
        result = builder.select(is_reached, picked, result) if first else picked
    builder.store(result, vector_at(target, arguments[3]), align=1)


@intrinsic
def _look_up_vector(_: Any, table: Any, source: Any, target: Any, start: Any) -> Any:
    return types.void(table, source, target, start), _generate


@native()
def look_up(table: Any, source: Any, target: Any) -> None:
    """All three are dense and flat."""
    whole = len(source) // _LANES * _LANES
    for start in range(0, whole, _LANES):
        _look_up_vector(table, source, target, start)  # type: ignore[call-arg]
    for at in range(whole, len(source)):
        target[at] = table[source[at]]
