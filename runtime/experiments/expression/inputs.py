"""A case's operands, chosen so that its formula is well behaved, and the check that goes with them."""

import math
from dataclasses import dataclass

import numpy as np

from specc.compiler import Problem
from specc.compiler.syntax import parse_program

from ...errors import CaseFailure
from .arithmetic import Arithmetic
from .check import Checker, default_tolerance
from .data import read_data
from .deferred import Array, Matrix
from .evaluator import evaluate
from .operands import Recipe, generate

# From the most general operands to the most forgiving. The first that suits the formula is used.
RECIPES = (
    Recipe(0.25, pure_noise=True),
    Recipe(0.25),
    Recipe(0.1),
    Recipe(0.25, signed=False),
    Recipe(0.08, signed=False),
    Recipe(0.02, signed=False),
)
GOOD_CONDITION = 30
# Giving up general operands has to buy at least this factor.
WORTHWHILE_GAIN = 3
# How far a result should stay from the ends of its dtype's range, to leave room for intermediate values.
HEADROOM = 1e8
LEVELS = (2 / 3, 3 / 2)


@dataclass(frozen=True)
class Inputs:
    # In float64, each element exactly representable in the problem's dtype.
    operands: dict[str, Array]
    checker: Checker


def make_inputs(problem: Problem, seed: int) -> Inputs:
    """Raises CaseFailure if the formula has no finite value on any operands that were tried."""
    attempts = list(range(len(RECIPES)))
    if not _generated(problem) or _inverts(problem):
        attempts = attempts[1:] if _generated(problem) else attempts[:1]
    best: tuple[float, int] | None = None
    failures = []
    for attempt in attempts:
        try:
            inputs = _attempt(problem, seed, attempt)
        except _Unusable as failure:
            failures.append(str(failure))
            continue
        strain = _strain(inputs.checker, problem.dtype)
        if strain <= GOOD_CONDITION or len(attempts) == 1:
            return inputs
        if best is None or strain * WORTHWHILE_GAIN < best[0]:
            best = strain, attempt
        del inputs  # Making the best again takes less memory than keeping it.
    if best is None:
        advice = "; declare the operands' properties, or give them data with `file:` or `value:`"
        raise CaseFailure("error", failures[0] + (advice if _generated(problem) else ""))
    return _attempt(problem, seed, best[1])


class _Unusable(Exception):
    pass


def _generated(problem: Problem) -> list[str]:
    return [name for name, operand in problem.operands.items() if operand.file is None and operand.value is None]


def _inverts(problem: Problem) -> bool:
    return any(call.kernel in ("inv", "solve", "cholesky", "logdet") for call in problem.written.calls)


def _operands(problem: Problem, seed: int, attempt: int) -> dict[str, Array]:
    random = np.random.default_rng([seed, attempt])
    names = _generated(problem)
    # Evenly spaced around 1, so that any two differ and the product of all is about 1.
    levels = np.geomspace(*LEVELS, max(2, len(names))) * random.uniform(0.98, 1.02)
    level_of = dict(zip(names, map(float, random.permutation(levels)), strict=False))
    operands = {}
    for name, operand in problem.operands.items():
        if file := problem.spec.operands[name].file:
            values = read_data(file)
        elif operand.value is not None:
            values = np.full(operand.shape, operand.value)
        else:
            values = generate(
                operand.shape, operand.properties, problem.dtype, level_of[name], RECIPES[attempt], random
            )
        operands[name] = np.asarray(values, problem.dtype).astype(np.float64, order="C")
    return operands


def _attempt(problem: Problem, seed: int, attempt: int) -> Inputs:
    spec = problem.spec
    program = parse_program(spec.expression)
    outputs = [output.value for output in spec.outputs]
    shapes = [operand.shape for operand in problem.operands.values()]
    largest = max((length for shape in shapes for length in shape), default=1)
    fixed = spec.tolerance is not None
    default = default_tolerance(problem.dtype, largest, len(problem.written.calls))
    tolerance = default if spec.tolerance is None else spec.tolerance

    def true_outputs(arithmetic: Arithmetic) -> list[Matrix]:
        return evaluate(program, {**problem.sizes, **operands}, outputs, arithmetic)

    with np.errstate(all="ignore"):
        operands = _operands(problem, seed, attempt)
        try:
            checker = Checker(true_outputs, list(problem.outputs), problem.dtype, tolerance, fixed, seed)
        except np.linalg.LinAlgError as error:
            raise _Unusable(f"the formula has no value on these operands ({str(error).lower()})") from None
    for name, magnitude in checker.magnitudes().items():
        if not magnitude <= float(np.finfo(problem.dtype).max):
            raise _Unusable(f"the true value of {name} is not finite in {problem.dtype} on these operands")
    return Inputs(operands, checker)


def _strain(checker: Checker, dtype: str) -> float:
    """The worst condition number, or the factor by which a result is too large or small if that is more."""
    limits = np.finfo(dtype)
    low, high = float(limits.tiny) * HEADROOM, float(limits.max) / HEADROOM
    excesses = [max(low / size, size / high) for size in checker.magnitudes().values() if size]
    strain = max([checker.worst_condition, *excesses])
    return strain if math.isfinite(strain) else float(np.finfo(np.float64).max)
