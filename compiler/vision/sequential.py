"""Functions of `specc.compiler.host`, named as text so that checking a graph loads no array library."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .datatypes import Border, DataType, Layout
from .planes import Data, Plane, host_call


@dataclass(frozen=True)
class OnHost:
    # Such as `edges.trace`.
    name: str

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        module, function = self.name.split(".")
        return getattr(importlib.import_module(f"..host.{module}", __package__), function)(*arguments, **options)


@dataclass(frozen=True, eq=False)
class Filler:
    """A host function that writes into arrays which it is given, so that an engine with its own need not copy."""

    function: OnHost
    layouts: Sequence[Layout]
    options: dict[str, Any]

    def fill(self, *inputs_and_outputs: Any) -> None:
        self.function(*inputs_and_outputs, **self.options)

    def __call__(self, *inputs: Any) -> list[Any]:
        numpy = importlib.import_module("numpy")
        outputs = [numpy.empty(layout.shape, layout.dtype) for layout in self.layouts]
        self.fill(*(numpy.require(each, requirements="C") for each in inputs), *outputs)
        return outputs


def sequential(
    name: str, inputs: Sequence[Plane], layouts: Sequence[Layout], border: Border, **options: Any
) -> tuple[Plane, ...]:
    """A step that calls `name(*inputs, *outputs, **options)` on dense arrays. It must fill the outputs whole."""
    return host_call(Filler(OnHost(name), layouts, options), inputs, layouts, border)


def sequential_values(
    name: str, inputs: Sequence[Plane], types: Sequence[DataType], **options: Any
) -> tuple[Data, ...]:
    """The same, for outputs that are a node's lists and numbers."""
    planes = iter(sequential(name, inputs, [each for type in types for each in type.layouts], Border(), **options))
    return tuple(Data(type, tuple(next(planes) for _ in type.layouts)) for type in types)
