"""How kernels are written in Python. NumPy's way is the shared one, and each target overrides what differs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from ..linalg.plan import Call


class Binding(IntEnum):
    """Python's precedence."""

    sum = 1
    product = 2
    unary = 3
    power = 4
    atom = 5


@dataclass(frozen=True)
class Code:
    """An expression. In a template, `{0:atom}` puts it in parentheses unless it binds as tightly as an atom."""

    text: str
    binding: Binding = Binding.atom

    def __format__(self, context: str) -> str:
        return self.text if not context or self.binding >= Binding[context] else f"({self.text})"


# Its fields are the arguments by position, the call's options, and `xp`, `dtype`, `like` and `shape`.
Template = str | Code
Spelling = Template | Callable[[Call], Template]


def _range_text(indices: range, length: int) -> str:
    """As a slice, without the bounds that go without saying."""
    if not indices:
        return ":0"
    whole = range(length)[:: indices.step]
    start = "" if indices[0] == whole[0] else indices[0]
    stop = indices[-1] + (1 if indices.step > 0 else -1)
    end = "" if not 0 <= indices[-1] + indices.step < length else stop
    return f"{start}:{end}" + (f":{indices.step}" if indices.step != 1 else "")


def subscript(indices: Sequence[int | range], shape: Sequence[int]) -> str:
    pairs = zip(indices, shape, strict=True)
    return ", ".join(_range_text(each, length) if isinstance(each, range) else str(each) for each, length in pairs)


def _index(call: Call) -> Template:
    return f"{{0:atom}}[{subscript(call.options['indices'], call.arguments[0].shape)}]"


def reshape_by_index(call: Call) -> str | None:
    """Adding or dropping an axis of length 1 reads best as an index."""
    before, after = call.arguments[0].shape, call.shape
    if not after:
        return f"{{0:atom}}[{', '.join('0' * len(before))}]"
    for place, (add, drop) in enumerate((("None, :", "0"), (":, None", ":, 0"))):
        if len(before) == 1 and len(after) == 2 and after[place] == 1:
            return f"{{0:atom}}[{add}]"
        if len(before) == 2 and len(after) == 1 and before[place] == 1:
            return f"{{0:atom}}[{drop}]"
    return None


def placeholders(call: Call) -> list[str]:
    return [f"{{{place}}}" for place in range(len(call.arguments))]


def block_rows(call: Call) -> list[list[str]]:
    parts = iter(placeholders(call))
    return [list(islice(parts, length)) for length in call.options["row_lengths"]]


def block_by_concatenation(concatenate: str) -> Callable[[Call], Template]:
    def join(parts: Sequence[str], axis: int) -> str:
        return parts[0] if len(parts) == 1 and axis else f"{concatenate}([{', '.join(parts)}], {axis})"

    return lambda call: join([join(row, 1) for row in block_rows(call)], 0)


def with_arguments(template: str) -> Callable[[Call], Template]:
    """`*` stands for all the arguments."""
    return lambda call: template.replace("*", ", ".join(placeholders(call)))


def on_columns(template: str) -> Callable[[Call], Template]:
    """For a routine that takes only matrices on its right-hand side."""
    return lambda call: template if len(call.shape) == 2 else template.replace("{1}", "{1:atom}[:, None]") + "[:, 0]"


def reduction(function: str, axis: str = "axis") -> Callable[[Call], Template]:
    return lambda call: f"{function}({{0}}{'' if call.options['axis'] is None else f', {axis}={{axis}}'})"


def eye(extra: str = "") -> Callable[[Call], Template]:
    return lambda call: f"{{xp}}.eye({', '.join(map(str, dict.fromkeys(call.shape)))}, dtype={{dtype}}{extra})"


def by_columns(product: str) -> Callable[[Call], Template]:
    """`product` multiplies the matrix `a` by the vector `b[:, j]`."""
    return lambda call: f"(lambda a, b: {{xp}}.stack([{product} for j in range({call.shape[1]})], 1))({{0}}, {{1}})"


def all_finite(test: str, outputs: int) -> str:
    """`test` asks it of one array. The variable `outcome` holds a plan's outputs."""
    names = ["outcome"] if outputs == 1 else [f"outcome[{place}]" for place in range(outputs)]
    return " & ".join(map(test.format, names))


def fallback_unless_finite(fast: str, stable: str, finite: str, error: str) -> list[str]:
    lines = ["try:", f"    outcome = {fast}", f"    if {finite}:", "        return outcome"]
    return [*lines, f"except {error}:", "    pass", f"return {stable}"]


MATMUL = Code("{0:product} @ {1:unary}", Binding.product)
SHARED: Mapping[str, Spelling] = {
    "transpose": "{0:atom}.T",
    "index": _index,
    "reshape": lambda call: reshape_by_index(call) or "{xp}.reshape({0}, {shape})",
    "diagonal": "{xp}.diagonal({0})",
    "full": "{xp}.full({shape}, {value!r}, dtype={dtype})",
    "eye": eye(),
    "diag": "{xp}.diag({0})",
    "block": lambda call: f"{{xp}}.block([{', '.join('[' + ', '.join(row) + ']' for row in block_rows(call))}])",
    "copy": "{0:atom}.copy()",
    "add": Code("{0:sum} + {1:product}", Binding.sum),
    "subtract": Code("{0:sum} - {1:product}", Binding.sum),
    "multiply": Code("{0:product} * {1:unary}", Binding.product),
    "divide": Code("{0:product} / {1:unary}", Binding.product),
    "power": Code("{0:atom} ** {1:unary}", Binding.power),
    "negative": Code("-{0:power}", Binding.unary),
    "exp": "{xp}.exp({0})",
    "log": "{xp}.log({0})",
    "sqrt": "{xp}.sqrt({0})",
    "abs": "{xp}.abs({0})",
    "axpy": Code("{0:sum} + {2:product} * {1:unary}", Binding.sum),
    "sum": reduction("{xp}.sum"),
    "mean": reduction("{xp}.mean"),
    "norm": reduction("{xp}.linalg.norm"),
    "trace": "{xp}.trace({0})",
    "row_dots": '{xp}.einsum("ij,ij->i", {0}, {1})',
    "matmul": MATMUL,
    "outer": "{xp}.outer({0}, {1})",
    "inv": "{xp}.linalg.inv({0})",
    "solve": "{xp}.linalg.solve({0}, {1})",
    "cholesky": "{xp}.linalg.cholesky({0})",
    "logdet": "{xp}.linalg.slogdet({0})[1]",
    "matmul_function": "{xp}.matmul({0}, {1})",
    "multi_dot": with_arguments("{xp}.linalg.multi_dot([*])"),
    "einsum": with_arguments('{xp}.einsum("{subscripts}", *)'),
    "matmul_by_columns": by_columns("a @ b[:, j]"),
    "largest": "{xp}.abs({0}).max()",
    "smallest": "{xp}.abs({0}).min()",
    "probe": "{xp}.cos({xp}.arange({shape[0]}, dtype={dtype}{device}) ** 2)",
    "lu_diagonal": "{xp}.diagonal({0}[0])",
}
