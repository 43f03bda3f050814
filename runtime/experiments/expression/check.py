"""Whether a variant's outputs are the formula's true value, to within rounding."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import norm

from ..interface import Accuracy
from .arithmetic import Arithmetic, NoisyArithmetic
from .deferred import Array, Deferred, Matrix, form, push, take_rows

PROBES = 8
INSPECTED_ROWS = 4
# Rounding errors are allowed this many times their expected size.
SAFETY = 4
# One simulation of a scalar's error can come out near zero by chance; the largest of several does not.
SIMULATIONS = 8

Evaluate = Callable[[Arithmetic], list[Matrix]]
View = Callable[[Matrix], Array]


class Mismatch(Exception):
    """Says what is wrong with a variant, in words that follow its name."""


def default_tolerance(dtype: str, largest_dimension: int, operations: int) -> float:
    """Rounding errors grow as √n in a product, and at worst in step with a loop that accumulates."""
    return float(np.finfo(dtype).eps) * (SAFETY * math.sqrt(max(16, largest_dimension)) + operations / 4)


def _length(values: Array) -> float:
    # For a vector this is BLAS's nrm2, whose squares do not overflow.
    return float(norm(np.ravel(values), check_finite=False))


def _largest(values: NDArray[Any]) -> float:
    return max(float(np.max(values, initial=0)), -float(np.min(values, initial=0)))


@dataclass(frozen=True)
class _Output:
    name: str
    index: int
    true: Matrix
    # A small stand-in with about the same norm: the output times the probes, or all of it.
    sketch: View
    true_sketch: Array


class Checker:
    """The true outputs on one set of operands."""

    def __init__(
        self, evaluate: Evaluate, names: Sequence[str], dtype: str, tolerance: float, fixed: bool, seed: int
    ) -> None:
        """A `fixed` tolerance is the spec's own: it is applied to the whole result, and nothing else is."""
        self._evaluate = evaluate
        self._dtype = np.dtype(dtype)
        self._limits = np.finfo(dtype)
        self._tolerance = tolerance
        self._fixed = fixed
        arithmetic = Arithmetic()
        random = np.random.default_rng(seed)
        self._outputs = []
        for index, (name, true) in enumerate(zip(names, evaluate(arithmetic), strict=True)):
            sketch: View = form
            if isinstance(true, Deferred) and not fixed:
                sketch = partial(_probe, probes=_probes(true.shape[1], random))
            self._outputs.append(_Output(name, index, true, sketch, sketch(true)))
        self.worst_condition = arithmetic.worst_condition

    def magnitudes(self) -> Mapping[str, float]:
        """About the largest element of each output; NaN or infinite if any element is."""
        return {output.name: _largest(output.true_sketch) for output in self._outputs}

    def check(self, outputs: Sequence[NDArray[Any]]) -> Accuracy:
        """The error of the worst output. Raises Mismatch."""
        if len(outputs) != len(self._outputs):
            raise Mismatch(f"returns {len(outputs)} outputs where the formula has {len(self._outputs)}")
        simulate = cache(self._simulate)
        with np.errstate(all="ignore"):
            found = [self._compare(got, output, simulate) for got, output in zip(outputs, self._outputs, strict=True)]
        return Accuracy(max(each.error for each in found), max(each.tolerance or 0.0 for each in found))

    def _compare(self, got: NDArray[Any], output: _Output, simulate: Callable[[int], list[Matrix]]) -> Accuracy:
        if got.shape != output.true.shape:
            raise Mismatch(f"gives {output.name} the shape {got.shape}, not {output.true.shape}")
        if got.dtype != self._dtype:
            raise Mismatch(f"gives {output.name} the dtype {got.dtype}, not {self._dtype}")
        if not got.size:
            return Accuracy(0.0, self._tolerance)
        largest = _largest(got)
        if not math.isfinite(largest):
            first = np.unravel_index(np.argmin(np.isfinite(got)), got.shape)
            raise Mismatch(f"gives {_element(output.name, first)} = {got[first]}, where the true value is finite")

        def allowance(view: View, size: Callable[[Array], float], true: Array, scale: float, error: float) -> float:
            """The error allowed. Simulating is dear, so it waits until the plain tolerance is exceeded."""
            allowed = max(self._tolerance * scale, size(np.full(true.shape, float(self._limits.tiny))))
            for seed in range(0 if self._fixed else SIMULATIONS):
                if error <= allowed:
                    break
                if noisy := simulate(seed):
                    spread = size(view(noisy[output.index]) - true)
                    allowed = max(allowed, SAFETY * spread) if math.isfinite(spread) else allowed
            return allowed

        difference = output.sketch(got) - output.true_sketch
        error, scale = _length(difference), _length(output.true_sketch)
        allowed = allowance(output.sketch, _length, output.true_sketch, scale, error)

        # A norm hides one wrong element among millions, so the worst rows are compared element by element.
        rows = np.argsort(-np.abs(_as_rows(difference)).max(axis=1))[:INSPECTED_ROWS]

        def inspect(value: Matrix) -> Array:
            return take_rows(_as_rows(value), rows)

        true_rows = inspect(output.true)
        errors = np.abs(inspect(got) - true_rows)
        worst = _largest(errors)
        if error <= allowed and (self._fixed or worst <= allowance(inspect, _largest, true_rows, largest, worst)):
            # The true value of a difference can be exactly zero.
            return Accuracy(error / max(scale, allowed), allowed / max(scale, allowed))

        row, column = np.unravel_index(np.argmax(errors), errors.shape)
        place = (rows[row], column)[: got.ndim]
        message = (
            f"gives {_element(output.name, place)} = {got[place]:.9g} where the true value is "
            f"{true_rows[row, column]:.9g}: off by {worst:.2g}"
        )
        if error > allowed and scale:
            message += f", and in norm by {error / scale:.2g} of the output, where {allowed / scale:.2g} is allowed"
        raise Mismatch(message)

    def _simulate(self, seed: int) -> list[Matrix]:
        try:
            return self._evaluate(NoisyArithmetic(float(self._limits.eps), seed))
        except np.linalg.LinAlgError:
            return []


def _probes(length: int, random: np.random.Generator) -> Array:
    # With bare signs, two swapped elements of a row would cancel in every other probe.
    shape = (length, PROBES)
    probes: Array = random.choice([-1.0, 1.0], shape) * random.uniform(0.5, 1.5, shape)
    return probes / math.sqrt(PROBES)


def _probe(matrix: Matrix, probes: Array) -> Array:
    if isinstance(matrix, Deferred):
        return push(matrix, probes)
    # In strips, so that a float32 output is never widened whole.
    return np.concatenate([strip @ probes for strip in np.array_split(matrix, len(matrix) // 64 + 1)])


def _as_rows(value: Any) -> Any:
    return value if value.ndim == 2 else np.reshape(value, (-1, 1))


def _element(name: str, place: Sequence[Any]) -> str:
    return f"{name}[{', '.join(map(str, place))}]" if len(place) else name
