"""A plan: the list of kernel calls that computes a formula's outputs, in NumPy's shapes.

The formula as written and both references are plans, so one emitter and one FLOP count serve them all.
A call's layout flags are the `transpose` views among its inputs, which cost nothing, and its `lower`
and `transposed` options.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

from .kernels import KERNELS, Kernel, Shape, Slot


@dataclass(eq=False, slots=True)
class Call:
    """One kernel call, which also stands for its result. Two calls are equal only if they are the same."""

    kernel: str
    arguments: tuple["Call", ...]
    shape: Shape
    # Constants: `axis`, `lower`, `indices`, ...
    options: dict[str, Any] = field(default_factory=dict)
    # Optional inputs: `alpha`, `beta`, `c`.
    keywords: dict[str, "Call"] = field(default_factory=dict)
    # The input whose memory takes the result. Never an operand.
    overwrite: Slot | None = None
    # What the author called it.
    name: str | None = None
    # Where it was written, and in which turn of the enclosing loops (0 outside any).
    site: int = 0
    turn: int = 0

    @property
    def traits(self) -> Kernel:
        return KERNELS[self.kernel]

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def flops(self) -> int:
        first = self.arguments[0].shape if self.arguments else ()
        return round(float(self.options.get("flops", self.traits.flops(self.shape, first))))

    @property
    def inputs(self) -> tuple["Call", ...]:
        # An accumulator comes first, so that a long sum holds one term's temporaries at a time.
        return (*self.keywords.values(), *self.arguments) if self.keywords else self.arguments

    def slots(self) -> Iterator[tuple[Slot, "Call"]]:
        yield from enumerate(self.arguments)
        yield from self.keywords.items()

    @property
    def overwritten(self) -> "Call | None":
        return None if self.overwrite is None else dict(self.slots())[self.overwrite]

    @property
    def owner(self) -> "Call":
        """The call that made the memory which this one's result lives in."""
        call = self
        while call.traits.aliases:
            call = call.arguments[0]
        return call


@dataclass(frozen=True)
class Plan:
    parameters: tuple[Call, ...]
    calls: tuple[Call, ...]
    outputs: tuple[Call, ...]
    rewrites: tuple[str, ...] = ()
    # Runs instead when a factorisation or a guard of this plan raises.
    fallback: "Plan | None" = None

    @property
    def flops(self) -> int:
        return sum(call.flops for call in self.calls)

    @property
    def steps(self) -> list[Call]:
        """The calls that do work."""
        return [call for call in self.calls if not call.traits.inline]

    def uses(self) -> Counter[Call]:
        uses = Counter(self.outputs)
        for call in self.calls:
            uses.update(call.inputs)
        return uses

    def rebuilt(self, change: Callable[[Call, Call], Call]) -> "Plan":
        """The plan with `change(old call, that call on its new inputs)` in place of each call."""
        new: dict[Call, Call] = {}
        for call in self.calls:
            if call.kernel != "operand":
                arguments = tuple(new.get(argument, argument) for argument in call.arguments)
                keywords = {key: new.get(value, value) for key, value in call.keywords.items()}
                new[call] = change(call, replace(call, arguments=arguments, keywords=keywords))
        outputs = tuple(new.get(output, output) for output in self.outputs)
        # What the author wrote and never used is still part of the formula as written.
        uses = self.uses()
        unused = [made for call, made in new.items() if not uses[call]]
        return replace(self, calls=schedule([*unused, *outputs]), outputs=outputs)


def schedule(results: Iterable[Call]) -> tuple[Call, ...]:
    """The calls that the results need, each after its inputs."""
    order: dict[Call, None] = {}
    stack = [(call, False) for call in reversed(list(results))]
    while stack:
        call, ready = stack.pop()
        if ready:
            order[call] = None
        elif call not in order:
            stack.append((call, True))
            stack.extend((source, False) for source in reversed(call.inputs))
    return tuple(order)


def number(value: float) -> Call:
    return Call("number", (), (), {"value": value})


def transposed(call: Call) -> Call:
    if len(call.shape) < 2:
        return call
    if call.kernel == "transpose":
        return call.arguments[0]
    return Call("transpose", (call,), call.shape[::-1])


def reshaped(call: Call, shape: Shape) -> Call:
    """The same elements with axes of length 1 added or dropped."""
    if call.shape == shape:
        return call
    if call.kernel == "number":
        return Call("full", (), shape, call.options)
    if call.kernel in ("reshape", "transpose") and call.size in (*call.arguments[0].shape, 1):
        return reshaped(call.arguments[0], shape)
    return Call("reshape", (call,), shape)


def product_shape(left: Shape, right: Shape) -> Shape:
    return left[:-1] + right[1:]


def broadcast_shape(left: Shape, right: Shape) -> Shape:
    rank = max(len(left), len(right))
    pairs = zip((1,) * (rank - len(left)) + left, (1,) * (rank - len(right)) + right, strict=True)
    return tuple(other if one == 1 else one for one, other in pairs)
