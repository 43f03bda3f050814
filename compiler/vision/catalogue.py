"""What a kernel is. Every module in kernels/ is loaded, and each `@kernel` there joins the catalogue."""

import importlib
import pkgutil
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from .datatypes import Region
from .parameters import Parameter
from .planes import Data

Definition = Callable[..., Data | tuple[Data, ...]]
Parameters = Mapping[str, Any]


class Misuse(Exception):
    """A definition refuses its arguments. `about` names the input or parameter to point at."""

    def __init__(self, message: str, help: str | None = None, about: str | None = None) -> None:
        super().__init__(message)
        self.message, self.help, self.about = message, help, about


@dataclass(frozen=True)
class Evidence:
    """What a judge sees of one output."""

    found: Any
    wanted: Any
    valid: Region
    # Whether the engine is exact in every node that leads to this one.
    has_exact_inputs: bool
    # The exact output again, with some of the node's parameters changed.
    recomputed: Callable[..., Any]
    parameters: Parameters
    # The valid region of the node's first input, and its exact value.
    source: Region
    given: Callable[[], Any]
    # What the engine gave for the node's first output, if that is one of the graph's.
    first: Any


@dataclass(frozen=True)
class Tolerance:
    """How far each of a node's output values may lie from the definition's, given the same inputs."""

    levels: float = 0
    # The format's greatest value is next to its least.
    circular: bool = False
    # If given, outputs of any other type must be exact.
    dtype: str | None = field(default=None, kw_only=True)
    # The share of the values that may lie further off.
    outliers: float = 0
    # Other ways to read the specification. The definition takes one as `reading`, and the whole output must follow it.
    readings: tuple[Hashable, ...] = ()
    # Readings that conformance allows and the specification does not, each with what to tell the user.
    findings: tuple[tuple[Hashable, str], ...] = ()
    # Under a reading, each value must be within `levels` of what the definition gives with one of these as `nudge`.
    nudges: tuple[Hashable, ...] = ()
    # For each output that is judged whole instead, such as a list of corners: what is wrong with it, or None.
    judges: tuple[Callable[[Evidence], str | None] | None, ...] = ()


EXACT = Tolerance()


@dataclass(frozen=True)
class Argument:
    """One argument of a `vx…Node` function, after the graph, and of its `vxu…` twin, after the context."""

    # `vx_image`, `vx_enum`, `vx_scalar`, `vx_threshold`, or a number's type such as `vx_int32`.
    ctype: str
    # `input` or `output` with an `index`; `parameter` with a `name`; or `parameters`, for an object made of them all.
    # For a structure, also `size`.
    role: str
    index: int = 0
    name: str = ""
    # For a `vx_enum`, the number of each word.
    numbers: Mapping[str, int] = field(default_factory=dict)
    # For a `vx_scalar`, the C type in it.
    holds: str = ""
    # The `vxu…` function takes that number itself, and no `vx_scalar`.
    bare_in_immediate: bool = False
    # An output that is NULL where nothing reads it.
    is_optional: bool = False


def vx_input(index: int = 0, ctype: str = "vx_image") -> Argument:
    return Argument(ctype, "input", index)


def vx_output(index: int = 0, ctype: str = "vx_image", is_optional: bool = False) -> Argument:
    return Argument(ctype, "output", index, is_optional=is_optional)


def vx_enum(name: str, numbers: Mapping[str, int]) -> Argument:
    return Argument("vx_enum", "parameter", name=name, numbers=numbers)


def vx_scalar(name: str, holds: str, bare_in_immediate: bool = False) -> Argument:
    return Argument("vx_scalar", "parameter", name=name, holds=holds, bare_in_immediate=bare_in_immediate)


@dataclass(frozen=True, eq=False)
class Kernel:
    name: str
    # Called with the inputs in order and the parameters by name. It gives both the outputs' types and their arithmetic.
    define: Definition
    # The formats that each input accepts.
    inputs: Mapping[str, tuple[str, ...]]
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    # None for a kernel that a spec defines, which no OpenVX library has; and empty for one that is a constant.
    vx_function: str | None = None
    vx_arguments: tuple[Argument, ...] = ()
    # What the OpenVX conformance suite allows, given the node's parameters.
    tolerance: Callable[[Parameters], Tolerance] = lambda _: EXACT
    feature_set: str = "vision"
    # The input that may be left out.
    optional: str | None = None
    # For one that only hands an input on: which, given a way to get each input's value.
    hands_on: Callable[[Callable[[int], Any]], int] | None = None

    def inputs_given(self, count: int) -> list[str]:
        """The names of that many inputs."""
        return [name for name in self.inputs if count == len(self.inputs) or name != self.optional]

    @property
    def vxu_function(self) -> str | None:
        return self.vx_function and f"vxu{self.vx_function.removeprefix('vx').removesuffix('Node')}"

    @property
    def usage(self) -> str:
        keywords = [parameter.usage(name) for name, parameter in self.parameters.items()]
        return f"{self.name}({', '.join([*self.inputs, *keywords])})"

    def apply(self, inputs: Sequence[Data], parameters: Parameters) -> tuple[Data, ...]:
        outputs = self.define(*inputs, **parameters)
        return outputs if isinstance(outputs, tuple) else (outputs,)


_KERNELS: dict[str, Kernel] = {}


def kernel(
    vx_function: str,
    vx_arguments: Sequence[Argument],
    inputs: Mapping[str, tuple[str, ...]],
    parameters: Mapping[str, Parameter] | None = None,
    *,
    tolerance: Tolerance | Callable[[Parameters], Tolerance] = EXACT,
    feature_set: str = "vision",
    name: str | None = None,
    optional: str | None = None,
    hands_on: Callable[[Callable[[int], Any]], int] | None = None,
) -> Callable[[Definition], Definition]:
    """Adds the function to the catalogue, and leaves it callable from other definitions."""

    def register(define: Definition) -> Definition:
        key = name or define.__name__
        allowed = tolerance if callable(tolerance) else lambda _: tolerance
        arguments = tuple(vx_arguments)
        _KERNELS[key] = Kernel(
            key, define, inputs, parameters or {}, vx_function, arguments, allowed, feature_set, optional, hands_on
        )
        return define

    return register


@cache
def catalogue() -> Mapping[str, Kernel]:
    package = importlib.import_module(".kernels", __package__)
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return _KERNELS


def require_same_size(**images: Data) -> None:
    (first_name, first), *others = images.items()
    for name, image in others:
        if image.planes[0].extents != first.planes[0].extents:
            raise Misuse(
                f"{first_name} is {first.type} and {name} is {image.type}, but they must be one size", None, name
            )
