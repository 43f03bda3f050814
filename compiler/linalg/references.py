"""Plans that keep the author's operations: the negative reference, and each interface's spelling."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf, prod
from string import ascii_letters

from .chains import order_table
from .lowering import blas_product
from .plan import Call, Plan, product_shape, reshaped
from .problem import Problem

# The worst order may not need a temporary larger than this and than any that the formula has.
_MAX_WORST_ELEMENTS = 2**27
# Longer chains are handled in pieces: einsum runs out of letters, and ordering takes cubic time.
_MAX_CHAIN = 24


def negative_plan(problem: Problem, positive_flops: int) -> Plan:
    written = problem.written
    if written.flops > positive_flops:
        return written
    largest = max(_MAX_WORST_ELEMENTS, *(call.size for call in written.calls))
    worst = _respelled(written, lambda factors, _: _worst_order(factors, largest))
    if worst.flops > written.flops:
        return replace(worst, rewrites=("the worst order of each chain",))
    return replace(written.rebuilt(_by_columns), rewrites=("one matrix-vector product a column",))


def _by_columns(_: Call, call: Call) -> Call:
    if call.kernel == "matmul" and len(call.shape) == 2 and call.shape[1] > 1 and call.arguments[0].size:
        return replace(call, kernel="matmul_by_columns")
    return call


def on_blas(plan: Plan) -> Plan:
    """Each product as one general BLAS call, so that nothing underneath finds a structure in it."""

    def change(_: Call, call: Call) -> Call:
        if call.kernel == "matmul_by_columns":
            return replace(call, kernel="gemv_by_columns")
        if call.kernel != "matmul" or not all(argument.size for argument in call.arguments):
            return call
        left, right = call.arguments
        rows, columns = (1, *left.shape)[-2:], (*right.shape, 1)[:2]
        return reshaped(blas_product(reshaped(left, rows), reshaped(right, columns)), call.shape)

    return plan.rebuilt(change)


def on_lapack(plan: Plan) -> Plan:
    """Inverses through SciPy's LAPACK, since NumPy's computes float32 in float64."""

    def change(_: Call, call: Call) -> Call:
        if call.kernel not in ("inv", "solve", "cholesky") or not call.size:
            return call
        matrix, *right = call.arguments
        if call.kernel == "cholesky":
            return replace(call, kernel="potrf")
        factors = Call("getrf", (matrix,), matrix.shape)
        return replace(
            call, kernel="getrs" if right else "getri", arguments=(factors, *right), options={"transposed": False}
        )

    return plan.rebuilt(change)


def multiplies_by_own_transpose(plan: Plan) -> bool:
    return any(call.kernel == "matmul" and call.arguments[0].owner is call.arguments[1].owner for call in plan.calls)


def _respelled(plan: Plan, spell: Callable[[Sequence[Call], Call], Call]) -> Plan:
    """The plan with `spell(factors, the product as written)` in place of each whole chain of products."""
    uses = plan.uses()
    inner: set[Call] = set()
    lengths: Counter[Call] = Counter()
    for call in plan.calls:
        if call.kernel == "matmul":
            lengths[call] = 2
            for side, part in enumerate(call.arguments):
                # A vector may only end a chain: (A @ x) @ B is not A @ (x @ B).
                joins = part.kernel == "matmul" and len(part.arguments[1 - side].shape) == 2
                if joins and uses[part] == 1 and not part.name and lengths[call] + lengths[part] <= _MAX_CHAIN:
                    inner.add(part)
                    lengths[call] += lengths[part] - 1
    chains: dict[Call, list[Call]] = {}

    def change(old: Call, call: Call) -> Call:
        if call.kernel != "matmul":
            return call
        factors = [factor for part in call.arguments for factor in chains.get(part, [part])]
        if old in inner:
            chains[call] = factors
            return call
        return replace(spell(factors, call), name=call.name)

    return plan.rebuilt(change)


def _lengths(factors: Sequence[Call]) -> list[int]:
    return [
        prod(factors[0].shape[:-1]),
        *(factor.shape[0] for factor in factors[1:]),
        prod(factors[-1].shape[1:]),
    ]


def _in_order(factors: Sequence[Call], table: list[list[int]], first: int, last: int) -> Call:
    if first == last:
        return factors[first]
    cut = table[first][last]
    left, right = _in_order(factors, table, first, cut - 1), _in_order(factors, table, cut, last)
    return Call("matmul", (left, right), product_shape(left.shape, right.shape))


def _worst_order(factors: Sequence[Call], largest: int) -> Call:
    lengths = _lengths(factors)
    table = order_table(
        lengths, max, lambda first, _, last: -inf if lengths[first] * lengths[last + 1] > largest else 1
    )
    return _in_order(factors, table, 0, len(factors) - 1)


def _chain_flops(written: Call, factors: Sequence[Call]) -> int:
    """As written: what the framework makes of it is the question being asked."""
    return 0 if written in factors else written.flops + sum(_chain_flops(each, factors) for each in written.arguments)


def _multi_dot(factors: Sequence[Call], written: Call) -> Call:
    return Call("multi_dot", tuple(factors), written.shape, {"flops": _chain_flops(written, factors)})


def _einsum(factors: Sequence[Call], written: Call) -> Call:
    letters = ascii_letters[8:]
    subscripts = [letters[place : place + 2] for place in range(len(factors))]
    if len(factors[0].shape) == 1:
        subscripts[0] = subscripts[0][1]
    if len(factors[-1].shape) == 1:
        subscripts[-1] = subscripts[-1][0]
    result = subscripts[0][:-1] + subscripts[-1][1:]
    # einsum says a transpose with its subscripts.
    flipped = [factor.kernel == "transpose" for factor in factors]
    arguments = tuple(each.arguments[0] if flip else each for each, flip in zip(factors, flipped, strict=True))
    inputs = ",".join(each[::-1] if flip else each for each, flip in zip(subscripts, flipped, strict=True))
    options = {"subscripts": f"{inputs}->{result}", "flops": _chain_flops(written, factors)}
    return Call("einsum", arguments, written.shape, options)


def interface_plan(problem: Problem, interface: str) -> Plan | None:
    """None if the formula has no product that this interface could spell."""
    written = problem.written
    if interface == "operator":
        return written
    kernel = "matmul_function" if interface == "matmul" else interface

    def change(_: Call, call: Call) -> Call:
        if call.kernel != "matmul":
            return call
        if interface == "tridiagonal_matmul":
            left = call.arguments[0]
            source = left.arguments[0] if left.kernel == "transpose" else left
            declared = problem.operands[source.name or ""].properties if source.kernel == "operand" else ()
            if "tridiagonal" not in declared or left.shape[0] != left.shape[1]:
                return call
        return replace(call, kernel=kernel)

    chained = {"multi_dot": _multi_dot, "einsum": _einsum}.get(interface)
    plan = _respelled(written, chained) if chained else written.rebuilt(change)
    return plan if any(call.kernel == kernel for call in plan.calls) else None
