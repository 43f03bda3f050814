"""A table of 256 bytes, looked up in registers. It needs Numba, and pays where a processor can shuffle 32 bytes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from .native import native

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
_BY_SIXTEENS = "+avx2" in _FEATURES and "+avx512vbmi" not in _FEATURES
_LANES = 32 if _BY_SIXTEENS else 64
_VECTOR = ir.VectorType(ir.IntType(8), _LANES)


def _all(level: int) -> Any:
    return _VECTOR([level] * _LANES)


def _by_quarters(builder: Any, levels: Any, part: Callable[[int], Any]) -> Any:
    """LLVM makes one instruction of each quarter's 64 picks."""
    indices, result = builder.and_(levels, _all(_LANES - 1)), None
    for index in range(4):
        quarter, picked = part(index), _VECTOR(None)
        for lane in map(ir.IntType(32), range(_LANES)):
            entry = builder.extract_element(quarter, builder.extract_element(indices, lane))
            picked = builder.insert_element(picked, entry, lane)
        is_reached = builder.icmp_unsigned(">=", levels, _all(index * _LANES))
        result = builder.select(is_reached, picked, result) if index else picked
    return result


def _by_sixteens(builder: Any, levels: Any, part: Callable[[int], Any]) -> Any:
    """A shuffle gives 0 for a negative index, so a level collects the differences up to its own sixteen."""
    shuffle, subtract = (
        builder.module.declare_intrinsic(name, fnty=ir.FunctionType(_VECTOR, [_VECTOR] * 2))
        for name in ("llvm.x86.avx2.pshuf.b", "llvm.ssub.sat.v32i8")
    )
    result = _all(0)
    for half, indices in enumerate((levels, builder.xor(levels, _all(128)))):
        for index in range(8 * half, 8 * half + 8):
            result = builder.xor(result, builder.call(shuffle, [part(index), indices]))
            indices = builder.call(subtract, [indices, _all(16)])
    return result


@native()
def _differences(table: Any) -> Any:
    """Each sixteen entries against those before them in their half, for both halves of a vector."""
    parts = np.empty(512, np.uint8)
    for at in range(512):
        level = at // 32 * 16 + at % 16
        parts[at] = table[level] ^ (table[level - 16] if level % 128 >= 16 else 0)
    return parts


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    parts, source, target = (
        context.make_array(own)(context, builder, each).data
        for own, each in zip(signature.args[:3], arguments, strict=False)
    )

    def vector_at(data: Any, offset: Any) -> Any:
        return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())

    def part(index: int) -> Any:
        return builder.load(vector_at(parts, ir.IntType(32)(index * _LANES)), align=1)

    levels = builder.load(vector_at(source, arguments[3]), align=1)
    result = (_by_sixteens if _BY_SIXTEENS else _by_quarters)(builder, levels, part)
    builder.store(result, vector_at(target, arguments[3]), align=1)


@intrinsic
def _look_up_vector(_: Any, parts: Any, source: Any, target: Any, start: Any) -> Any:
    return types.void(parts, source, target, start), _generate


@native()
def look_up(table: Any, source: Any, target: Any) -> None:
    """All three are dense and flat."""
    parts, whole = _differences(table) if _BY_SIXTEENS else table.copy(), len(source) // _LANES * _LANES
    for start in range(0, whole, _LANES):
        _look_up_vector(parts, source, target, start)  # type: ignore[call-arg]
    for at in range(whole, len(source)):
        target[at] = table[source[at]]
