"""Refusing a case that cannot fit in memory, before anything is allocated."""

import math
from collections.abc import Collection, Iterable

import numpy as np

from specc.compiler import Problem, Program
from specc.compiler.programs import blas_target
from specc.compiler.targets import get_target

from ...errors import CaseFailure
from ...results.machine import available_memory
from ...units import format_bytes, format_point


def refuse_if_too_large(problem: Problem, programs: Collection[Program], framework: str, device: str) -> None:
    operands = _elements(operand.shape for operand in problem.operands.values())
    outputs = _elements(problem.outputs.values())
    itemsize = np.dtype(problem.dtype).itemsize
    # Each framework gets its own copy of the operands, and one variant runs at a time.
    copies = len({program.framework for program in programs})
    running = copies * operands * itemsize + max(program.peak_bytes for program in programs)
    # The check keeps float64 operands, and may hold the true outputs and their difference from a variant's.
    checking = 8 * (operands + 2 * outputs)
    if device == "cpu":
        _require(problem, running + checking, available_memory(), "memory")
        return
    _require(problem, checking + outputs * itemsize, available_memory(), "memory")
    _require(problem, running, _free_on_device(framework, device), "device memory")


def _free_on_device(framework: str, device: str) -> int | None:
    """TensorFlow cannot say, but CuPy, which runs the references, can."""
    free = get_target(framework).device_memory(device)
    return blas_target(device).device_memory(device) if free is None and blas_target(device).installed() else free


def _elements(shapes: Iterable[tuple[int, ...]]) -> int:
    return sum(map(math.prod, shapes))


def _require(problem: Problem, needed: int, free: int | None, what: str) -> None:
    if free is not None and needed > free:
        size = f"at {format_point(problem.sizes)}" if problem.sizes else "at its size"
        message = f"{size} this case needs about {format_bytes(needed)} of {what}, and {format_bytes(free)} is free"
        raise CaseFailure("error", message + (": choose a smaller --size" if problem.sizes else ""))
