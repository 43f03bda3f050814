"""Steps as Python source on whole arrays. Every name in it is made up here, and every literal is a number."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ...vision.lowering import Steps
from ...vision.planes import HostCall, Plane, Reduction, Stage
from ...vision.terms import Term, fold, walk
from .dialects import Dialect

_OPERATORS = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "floor_divide": "//",
    "shift_right": ">>",
    "and": "&",
    "or": "|",
    "xor": "^",
    "less": "<",
}
_REDUCERS = {"sum": "sum", "minimum": "min", "maximum": "max"}
_LONGEST_INLINE = 70


class _Code(NamedTuple):
    text: str
    dtype: str
    # For a constant, which takes the type of wherever it is used.
    value: float | None = None


def emit(lowered: Steps, dialect: Dialect) -> str:
    """Defines `graph`, from the input planes to a list of the output planes. The step at index i is `host[i]`."""
    return _Emitter(lowered, dialect).source()


class _Emitter:
    def __init__(self, lowered: Steps, dialect: Dialect) -> None:
        self._lowered, self._dialect = lowered, dialect
        self._names = {plane: f"in{index}" for index, plane in enumerate(lowered.inputs)}
        self._functions: dict[str, str] = {}
        self._body: list[str] = []
        # The padded copies that the current step reads, and their names.
        self._padded: dict[str, str] = {}

    def source(self) -> str:
        lowered, names = self._lowered, self._names
        last_reader = {plane: step for step in lowered.steps for plane in step.inputs}
        for index, step in enumerate(lowered.steps):
            names.update({plane: f"p{len(names) + at}" for at, plane in enumerate(step.outputs)})
            targets = [names[plane] for plane in step.outputs]
            if isinstance(step, HostCall):
                self._body.append(f"[{', '.join(targets)}] = host[{index}]({self._listed(step.inputs)})")
            else:
                assert isinstance(step, Stage | Reduction)
                value = self._stage(step) if isinstance(step, Stage) else self._reduction(step)
                self._body += [*(f"{name} = {text}" for text, name in self._padded.items()), f"{targets[0]} = {value}"]
                self._padded.clear()
            dead = [
                each for each in step.inputs if each.step and last_reader[each] is step and each not in lowered.outputs
            ]
            if dead:
                self._body.append(f"del {self._listed(dead)}")
        body = "".join(f"    {line}\n" for line in (*self._body, f"return [{self._listed(lowered.outputs)}]"))
        functions = [text.replace("def pixel(", f"def {name}(") for text, name in self._functions.items()]
        imports = "\n".join(self._dialect.imports) + "\n"
        return "\n\n".join([imports, *functions, f"def graph({self._listed(lowered.inputs)}):\n{body}"])

    def _listed(self, planes: Sequence[Plane]) -> str:
        return ", ".join(self._names[plane] for plane in planes)

    def _stage(self, step: Stage) -> str:
        layout = step.outputs[0].layout
        channels = [self._pixels(term, layout.dtype, step.extents) for term in step.terms]
        if len(channels) > 1:
            return f"{self._dialect.module}.stack([{', '.join(channels)}], -1).reshape({layout.shape})"
        return channels[0] if layout.shape == step.extents else f"{channels[0]}.reshape({layout.shape})"

    def _reduction(self, step: Reduction) -> str:
        dialect, (output,), (rows, columns) = self._dialect, step.outputs, step.region.slices
        if step.region.empty:
            nothing = {"minimum": output.high, "maximum": output.low}.get(step.kind, 0)
            return dialect.full(dialect.scalar(nothing, output.layout.dtype), output.extents)
        values = self._pixels(step.terms[0], output.layout.dtype, step.extents)
        values += f"[{rows.start}:{rows.stop}, {columns.start}:{columns.stop}]"
        bins = output.extents[1]
        total = dialect.histogram(values, bins) if step.kind == "histogram" else f"{values}.{_REDUCERS[step.kind]}()"
        return dialect.cast(f"{total}.reshape(1, {bins})", output.layout.dtype)

    def _pixels(self, root: Term, dtype: str, extents: tuple[int, int]) -> str:
        """A call of a function that computes the term everywhere. Its arguments are views of planes."""
        dialect, terms = self._dialect, walk([root])
        if root.operation == "constant":
            return dialect.full(dialect.scalar(root.low, dtype), extents)
        leaves = {
            term: self._leaf(term, terms, extents)
            for term in terms
            if term.plane or term.operation in ("row", "column")
        }
        parameters = {text: f"a{index}" for index, text in enumerate(dict.fromkeys(leaves.values()))}
        function = _PixelFunction(dialect, terms, {term: parameters[text] for term, text in leaves.items()})
        result = function.cast(fold([root], function.translate)[0], dtype)
        fuses = dialect.fuser and all(term.operation != "gather" for term in terms)
        lines = [f"def pixel({', '.join(parameters.values())}):", *(f"    {line}" for line in function.lines)]
        text = "\n".join([*([str(dialect.fuser)] if fuses else []), *lines, f"    return {result}\n"])
        call = f"{self._functions.setdefault(text, f'pixel{len(self._functions)}')}({', '.join(parameters)})"
        # A bare tap is a view of another plane, and a term without taps may be a single row or column.
        is_whole = root.operation != "tap" and any(term.operation == "tap" for term in terms)
        return call if is_whole else dialect.full(call, extents)

    def _leaf(self, term: Term, terms: Sequence[Term], extents: tuple[int, int]) -> str:
        (height, width), plane = extents, term.plane
        if plane is None:
            return (
                f"{self._dialect.count_up(height)}[:, None]"
                if term.operation == "row"
                else self._dialect.count_up(width)
            )
        layout, array = plane.layout, self._names[plane]
        if layout.channels > 1:
            array += f"[..., {term.channel}]"
        if layout.shape[: len(layout.shape) - (layout.channels > 1)] != plane.extents:
            array += f".reshape({plane.extents})"
        if term.operation == "gather" or term.is_centre:
            return array
        down, across = (max(abs(each.offset[axis]) for each in terms if each.plane is plane) for axis in (0, 1))
        padding = self._dialect.padded(array, extents, down, across, plane.fill)
        padded = self._padded.setdefault(padding, f"padded{len(self._padded)}")
        top, left = down + term.offset[0], across + term.offset[1]
        return f"{padded}[{top}:{top + height}, {left}:{left + width}]"


class _PixelFunction:
    def __init__(self, dialect: Dialect, terms: Sequence[Term], arguments: dict[Term, str]) -> None:
        self.lines: list[str] = []
        self._dialect, self._arguments = dialect, arguments
        self._uses = Counter(operand for term in terms for operand in term.operands)

    def cast(self, code: _Code, dtype: str) -> str:
        if code.value is not None:
            return self._dialect.scalar(code.value, dtype)
        return code.text if code.dtype == dtype else self._dialect.cast(code.text, dtype)

    def translate(self, term: Term, operands: list[_Code]) -> _Code:
        if term.operation == "constant":
            return _Code(repr(term.low), term.dtype, term.low)
        if not operands:
            return _Code(self._arguments[term], term.dtype)
        stored = term.operation in ("wrap", "gather")
        dtype = term.dtype if stored else self._dialect.widened.get(term.dtype, term.dtype)
        text = self._expression(term, operands, dtype)
        return _Code(self._named(text) if self._uses[term] > 1 or len(text) > _LONGEST_INLINE else text, dtype)

    def _named(self, text: str) -> str:
        if text.isidentifier():
            return text
        self.lines.append(f"t{len(self.lines)} = {text}")
        return f"t{len(self.lines) - 1}"

    def _expression(self, term: Term, operands: list[_Code], dtype: str) -> str:
        function, typed = self._dialect.function, [self.cast(each, dtype) for each in operands]
        match term.operation:
            case "convert" | "wrap" | "nearby":
                return typed[0]
            case "gather":
                return f"{self._arguments[term]}[{', '.join(self.cast(each, 'int32') for each in operands)}]"
            case "select":
                return f"{function('where')}({operands[0].text}, {typed[1]}, {typed[2]})"
            case "square":
                return "({0} * {0})".format(self._named(typed[0]))
            case "distance":
                pair = ", ".join(map(self._named, typed))
                return f"({function('maximum')}({pair}) - {function('minimum')}({pair}))"
            case operation if operation in _OPERATORS:
                left, right = (
                    code.text if code.value is not None else text for code, text in zip(operands, typed, strict=True)
                )
                return f"({left} {_OPERATORS[operation]} {right})"
        return f"{function(term.operation)}({', '.join(typed)})"
