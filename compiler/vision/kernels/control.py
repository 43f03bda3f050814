"""Copying, choosing between two values, and arithmetic on scalars."""

import operator
from collections.abc import Callable
from typing import Any

from specc.schema.graph import IMAGE_FORMATS
from specc.schema.graph_inputs import NUMBER_FORMATS

from ..catalogue import Misuse, kernel, vx_enum, vx_input, vx_output
from ..datatypes import Array
from ..items import FIELDS
from ..parameters import Choice
from ..planes import Data, Plane, stage
from ..sequential import sequential_values
from ..terms import Term, select

_SCALARS = ("scalar", "count", "boolean")
_ANYTHING = (*IMAGE_FORMATS, "pyramid", "tensor", "distribution", *FIELDS, *_SCALARS)
_NUMBERS = {
    name: Array(each.sort, each.dtype) for name, each in NUMBER_FORMATS.items() if each.sort in ("scalar", "count")
}


def _channels(plane: Plane) -> list[Term]:
    return [plane.tap(channel=channel) for channel in range(plane.layout.channels)]


@kernel(
    "vxCopyNode",
    (vx_input(0, "vx_reference"), vx_output(0, "vx_reference")),
    {"source": _ANYTHING},
    feature_set="enhanced_vision",
    hands_on=lambda _: 0,
)
def copy(source: Data) -> Data:
    return Data(source.type, tuple(stage(_channels(each), each.layout, each.border) for each in source.planes))


@kernel(
    "vxSelectNode",
    (vx_input(0, "vx_scalar"), vx_input(1, "vx_reference"), vx_input(2, "vx_reference"), vx_output(0, "vx_reference")),
    {"condition": ("boolean",), "if_true": _ANYTHING, "if_false": _ANYTHING},
    feature_set="enhanced_vision",
    name="select",
    hands_on=lambda given: 1 if given(0) else 2,
)
def select_(condition: Data, if_true: Data, if_false: Data) -> Data:
    if if_true.type != if_false.type:
        raise Misuse(f"the choices are {if_true.type} and {if_false.type}, but must be alike", None, "if_false")
    holds = condition.planes[0].gather(0, 0) > 0

    def chosen(first: Plane, second: Plane) -> Plane:
        terms = [select(holds, *pair) for pair in zip(_channels(first), _channels(second), strict=True)]
        return stage(terms, first.layout, first.border)

    return Data(if_true.type, tuple(map(chosen, if_true.planes, if_false.planes)))


def _quotient(a: Any, b: Any) -> Any:
    """As in C. The specification leaves a division by zero open, and it gives 0 here."""
    if not b:
        return 0
    if isinstance(a, float) or isinstance(b, float):
        return a / b
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_Operations = dict[str, Callable[[Any, Any], Any]]
_LOGIC: _Operations = {
    "and": lambda a, b: bool(a and b),
    "or": lambda a, b: bool(a or b),
    "xor": lambda a, b: bool(a) != bool(b),
    "nand": lambda a, b: not (a and b),
}
_COMPARISONS: _Operations = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}
_ARITHMETIC: _Operations = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": _quotient,
    "modulus": lambda a, b: b and a - b * _quotient(a, b),
    "min": min,
    "max": max,
}
# In the order of their OpenVX numbers.
_OPERATIONS = _LOGIC | _COMPARISONS | _ARITHMETIC


@kernel(
    "vxScalarOperationNode",
    (
        vx_enum("operation", {name: 0x20000 + index for index, name in enumerate(_OPERATIONS)}),
        vx_input(0, "vx_scalar"),
        vx_input(1, "vx_scalar"),
        vx_output(0, "vx_scalar"),
    ),
    {"a": _SCALARS, "b": _SCALARS},
    {"operation": Choice(_OPERATIONS), "to": Choice(_NUMBERS, default=None)},
    feature_set="enhanced_vision",
)
def scalar_operation(a: Data, b: Data, operation: str, to: str | None) -> Data:
    """By default, arithmetic gives a float32 if either operand is one, and otherwise an int32."""
    wanted = "boolean" if operation in _LOGIC else "scalar"
    floats = [name for name, each in (("a", a), ("b", b)) if each.planes[0].layout.dtype == "float32"]
    for name, operand in (("a", a), ("b", b)):
        if (operand.format == "boolean") != (wanted == "boolean"):
            raise Misuse(f"{operation} takes two {wanted}s, and {name} is a {operand.format}", None, name)
    if floats and operation == "modulus":
        raise Misuse(f"modulus takes integers, and {floats[0]} is a float", None, floats[0])
    if to and operation not in _ARITHMETIC:
        raise Misuse(f"{operation} always gives a boolean", "leave `to` out", "to")
    made = _NUMBERS[to or ("FLOAT32" if floats else "INT32")] if operation in _ARITHMETIC else Array("boolean", "int32")
    return sequential_values("scalars.calculate", [*a.planes, *b.planes], [made], function=_OPERATIONS[operation])[0]
