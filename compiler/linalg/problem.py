"""A spec at one choice of sizes: its operands' shapes and its programs, checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from specc.schema import ExpressionSpec, Fault, OperandSpec, Position, SpecError, Text
from specc.schema.limits import MAX_LENGTH

from ..syntax import parse_expression, parse_program
from ..syntax.walker import suggestion
from .checker import Checker
from .kernels import Shape
from .operations import Value, as_array, describe
from .plan import Call, Plan

DTYPES = ("float32", "float64")
_SQUARE_ONLY = {"symmetric", "spd", "spsd"}
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Operand:
    name: str
    shape: Shape
    properties: frozenset[str]
    file: Path | None = None
    value: float | None = None


@dataclass(frozen=True)
class Problem:
    spec: ExpressionSpec
    dtype: str
    sizes: dict[str, int]
    operands: dict[str, Operand]
    outputs: dict[str, Shape]
    written: Plan
    # The author's own references, where the spec has them.
    positive: Plan | None
    negative: Plan | None


def analyse(spec: ExpressionSpec, sizes: Mapping[str, int] | None = None, dtype: str | None = None) -> Problem:
    """The spec at these sizes; any other size takes the first of its values."""
    return Analyser(spec).at(sizes or {}, dtype)


class Analyser:
    """Checks one spec at any number of sizes, parsing it once."""

    def __init__(self, spec: ExpressionSpec) -> None:
        self.spec = spec
        self._faults: list[Fault] = []
        self._parse_expression = cache(parse_expression)

    def at(self, chosen: Mapping[str, int], dtype: str | None = None) -> Problem:
        spec, self._faults = self.spec, []
        dtype = (dtype or spec.dtype).lower()
        if dtype not in DTYPES:
            self._fault_in_call(f"dtype is float32 or float64, not {dtype}")
        sizes = self._sizes(chosen)
        names: dict[str, Value | None] = {**dict.fromkeys(spec.unreadable), **sizes}
        operands = {}
        for name, declared in spec.operands.items():
            if operand := self._operand(declared, names):
                operands[name] = operand
        parameters = {name: Call("operand", (), each.shape, name=name) for name, each in operands.items()}
        names |= {name: parameters.get(name) for name in spec.operands}

        written, positive, negative = (
            self._program(text, names, tuple(parameters.values())) if text else None
            for text in (spec.expression, spec.positive, spec.negative)
        )
        labels = [output.value for output in spec.outputs] or ["result"]
        for text, plan in ((spec.positive, positive), (spec.negative, negative)):
            if text and plan and written:
                self._compare_outputs(text, labels, plan, written)
        if self._faults or written is None:
            raise SpecError(self._faults)
        outputs = {label: call.shape for label, call in zip(labels, written.outputs, strict=True)}
        return Problem(spec, dtype, sizes, operands, outputs, written, positive, negative)

    def _fault_in_call(self, message: str, help: str | None = None) -> None:
        self._faults.append(Fault(Position(self.spec.expression.locate(0).file), message, help))

    def _parsed(self, parse: Callable[[Text], Parsed], text: Text) -> Parsed | None:
        try:
            return parse(text)
        except SpecError as error:
            self._faults.extend(error.faults)
            return None

    def _sizes(self, chosen: Mapping[str, int]) -> dict[str, int]:
        sizes = {name: values[0] for name, values in self.spec.sizes.items()}
        # A file gives its length to a dimension's name that `sizes` leaves out.
        for operand in self.spec.operands.values():
            if operand.file and operand.dimensions:
                for text, length in zip(operand.dimensions, operand.file.shape, strict=False):
                    if text.value.isidentifier() and text.value not in self.spec.operands:
                        sizes.setdefault(text.value, length)
        for name, value in chosen.items():
            if name not in sizes:
                self._fault_in_call(f"the spec has no size {name}", suggestion(name, sizes, "its sizes are"))
            elif isinstance(value, bool) or not hasattr(value, "__index__") or value < 1:
                self._fault_in_call(f"size {name} must be a whole number of at least 1, not {value!r}")
            else:
                sizes[name] = int(value)
        return sizes

    def _dimension(self, text: Text, sizes: Mapping[str, Value | None]) -> int | None:
        if text.value.isascii() and text.value.isdigit():
            length: Value | None = int(text.value)
        elif text.value in sizes:
            length = sizes[text.value]
        else:
            node = self._parsed(self._parse_expression, text)
            checker = Checker(text, sizes)
            length = checker.value(node) if node else None
            self._faults += checker.faults
        if length is None:
            return None
        if isinstance(length, Call) or length != int(length) or length < 1:
            found = "an array" if isinstance(length, Call) else length
            self._faults.append(text.fault(0, f"a dimension is a whole number of at least 1, and this is {found}"))
            return None
        if length > MAX_LENGTH:
            self._faults.append(text.fault(0, f"a dimension is at most {MAX_LENGTH:,}, and this is {length:.3g}"))
            return None
        return int(length)

    def _operand(self, declared: OperandSpec, sizes: Mapping[str, Value | None]) -> Operand | None:
        file = declared.file
        if declared.dimensions is None:
            shape = file.shape if file else ()
        else:
            lengths = [self._dimension(text, sizes) for text in declared.dimensions]
            shape = tuple(length for length in lengths if length)
            if None in lengths:
                return None
            if file and file.shape != shape:
                message = f"{file.path.name} holds {describe(file.shape)}, but {declared.name} is {describe(shape)}"
                self._faults.append(Fault(file.position, message))
        properties = frozenset(text.value for text in declared.properties)
        for text in declared.properties:
            if need := _unmet_need(text.value, shape, properties):
                message = f"{text.value} needs {need}, and {declared.name} is {describe(shape)}"
                self._faults.append(text.fault(0, message))
        return Operand(declared.name, shape, properties, file.path if file else None, declared.value)

    def _program(self, text: Text, names: Mapping[str, Value | None], parameters: tuple[Call, ...]) -> Plan | None:
        program = self._parsed(parse_program, text)
        if program is None:
            return None
        checker = Checker(text, names)
        checker.run(program)
        faults = checker.faults
        values = [checker.names.get(output.value) for output in self.spec.outputs] or [checker.last]
        for output in self.spec.outputs:
            if output.value not in checker.names and not faults:
                place = output if text is self.spec.expression else text
                help = suggestion(output.value, checker.names, "its names are")
                self._faults.append(place.fault(0, f"the formula never computes output {output.value}", help))
        if not self.spec.outputs and checker.last is None and not faults and not _may_be_unknown(names):
            faults.append(text.fault(0, "the formula has no result: none of its statements runs"))
        outputs = tuple(as_array(value) for value in values if value is not None)
        for call in outputs:
            if not call.size:
                faults.append(text.fault(max(call.site - 1, 0), f"this result is empty ({describe(call.shape)})"))
        self._faults += faults
        if faults or len(outputs) < len(values):
            return None
        return Plan(parameters, checker.calls(outputs), outputs)

    def _compare_outputs(self, text: Text, labels: list[str], reference: Plan, written: Plan) -> None:
        for label, given, wanted in zip(labels, reference.outputs, written.outputs, strict=True):
            if given.shape != wanted.shape:
                message = f"here {label} is {describe(given.shape)}, but the expression gives {describe(wanted.shape)}"
                self._faults.append(text.fault(max(given.site - 1, 0), message))


def _may_be_unknown(names: Mapping[str, Value | None]) -> bool:
    return any(value is None for value in names.values())


def _unmet_need(name: str, shape: Shape, properties: frozenset[str]) -> str | None:
    if name == "positive":
        diagonal = len(shape) == 2 and "diagonal" in properties
        return None if diagonal or max(shape, default=1) == 1 else "a scalar or a diagonal matrix"
    if len(shape) != 2:
        return "a matrix"
    return "a square matrix" if name in _SQUARE_ONLY and shape[0] != shape[1] else None
