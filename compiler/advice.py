"""Warnings: what is valid in an expression spec, and probably not what its author meant."""

from collections.abc import Iterator

from specc.schema import ExpressionSpec, Fault
from specc.schema.errors import in_order

from .linalg.operations import describe
from .linalg.plan import schedule
from .linalg.problem import Problem, analyse
from .linalg.references import negative_plan
from .programs import negative_program, positive_program
from .targets import get_target


def spec_warnings(spec: ExpressionSpec) -> list[Fault]:
    problem = analyse(spec)
    found = [
        *_unused_operands(problem),
        *_unused_statements(problem),
        *_double_broadcasts(problem),
        *_reciprocals(problem),
        *_same_references(problem),
    ]
    return [Fault(each.position, f"warning: {each.message}", each.help) for each in in_order(found)]


def _unused_operands(problem: Problem) -> Iterator[Fault]:
    needed = set(schedule(problem.written.outputs))
    for call, operand in zip(problem.written.parameters, problem.spec.operands.values(), strict=True):
        if call not in needed:
            yield Fault(operand.position, f"no output depends on operand {operand.name}")


def _unused_statements(problem: Problem) -> Iterator[Fault]:
    """A loop's last turn may well compute what only a next one would use."""
    written = problem.written
    uses = written.uses()
    used = {call.site for call in written.calls if uses[call]}
    for site in {call.site for call in written.calls} - used:
        help = "to continue a formula on the next line, put it in parentheses"
        yield problem.spec.expression.fault(site - 1, "no output depends on this value", help)


def _double_broadcasts(problem: Problem) -> Iterator[Fault]:
    for call in problem.written.calls:
        if call.kernel in ("add", "subtract", "multiply", "divide", "power"):
            # An axis added with None or keepdims says that the stretching is meant.
            meant = any(side.kernel == "reshape" for side in call.arguments)
            if not meant and all(side.size < call.size for side in call.arguments):
                left, right = (describe(side.shape) for side in call.arguments)
                message = f"both sides are stretched: {left} with {right} gives {describe(call.shape)}"
                yield problem.spec.expression.fault(call.site - 1, message, "make both vectors, or both columns")


def _reciprocals(problem: Problem) -> Iterator[Fault]:
    for call in problem.written.calls:
        is_square = len(call.shape) == 2 and call.shape[0] == call.shape[1] > 1
        if call.kernel == "power" and is_square and call.arguments[1].options.get("value") == -1:
            help = "write inv(A) for the inverse, or 1 / A if this is meant"
            yield problem.spec.expression.fault(call.site - 1, "** -1 is the reciprocal of each element", help)


def _same_references(problem: Problem) -> Iterator[Fault]:
    target = get_target("numpy")
    # Planning takes time, and a formula that can be made worse needs none to answer this.
    if problem.negative is None and problem.positive is None:
        worsened = negative_plan(problem, problem.written.flops)
        if worsened.flops > problem.written.flops or any(call.kernel == "matmul_by_columns" for call in worsened.calls):
            return
        if problem.spec.optimize & {"solve"} and any(call.kernel == "inv" for call in problem.written.calls):
            return
        # Nor does one that its operands' structure alone makes cheaper need the whole search.
        if (
            positive_program(problem, target, "eager", problem.spec.optimize & {"structure"}).flops
            < problem.written.flops
        ):
            return
    positive = positive_program(problem, target, "eager")
    negative = negative_program(problem, positive)
    if positive.flops == negative.flops and sorted(positive.kernels) == sorted(negative.kernels):
        help = "declare the operands' properties, widen `optimize`, or write a `negative:`"
        yield problem.spec.expression.fault(
            0, "both references are the same, so any verdict will be inconclusive", help
        )
