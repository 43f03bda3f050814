"""Runs a graph's program over types instead of images: the result is a Graph, or its faults."""

from collections.abc import Mapping, Sequence
from typing import Any

from specc.schema import Fault, Position, SpecError, Text
from specc.schema.graph import GraphSpec, Resolution

from ..syntax import parse_program, tree
from ..syntax.walker import Unknown, Walker, suggestion
from .catalogue import Kernel, Misuse, catalogue
from .datatypes import Border
from .declared import declared_type
from .formulas import formula_kernel
from .graph import Graph, Node, Value, pruned
from .numbers import calculate, is_number
from .parameters import REQUIRED
from .planes import Data

MAX_NODES = 2_048
_KERNEL_FOR_OPERATOR = {"+": "add", "-": "subtract", "*": "multiply"}


def build_graph(spec: GraphSpec, resolution: Resolution) -> Graph:
    """Raises SpecError with every fault."""
    faults: list[Fault] = []
    border = Border(spec.border, spec.border_value)
    inputs = _inputs(spec, resolution, border, faults)
    kernels = _kernels(spec, faults)
    try:
        program = parse_program(spec.graph)
    except SpecError as error:
        raise SpecError([*faults, *error.faults]) from None
    checker = _Checker(spec.graph, dict.fromkeys(spec.unreadable) | inputs, kernels, border)
    checker.run(program)
    outputs = checker.outputs(spec.outputs, program[-1])
    if faults or checker.faults or not outputs:
        raise SpecError([*faults, *checker.faults])
    graph = pruned(list(inputs.values()), checker.nodes, list(outputs), border)
    return graph.renamed(_unique_names(graph, checker.labels, outputs))


def graph_faults(spec: GraphSpec, resolutions: Sequence[Resolution]) -> list[Fault]:
    """The faults at any of the resolutions, each place once."""
    found: dict[Position, Fault] = {}
    for resolution in resolutions:
        try:
            build_graph(spec, resolution)
        except SpecError as error:
            found = {fault.position: fault for fault in error.faults} | found
    return list(found.values())


def _inputs(spec: GraphSpec, resolution: Resolution, border: Border, faults: list[Fault]) -> dict[str, Value]:
    types = {name: declared_type(declared, resolution, faults) for name, declared in spec.inputs.items()}
    return {name: Value.of(name, Data.unknown(each, border)) for name, each in types.items()}


def _kernels(spec: GraphSpec, faults: list[Fault]) -> dict[str, Kernel | None]:
    kernels: dict[str, Kernel | None] = dict.fromkeys(spec.unreadable) | dict(catalogue())
    for name, declared in spec.kernels.items():
        kernels[name] = None
        if name in catalogue():
            faults.append(Fault(declared.position, f"{name} is a built-in kernel", "give yours another name"))
            continue
        try:
            kernels[name] = formula_kernel(declared)
        except SpecError as error:
            faults += error.faults
    return kernels


def _unique_names(graph: Graph, labels: Mapping[Value, str], outputs: Mapping[Value, str]) -> dict[Value, str]:
    """A name may be assigned many times. Inputs and outputs keep theirs, and the others are numbered."""
    uses = dict.fromkeys([*(value.name for value in graph.inputs), *outputs.values()], 0)
    names = dict(outputs)
    for value in graph.intermediates:
        label = labels.get(value, value.name)
        uses[label] = uses.get(label, -1) + 1
        names[value] = f"{label}'{uses[label]}" if uses[label] else label
    return names


class _Checker(Walker[Any]):
    """A value here is a Value, a tuple of them from one node, or a parameter: a number, a word or a list."""

    subject = "graph"
    nameable = "an input or an earlier result"

    def __init__(
        self, text: Text, names: Mapping[str, Value | None], kernels: Mapping[str, Kernel | None], border: Border
    ) -> None:
        super().__init__(text, names)
        self.nodes: list[Node] = []
        self.labels: dict[Value, str] = {}
        self._kernels, self._border, self._inputs = kernels, border, set(names.values())

    def outputs(self, listed: Sequence[Text], last: tree.Statement) -> dict[Value, str]:
        """Each output and its name. Empty if there is a fault."""
        results = [(name.value, self.names.get(name.value), name, 0) for name in listed]
        if not listed:
            values = self.last if isinstance(self.last, tuple) else (self.last,)
            for index, value in enumerate(values):
                unnamed = f"output{index + 1}" if len(values) > 1 else "output"
                label = self.labels.get(value, unnamed) if isinstance(value, Value) else unnamed
                results.append((label, value, self.text, last.offset))
        outputs: dict[Value, str] = {}
        for index, (name, value, text, offset) in enumerate(results):
            problem: tuple[str, str | None]
            if listed and name not in self.names:
                problem = f"the graph makes no {name}", suggestion(name, self.names, "its names are")
            elif value is None:
                if self.faults or None in self._inputs or None in self._kernels.values():
                    continue
                problem = "the graph has no result", "end it with a call of a kernel"
            elif not isinstance(value, Value) or value in self._inputs:
                problem = f"{name if listed else 'the result'} is not made by a kernel", None
            elif value in outputs:
                problem = f"{name} and {outputs[value]} are the same image", "list one of them"
            else:
                outputs[value] = name
                continue
            self._faults[-2 - index] = text.fault(offset, *problem)
        return outputs if len(outputs) == len(results) else {}

    def _assign(self, statement: tree.Assign) -> None:
        self.last, targets = self.value(statement.value), statement.targets
        values = self.last if isinstance(self.last, tuple) else (self.last,)
        if self.last is not None and len(values) != len(targets):
            message = f"this gives {len(values)} value{'s' * (len(values) > 1)}, and is assigned to {len(targets)}"
            self._fail(targets[0], message, "write one name for each, as in gx, gy = sobel3x3(image)")
            self.last = None
        for target, value in zip(targets, [None] * len(targets) if self.last is None else values, strict=True):
            self.names[target.name] = value
            if isinstance(value, Value):
                self.labels.setdefault(value, target.name)

    def _evaluate(self, node: tree.Expression) -> Any:
        match node:
            case tree.Constant(value) if value is not None:
                return value
            case tree.Name():
                return self._lookup(node)
            case tree.ListOf(items):
                return self._each(self._evaluate, items)
            case tree.Unary(symbol, operand):
                return self._calculate(node, symbol, 0, self._evaluate(operand))
            case tree.Binary():
                return self._binary(node)
            case tree.Call():
                return self._call(node)
        raise self._fail(node, "expected a name, a number or a call of a kernel here")

    def _combine(self, node: tree.Binary, left: Any, right: Any) -> Any:
        return self._calculate(node, node.operator, left, right)

    def _calculate(self, node: tree.Node, symbol: str, left: Any, right: Any) -> float:
        self._count()
        if not (is_number(left) and is_number(right)):
            help = f"call {_KERNEL_FOR_OPERATOR[symbol]}(a, b)" if symbol in _KERNEL_FOR_OPERATOR else None
            raise self._fail(node, f"in a graph, {symbol} works on numbers only", help)
        try:
            return calculate(symbol, left, right)
        except Misuse as misuse:
            raise self._fail(node, misuse.message) from None

    def _call(self, call: tree.Call) -> Value | tuple[Value, ...]:
        kernel = self._kernels.get(call.function)
        if call.function not in self._kernels:
            known = suggestion(call.function, self._kernels, "the kernels are")
            self._fail(call, f"there is no kernel {call.function}", known)
        if kernel is None:
            self._each(self._evaluate, call.arguments)
            raise Unknown
        inputs, parameters = self._each(lambda part: part(kernel, call), (self._read_inputs, self._read_parameters))
        if len(self.nodes) == MAX_NODES:
            raise self._fail(call, f"with its loops unrolled, the graph has more than {MAX_NODES:,} nodes")
        try:
            node = Node.make(kernel, inputs, parameters, self._border, kernel.name)
        except Misuse as misuse:
            places = dict(zip(kernel.inputs_given(len(inputs)), call.arguments, strict=True))
            places |= {key.name: value for key, value in call.keywords}
            raise self._fail(
                places.get(misuse.about or "", call), f"{kernel.name}: {misuse.message}", misuse.help
            ) from None
        except SpecError as error:
            self._faults[call.offset] = error.faults[0]
            raise Unknown from None
        self.nodes.append(node)
        return node.outputs if len(node.outputs) > 1 else node.outputs[0]

    def _read_inputs(self, kernel: Kernel, call: tree.Call) -> list[Value]:
        values = self._each(self._evaluate, call.arguments)
        for argument, value in zip(call.arguments, values, strict=True):
            if isinstance(value, tuple):
                help = "name them first, as in gx, gy = sobel3x3(image)"
                raise self._fail(argument, f"this gives {len(value)} values, and an argument takes one", help)
        wanted = len(kernel.inputs)
        if len(values) not in (counts := range(wanted - bool(kernel.optional), wanted + 1)):
            message = (
                f"{kernel.name} takes {' or '.join(map(str, counts))} input{'s' * (wanted > 1)}, not {len(values)}"
            )
            raise self._fail(
                call, message, f"parameters go by name: {kernel.usage}" if kernel.parameters else kernel.usage
            )
        for name, argument, value in zip(kernel.inputs_given(len(values)), call.arguments, values, strict=True):
            formats = kernel.inputs[name]
            found = (
                value.type.format if isinstance(value, Value) else repr(value) if is_number(value) else "a parameter"
            )
            if found not in formats:
                convertible = found in ("U1", "U8", "S16") and formats[0] in ("U8", "S16")
                fix = f'convert it with convert_depth(…, to="{formats[0]}")' if convertible else kernel.usage
                raise self._fail(argument, f"{kernel.name}: {name} must be {' or '.join(formats)}, not {found}", fix)
        return values

    def _read_parameters(self, kernel: Kernel, call: tree.Call) -> dict[str, Any]:
        given = dict(self._each(lambda keyword: self._read_parameter(kernel, *keyword), call.keywords))
        parameters = {name: given.get(name, each.default) for name, each in kernel.parameters.items()}
        for name, value in parameters.items():
            if value is REQUIRED:
                raise self._fail(call, f"{kernel.name} needs {name}: {kernel.parameters[name].wanted}", kernel.usage)
        return parameters

    def _read_parameter(self, kernel: Kernel, key: tree.Name, written: tree.Expression) -> tuple[str, Any]:
        parameter = kernel.parameters.get(key.name)
        if parameter is None:
            known = suggestion(key.name, kernel.parameters, "its parameters are")
            raise self._fail(key, f"{kernel.name} has no parameter {key.name}", known)
        message = f"{kernel.name}: {key.name} must be {parameter.wanted}"
        if isinstance(written, tree.Name) and written.name not in self.names and parameter.accept(written.name):
            raise self._fail(written, message, f'put it in quotes: {key.name}="{written.name}"')
        if (value := parameter.accept(self._evaluate(written))) is None:
            raise self._fail(written, message)
        return key.name, value
