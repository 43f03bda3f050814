"""The quick way into a compiled callable, for arguments that are plainly right."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .linalg.kernels import Shape

# Unrolled, since a loop over the operands takes longer than a small product. Only their places enter this text.
_SOURCE = """
def call(*ordered, **named):
    try:
        if len(named) == {count} and not ordered:
            [{values}] = [{lookups}]
        else:
            [{values}] = () if named else ordered
    except (KeyError, ValueError):
        return otherwise(ordered, named)
    {scalars}
    if {tests}:
        return function({values})
    return otherwise(ordered, named)
"""


class Shortcut:
    """`call` hands arrays of the right type, shape and dtype to `function`, and all else to `otherwise`."""

    def __init__(
        self,
        shapes: Mapping[str, Shape],
        dtype: Any,
        from_float: Callable[[float], Any],
        function: Callable[..., Any],
        otherwise: Callable[[Sequence[Any], Mapping[str, Any]], Any],
    ) -> None:
        self._names: dict[str, Any] = {"dtype": dtype, "from_float": from_float, "array_type": None}
        self._names |= {"function": function, "otherwise": otherwise}
        values, keys, tests, scalars = [], [], [], []
        for place, (name, shape) in enumerate(shapes.items()):
            self._names |= {f"name{place}": name, f"shape{place}": shape}
            values.append(value := f"value{place}")
            keys.append(f"named[name{place}]")
            tests.append(f"type({value}) is array_type and {value}.shape == shape{place} and {value}.dtype == dtype")
            if not shape:
                scalars.append(f"if type({value}) is float: {value} = from_float({value})")
        parts = {
            "values": ", ".join(values),
            "tests": " and ".join(tests) or "False",
            "scalars": "\n    ".join(scalars),
        }
        source = _SOURCE.format(**parts, count=len(values), lookups=", ".join(keys))
        exec(compile(source, "<specc argument checks>", "exec"), self._names)
        self.call: Callable[..., Any] = self._names["call"]

    def trust(self, array_type: type) -> None:
        """A framework may keep the exact type of its arrays private, so it is taken from one that was accepted."""
        self._names["array_type"] = array_type
