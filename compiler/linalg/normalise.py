"""From the formula as written to terms, opening only the parentheses that the spec lets the planner open."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from . import algebra
from .plan import Call, Plan, schedule
from .problem import Problem
from .properties import declared, facts
from .terms import (
    Group,
    Leaf,
    Product,
    Scaled,
    Sum,
    Term,
    Universe,
    apply,
    diagonal_matrix,
    factors_of,
    filled,
    identity,
    leaf,
    matrix_shape,
    pointwise,
    split_scalar,
    wrap,
)

# A value is stored, not inlined, past these sizes. They keep the search's time and depth bounded.
_MAX_REPEATED_WEIGHT = 48
_MAX_FACTORS = 128
_MAX_SUMMANDS = 256
_MAX_DEPTH = 16


@dataclass
class Goals:
    """What a plan must compute."""

    universe: Universe
    outputs: list[Term] = field(default_factory=list)
    # Each is planned on its own, after those before it.
    stored: list[Leaf] = field(default_factory=list)
    # The values that the author computes once and uses more than once.
    reused: list[Term] = field(default_factory=list)


def normalise(problem: Problem, optimize: frozenset[str]) -> Goals:
    universe = Universe(optimize)
    written = _hoisted(problem.written, universe) if universe.motion else problem.written
    properties = {name: operand.properties for name, operand in problem.operands.items()}
    return _Normaliser(universe, properties).run(written)


def _hoisted(written: Plan, universe: Universe) -> Plan:
    """The turns of a loop share a call whose place in the text and whose inputs are the same."""
    if not any(call.turn for call in written.calls):
        return written
    seen: dict[Hashable, Call] = {}

    def share(_: Call, call: Call) -> Call:
        site = None if call.traits.inline else call.site
        first = seen.setdefault((site, call.kernel, call.arguments, call.shape, *call.options.items()), call)
        if first is not call and call.flops:
            universe.simplifications["loop-invariant hoisting"] = None
        return first

    return written.rebuilt(share)


class _Normaliser:
    def __init__(self, universe: Universe, properties: Mapping[str, frozenset[str]]) -> None:
        self.universe, self.properties = universe, properties
        self.goals = Goals(universe)
        self.depths: dict[Term, int] = {}

    def run(self, written: Plan) -> Goals:
        needed = Plan(written.parameters, schedule(written.outputs), written.outputs)
        uses = needed.uses()
        terms: dict[Call, Term] = {}
        for place, call in enumerate(needed.calls):
            arguments = [self._seen_from(call, source, terms[source]) for source in call.arguments]
            term = self._term(call, arguments) if call.size else self._zeros(call)
            if self._is_too_big(term, uses[call]):
                term = self._store(term, None if self.universe.cse else place)
            elif uses[call] > 1:
                self.goals.reused.append(term)
            terms[call] = term
        self.goals.outputs = [terms[call] for call in written.outputs]
        return self.goals

    def _seen_from(self, user: Call, source: Call, term: Term) -> Term:
        """Without `motion`, each turn of a loop sees its own copy of an outside value, and shares nothing."""
        universe = self.universe
        if universe.cse and not universe.motion and user.turn not in (0, source.turn) and term.leaves:
            return self._store(term, ("turn", user.turn))
        return term

    def _store(self, term: Term, tag: Hashable) -> Term:
        stored = leaf(self.universe, term, tag, (term.rows, term.columns), term.is_symmetric)
        if stored.known is None:
            stored.known = facts(term)
            self.goals.stored.append(stored)
        return stored

    def _depth(self, term: Term) -> int:
        if term not in self.depths:
            self.depths[term] = 1 + max(map(self._depth, term.parts), default=0)
        return self.depths[term]

    def _is_too_big(self, term: Term, uses: int) -> bool:
        body = split_scalar(term)[1]
        return (
            (uses > 1 and term.weight > _MAX_REPEATED_WEIGHT)
            or len(body.parts) > (_MAX_SUMMANDS if isinstance(body, Sum) else _MAX_FACTORS)
            or self._depth(term) > _MAX_DEPTH
        )

    def _zeros(self, call: Call) -> Term:
        return filled(self.universe, 0, *matrix_shape(call.shape))

    def _term(self, call: Call, arguments: list[Term]) -> Term:
        universe, shapes = self.universe, [argument.shape for argument in call.arguments]
        if any(not argument.size for argument in arguments) and call.kernel != "block":
            # A sum over nothing.
            return self._zeros(call)
        match call.kernel, arguments:
            case "operand", _:
                return self._operand(call)
            case "number" | "full", _:
                return filled(universe, call.options["value"], *matrix_shape(call.shape))
            case "eye", _:
                return algebra.sliced(identity(universe, max(call.shape)), *map(range, call.shape))
            case "transpose", [term]:
                return self._transpose(term)
            case "reshape", [term] if 1 in (term.rows, term.columns):
                return _oriented(term, call)
            case "index", [term]:
                rows, columns, *_ = (*map(_as_range, call.options["indices"]), range(1))
                return _oriented(algebra.sliced(term, rows, columns), call)
            case "matmul", [left, right]:
                first = left.T if len(shapes[0]) == 1 else left
                return _oriented(self._product(first, right), call)
            case "outer", [left, right]:
                return self._product(left, right.T)
            case "solve", [matrix, right] if universe.solve:
                return self._product(algebra.inverse(matrix), right)
            case "inv", [matrix]:
                return algebra.inverse(matrix)
            case "cholesky", [matrix] if universe.solve:
                return algebra.cholesky_factor(matrix)
            case "diag", [entries]:
                return diagonal_matrix(entries)
            case "diagonal", [matrix]:
                return algebra.diagonal_of(matrix)
            case "trace", [matrix] if universe.motion or universe.structure:
                return algebra.summed(algebra.diagonal_of(matrix), None)
            case "sum" | "mean", [term]:
                result = _oriented(algebra.summed(term, call.options["axis"]), call)
                count = filled(universe, term.size // call.size)
                return result if call.kernel == "sum" else algebra.elementwise("divide", result, count)
            case "negative", [term]:
                return algebra.negated(term)
            case "add" | "subtract" | "multiply" | "divide" | "power" | "exp" | "log" | "sqrt", _:
                # Broadcasting sets a vector beside a matrix as a row.
                as_rows = len(call.shape) == 2
                pairs = zip(arguments, shapes, strict=True)
                aligned = [term.T if as_rows and len(shape) == 1 else term for term, shape in pairs]
                return _elementwise(call.kernel, aligned)
        return apply(call.kernel, arguments, call.shape, shapes, **call.options)

    def _operand(self, call: Call) -> Term:
        properties = self.properties[call.name or ""] if self.universe.uses_properties else ()
        known, symmetric = declared(*matrix_shape(call.shape), properties)
        term = leaf(self.universe, call, None, call.shape, symmetric)
        term.known = known
        return term

    def _transpose(self, term: Term) -> Term:
        if self.universe.transposes_products or not isinstance(split_scalar(term)[1], Product):
            return term.T
        return wrap(Group, term).T

    def _product(self, left: Term, right: Term) -> Term:
        if (
            isinstance(left, Scaled)
            and isinstance(right, Scaled)
            and left.scalar is right.scalar
            and left.scalar.leaves
        ):
            # (A / s) @ (A / s).T is how one keeps A @ A.T from overflowing.
            left, right = (
                wrap(Group, side) if side.serial <= side.T.serial else wrap(Group, side.T).T for side in (left, right)
            )
        result = algebra.product(left, right)
        body = split_scalar(result)[1]
        if isinstance(body, Product):
            head = factors_of(left if body.factors[0] is left else split_scalar(left)[1])
            if body.factors[: len(head)] == head and len(head) < len(body.factors):
                self.universe.written_splits[body].add(len(head))
        return result


def _as_range(index: int | range) -> range:
    return index if isinstance(index, range) else range(index, index + 1)


def _oriented(term: Term, call: Call) -> Term:
    """A row or a column, whichever the call's result is."""
    return term if (term.rows, term.columns) == matrix_shape(call.shape) else term.T


def _elementwise(function: str, arguments: list[Term]) -> Term:
    """Scaling rows or columns by broadcasting is a product with a diagonal matrix, and can join a chain."""
    universe = arguments[0].universe
    if function in ("multiply", "divide") and universe.structure and universe.chain:
        for matrix, vector in (arguments, arguments[::-1])[: 2 if function == "multiply" else 1]:
            if vector.is_vector and not (vector.is_scalar or matrix.is_vector):
                scale = vector if function == "multiply" else pointwise("divide", filled(universe, 1), vector)
                if vector.columns == 1:
                    return algebra.product(diagonal_matrix(scale), matrix)
                return algebra.product(matrix, diagonal_matrix(scale.T))
    return algebra.elementwise(function, *arguments)
