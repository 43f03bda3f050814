"""The positive reference: the cheapest plan that the spec's `optimize` allows."""

from dataclasses import replace

from . import fusion, memory
from .kernels import Toolkit
from .lowering import lower
from .normalise import normalise
from .plan import Plan
from .problem import Problem
from .references import on_blas
from .rewrites import GUARDED_RULES
from .sharing import solve

# A plan that may have to be abandoned must save at least this share.
GUARDED_SHARE = 0.01


def best_plan(problem: Problem, toolkit: Toolkit, optimize: frozenset[str] | None = None) -> Plan:
    optimize = problem.spec.optimize if optimize is None else optimize
    plan, risky = _search(problem, toolkit, optimize)
    if not risky:
        return plan
    stable, _ = _search(problem, replace(toolkit, guards=False), optimize)
    worthwhile = stable.flops - plan.flops > GUARDED_SHARE * stable.flops
    return replace(plan, fallback=stable) if worthwhile else stable


def _search(problem: Problem, toolkit: Toolkit, optimize: frozenset[str]) -> tuple[Plan, bool]:
    """The plan, and whether it may fail on values that the formula as written can handle."""
    written = problem.written
    goals = normalise(problem, optimize)
    universe = goals.universe
    simplifications = list(universe.simplifications)
    plan = lower(written, goals, solve(goals, toolkit))

    if universe.transposes_products:
        plan = fusion.face_products_forward(plan)
    if toolkit.blas:
        if universe.structure:
            plan = fusion.fold_into_blas(plan)
        plan = fusion.skip_unread_triangles(plan)
        if toolkit.mirrors_products:
            plan = fusion.mirror_natively(plan)
    else:
        as_written = {call.owner for call in written.calls if call.kernel == "transpose"}
        plan = fusion.avoid_transposed_vector_products(plan, set() if universe.rewrite else as_written)
    if plan.flops > written.flops:
        return on_blas(written) if toolkit.blas else written, False
    plan = memory.detach_outputs(plan, written)
    if toolkit.in_place:
        plan = memory.overwrite_temporaries(plan)

    uses = plan.uses()
    shares = any(count > 1 and call.owner.flops for call, count in uses.items()) and universe.cse
    rewrites = [*simplifications, *plan.rewrites, *(["sharing common sub-expressions"] if shares else [])]
    risky = not GUARDED_RULES.isdisjoint(plan.rewrites) or any("optional" in call.options for call in plan.calls)
    return replace(plan, rewrites=tuple(dict.fromkeys(rewrites))), risky
