"""`specc explain`: the plans, their FLOPs, and source to paste."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .linalg.operations import describe
from .linalg.problem import Problem
from .programs import Program, negative_program, positive_program
from .targets import get_target
from .targets.emitter import statements


@dataclass(frozen=True)
class Explanation:
    problem: Problem
    positive: Program
    negative: Program
    written: Program
    plan_seconds: float

    def as_json(self) -> dict[str, Any]:
        plans = {program.name: _as_json(program) for program in (self.positive, self.negative, self.written)}
        return {"plan_seconds": self.plan_seconds, **plans, "assumptions": self.assumptions()}

    def assumptions(self) -> list[str]:
        """What the positive reference's source takes on trust."""
        problem, plan = self.problem, self.positive.plan
        lines = [
            f"{name} is {', '.join([describe(operand.shape), *sorted(operand.properties)])}"
            for name, operand in problem.operands.items()
        ]
        lines.append(f"every operand is a finite {problem.dtype} array of {self.positive.framework}")
        if any(call.kernel in ("inv", "solve") for call in problem.written.calls):
            lines.append("whatever the formula inverts is nonsingular")
        if not self.positive.target.reports_singularity and any(call.traits.factorises for call in plan.calls):
            lines.append("a factorisation that fails may give NaN instead of raising")
        return lines

    def as_text(self) -> str:
        problem, best = self.problem, self.positive.flops
        sizes = [f"{name} = {value}" for name, value in problem.sizes.items()]
        lines = [f"{problem.spec.name} ({', '.join([*sizes, problem.dtype, self.positive.framework])})", ""]
        for label, program in (
            ("as written", self.written),
            ("positive", self.positive),
            ("negative", self.negative),
        ):
            ratio = f"  {program.flops / best:,.2f}× the positive reference" if best and label != "positive" else ""
            lines.append(f"  {label:<10} {program.flops:>10.3g} FLOPs{ratio}")
        lines.append(f"  planned in {self.plan_seconds * 1000:.0f} ms")
        for program in (self.negative, self.positive):
            lines += ["", f"{program.name.capitalize()} reference", *_steps(program)]
        lines += ["", "# Source of the positive reference. It assumes that:"]
        lines += [*(f"#   {assumption}" for assumption in self.assumptions()), self.positive.source]
        return "\n".join(lines).rstrip()


def _as_json(program: Program) -> dict[str, Any]:
    steps = [
        {"kernel": call.kernel, "shape": list(call.shape), "flops": call.flops, "code": code}
        for call, code in statements(program.plan, program.target.in_mode(program.mode), program.dtype)
    ]
    summary = {"flops": program.flops, "kernels": program.kernels, "source": program.source}
    return summary | {"steps": steps, "rewrites": list(program.plan.rewrites)}


def _steps(program: Program) -> Iterator[str]:
    plan = program.plan
    rows = [("kernel", "inputs", "result", "FLOPs", "code")]
    for call, code in statements(plan, program.target.in_mode(program.mode), program.dtype):
        inputs = ", ".join(describe(argument.shape) for argument in call.arguments)
        rows.append((call.kernel, inputs, describe(call.shape), f"{call.flops:.3g}", code))
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    for *cells, code in rows:
        yield "  " + "  ".join([*(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)), code])
    if plan.rewrites:
        yield f"  by: {', '.join(plan.rewrites)}"
    if plan.fallback:
        yield f"  Where the values are too ill-conditioned, a plan of {plan.fallback.flops:.3g} FLOPs runs."


def explain(problem: Problem, framework: str = "numpy") -> Explanation:
    """In the framework's own operations. This imports no framework, so none need be installed."""
    name, _, mode = framework.partition(":")
    target = get_target(name)
    mode = target.checked_mode(mode)
    start = time.perf_counter()
    positive = positive_program(problem, target, mode)
    seconds = time.perf_counter() - start
    written = Program("written", problem.written, target, mode, problem.dtype)
    return Explanation(problem, positive, negative_program(problem, positive), written, seconds)
