"""`compile_spec`: a spec as three callables that check their arguments."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

from specc.schema import ExpressionSpec, Fault, GraphSpec, Position, SpecError, SpecSource, read_spec

from .arguments import OperandError, by_declared_name
from .checking import program_faults
from .compiled_graph import CompiledGraph, graph_at
from .linalg.operations import describe
from .linalg.problem import Operand, Problem, analyse
from .programs import Program, negative_program, positive_program
from .shortcut import Shortcut
from .targets import Target, get_target
from .targets.engines import default_engine, get_engine


class CheckedFunction:
    """A program that takes its operands by name or in order.

    `source` is its text, and `unchecked` the bare function, which takes them in order and trusts them.
    """

    # Python looks this up on the class. As a slot it is each instance's own, with no call in between.
    __slots__ = ("__call__", "__dict__", "__weakref__")

    def __init__(self, program: Program, problem: Problem, device: str, check: bool) -> None:
        self.source, self.flops, self.kernels = program.source, program.flops, program.kernels
        self.rewrites = program.plan.rewrites
        self.unchecked = program.build()
        self._target, self._problem, self._device = program.target, problem, device
        self._dtype = self._target.dtype_of(problem.dtype)
        self._defaults: dict[str, Any] = {}
        factorises = any(call.traits.factorises for call in (*problem.written.calls, *program.plan.calls))
        self._compute = self._watched if factorises and not self._target.reports_singularity else self.unchecked
        self._run = self._with_properties_checked if check else self._compute
        shapes = {name: operand.shape for name, operand in problem.operands.items()}
        self._shortcut = Shortcut(shapes, self._dtype, self._scalar, self._run, self._call_with_any)
        # `inspect.signature` follows `__wrapped__`.
        self.__call__ = self.__wrapped__ = self._shortcut.call

    def _call_with_any(self, ordered: Sequence[Any], named: Mapping[str, Any]) -> Any:
        operands = self._problem.operands
        given = by_declared_name(operands, ordered, named, "operand")
        values = [given[name] if name in given else self._default(each) for name, each in operands.items()]
        return self._run(*map(self._accepted, operands.values(), values))

    def _scalar(self, value: Any) -> Any:
        import numpy

        return self._target.to_device(numpy.array(value, self._problem.dtype), self._device)

    def _default(self, operand: Operand) -> Any:
        if operand.value is not None:
            return operand.value
        if operand.file is None:
            raise OperandError(f"operand {operand.name} ({describe(operand.shape)}) is missing")
        if operand.name not in self._defaults:
            import numpy

            data = numpy.load(operand.file)
            _require_properties(operand, data)
            self._defaults[operand.name] = self._target.to_device(data.astype(self._problem.dtype), self._device)
        return self._defaults[operand.name]

    def _accepted(self, operand: Operand, value: Any) -> Any:
        import numpy

        target, dtype = self._target, self._problem.dtype
        if not operand.shape and isinstance(value, Real):
            return self._scalar(value)
        own = isinstance(value, target.array_type())
        if not own and not isinstance(value, numpy.ndarray | numpy.generic):
            wanted = f"an array of {target.name} ({describe(operand.shape)})"
            raise OperandError(f"operand {operand.name} must be {wanted}, not {type(value).__name__}")
        if tuple(value.shape) != operand.shape:
            raise OperandError(f"operand {operand.name} must have shape {operand.shape}, not {tuple(value.shape)}")
        if value.dtype != (self._dtype if own else dtype):
            raise OperandError(f"operand {operand.name} must have dtype {dtype}, not {value.dtype}")
        if isinstance(value, numpy.ma.MaskedArray):
            raise OperandError(f"operand {operand.name} is a masked array, and a formula has no masks")
        if isinstance(value, numpy.ndarray | numpy.generic):
            # A subclass such as numpy.matrix gives the operators other meanings.
            value = target.to_device(numpy.asarray(value), self._device)
        self._shortcut.trust(type(value))
        return value

    def _with_properties_checked(self, *arguments: Any) -> Any:
        for operand, value in zip(self._problem.operands.values(), arguments, strict=True):
            if operand.properties:
                _require_properties(operand, self._target.to_host(value))
        return self._compute(*arguments)

    def _watched(self, *arguments: Any) -> Any:
        """A failed factorisation raises NumPy's error, where the framework raises its own or carries on with NaN."""
        from numpy.linalg import LinAlgError

        target = self._target
        cause = "a matrix that the formula factorises or inverts is singular or not positive definite"
        try:
            result = self.unchecked(*arguments)
        except Exception as error:
            if target.is_failed_factorisation(error):
                raise LinAlgError(cause) from error
            raise
        outputs = result if isinstance(result, tuple) else (result,)
        if not all(map(target.is_finite, outputs)) and all(map(target.is_finite, arguments)):
            raise LinAlgError(f"the result is not finite: {cause}, or a value is out of range")
        return result


def _require_properties(operand: Operand, data: Any) -> None:
    from .property_checks import violation

    if cause := violation(data, operand.properties):
        raise OperandError(f"operand {operand.name} is {cause}")


class Compiled:
    """Each callable is planned and built when it is first asked for."""

    def __init__(self, problem: Problem, target: Target, mode: str, device: str, check: bool) -> None:
        self.problem = problem
        self._target, self._mode, self._device, self._check = target, mode, device, check

    def _checked(self, program: Program) -> CheckedFunction:
        return CheckedFunction(program, self.problem, self._device, self._check)

    @cached_property
    def _positive(self) -> Program:
        return positive_program(self.problem, self._target, self._mode)

    @cached_property
    def positive(self) -> CheckedFunction:
        """The best plan."""
        return self._checked(self._positive)

    @cached_property
    def negative(self) -> CheckedFunction:
        """A poor plan, one operation at a time."""
        return self._checked(negative_program(self.problem, self._positive))

    @cached_property
    def written(self) -> CheckedFunction:
        """The formula as it stands in the spec."""
        return self._checked(Program("written", self.problem.written, self._target, self._mode, self.problem.dtype))


def compile_spec(
    spec: SpecSource | ExpressionSpec | GraphSpec,
    framework: str | None = None,
    *,
    sizes: Mapping[str, int] | None = None,
    dtype: object = None,
    mode: str | None = None,
    device: str | None = None,
    check: bool = False,
) -> Compiled | CompiledGraph:
    """Compile a spec, given as a path or a dict, for `framework` or `framework:mode`.

    `sizes` and `dtype` override the spec's. `device` is where Python floats and NumPy arrays are put.
    With `check`, each call verifies the operands' declared properties.
    The default framework is `numpy`; for a graph, whose sizes are `width` and `height`, it is `halide` where installed.
    """
    if not isinstance(spec, ExpressionSpec | GraphSpec):
        spec = _compilable(spec, sizes)
    if isinstance(spec, GraphSpec):
        if dtype:
            raise ValueError("a graph takes no dtype: its inputs declare their formats")
        return CompiledGraph(graph_at(spec, sizes), get_engine(framework or default_engine(), mode, device))
    name, _, suffix = (framework or "numpy").partition(":")
    target = get_target(name)
    mode = target.checked_mode(mode or suffix)
    problem = analyse(spec, sizes, None if dtype is None else getattr(dtype, "__name__", str(dtype)))
    device = device or target.devices[0]
    target.require_device(device)
    target.use_dtype(problem.dtype)
    return Compiled(problem, target, mode, device, check)


def _compilable(source: SpecSource, sizes: Mapping[str, int] | None) -> ExpressionSpec | GraphSpec:
    spec = read_spec(source).whole(lambda read: program_faults(read, sizes))
    if isinstance(spec, ExpressionSpec | GraphSpec):
        return spec
    place = Position("<spec>" if isinstance(source, Mapping) else str(source))
    raise SpecError([Fault(place, "a function benchmark has nothing to compile", "call its functions, or run it")])
