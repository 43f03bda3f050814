"""Plans as source for a framework, and source as callables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from specc.schema import OPTIMIZATIONS

from .linalg.memory import peak_elements
from .linalg.plan import Call, Plan, schedule
from .linalg.planner import best_plan
from .linalg.problem import Problem
from .linalg.references import interface_plan, multiplies_by_own_transpose, negative_plan, on_blas, on_lapack
from .targets import Target, get_target
from .targets.base import Function
from .targets.emitter import emit
from .targets.modules import run_as_module

OWN_BEST, WITHOUT = "own_best", "without_"


@dataclass(frozen=True)
class Program:
    name: str
    plan: Plan
    target: Target
    mode: str
    dtype: str

    @property
    def framework(self) -> str:
        return self.target.name

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(operand.name or "" for operand in self.plan.parameters)

    @property
    def flops(self) -> int:
        return self.plan.flops

    @property
    def kernels(self) -> list[str]:
        return [call.kernel for call in self.plan.steps]

    @property
    def peak_bytes(self) -> int:
        return peak_elements(self.plan) * (4 if self.dtype == "float32" else 8)

    @cached_property
    def source(self) -> str:
        return emit(self.plan, self.target.in_mode(self.mode), self.dtype, self.name)

    def build(self) -> Function:
        """It takes the operands in order, and checks none of them."""
        self.target.load()
        self.target.use_dtype(self.dtype)
        namespace = run_as_module(self.name, self.source)
        if self.plan.fallback is None or self.target.compiles_fallback:
            return self.target.compile(namespace[self.name], self.mode)
        for part in (f"fast_{self.name}", f"stable_{self.name}"):
            namespace[part] = self.target.compile(namespace[part], self.mode)
        return namespace[self.name]  # type: ignore[no-any-return]

    def falls_back(self, operands: Sequence[Any]) -> bool:
        """Whether these values fail the fast plan's tests."""
        from numpy.linalg import LinAlgError

        if self.plan.fallback is None:
            return False
        try:
            result = replace(self, plan=replace(self.plan, fallback=None), mode="eager").build()(*operands)
        except Exception as error:
            if isinstance(error, LinAlgError) or self.target.is_failed_factorisation(error):
                return True
            raise
        return not all(map(self.target.is_finite, result if isinstance(result, tuple) else (result,)))


def warm_up(target: Target, mode: str, device: str) -> None:
    """A compiler takes seconds to start, which must not be billed to the first formula that it gets."""
    import numpy

    operand = Call("operand", (), (2, 2), name="A")
    result = Call("exp", (Call("matmul", (operand, operand), (2, 2)),), (2, 2))
    program = Program("warm_up", Plan((operand,), schedule([result]), (result,)), target, mode, "float32")
    program.build()(target.to_device(numpy.ones((2, 2), "float32"), device))


def positive_program(problem: Problem, target: Target, mode: str, optimize: frozenset[str] | None = None) -> Program:
    """`optimize` stands in for the spec's own."""
    spec = problem.spec
    wanted = spec.reference == "blas" or bool(spec.optimize & {"structure", "solve"})
    # With `structure` switched off, products are left to `@`, to see what that makes of them.
    blas = target.toolkit.blas and wanted and (optimize is None or "structure" in optimize)
    if problem.positive:
        plan = on_blas(problem.positive) if blas else problem.positive
    else:
        plan = best_plan(problem, replace(target.in_mode(mode).toolkit, blas=blas), optimize)
    return Program("positive", plan, target, mode, problem.dtype)


def negative_program(problem: Problem, positive: Program) -> Program:
    """Always eager: each operation is dispatched on its own, out of reach of the framework's optimiser."""
    plan = problem.negative or negative_plan(problem, positive.flops)
    # NumPy's `@` finds the symmetry of A.T @ A by itself.
    if positive.target.toolkit.blas and (problem.spec.reference == "blas" or multiplies_by_own_transpose(plan)):
        plan = on_blas(plan)
    if positive.target.toolkit.lapack_inverses and problem.spec.reference == "blas":
        plan = on_lapack(plan)
    return Program("negative", plan, positive.target, "eager", problem.dtype)


def blas_target(device: str) -> Target:
    """The framework whose BLAS and LAPACK run a device's `blas` references."""
    return get_target("cupy" if device == "gpu" else "numpy")


def variant_programs(
    problem: Problem, framework: str, mode: str | None = None, device: str = "cpu"
) -> dict[str, Program]:
    """What a run times: both references, then each of the spec's interfaces that the framework has."""
    target = get_target(framework)
    mode = target.checked_mode(mode)
    runner = blas_target(device) if problem.spec.reference == "blas" else target
    positive = positive_program(problem, runner, mode if runner is target else "eager")
    programs = {"positive": positive, "negative": negative_program(problem, positive)}
    for interface in problem.spec.interfaces:
        if interface in target.interfaces and (plan := interface_plan(problem, interface)):
            name = "written" if interface == "operator" else f"with_{interface}"
            programs[interface] = Program(name, plan, target, mode, problem.dtype)
    return programs


def diagnostic_programs(problem: Problem, framework: str, mode: str | None, positive: Program) -> dict[str, Program]:
    """The best plan in the framework's own operations, and that plan with each optimisation that it uses off."""
    target = get_target(framework)
    mode = target.checked_mode(mode)
    derived, allowed = replace(problem, positive=None), problem.spec.optimize
    best = positive_program(derived, target, mode)
    programs = {} if best.source == positive.source else {OWN_BEST: replace(best, name=OWN_BEST)}
    for optimization in OPTIMIZATIONS:
        if optimization in allowed:
            other = positive_program(derived, target, mode, allowed - {optimization})
            if other.flops > best.flops:
                programs[WITHOUT + optimization] = replace(other, name=WITHOUT + optimization)
    return programs
