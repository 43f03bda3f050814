"""NumPy, with BLAS and LAPACK through SciPy."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from ...linalg.kernels import SMALL_FLOPS, Toolkit
from ...linalg.plan import Call
from ..base import Target
from ..spelling import MATMUL, Code, Spelling, Template, placeholders, with_arguments

_UFUNCS = ("add", "subtract", "multiply", "divide", "power", "negative", "exp", "log", "sqrt", "abs")


class InPlaceTarget(Target):
    """A framework with NumPy's ufuncs, which can put their result in an argument."""

    def spelling(self, call: Call) -> Template | None:
        if call.overwrite is not None and call.kernel in _UFUNCS:
            if call.kernel == "power" and call.arguments[1].options.get("value") == 2:
                return "{xp}.square({0}, out={0})"
            return f"{{xp}}.{call.kernel}({', '.join(placeholders(call))}, out={{{call.overwrite}}})"
        if call.kernel == "axpy" and call.overwrite is not None:
            return None
        return super().spelling(call)


class NumpyTarget(InPlaceTarget):
    name = "numpy"
    module = "np"
    devices = ("cpu",)
    toolkit = Toolkit(
        blas=True, in_place=True, raises=True, lapack_inverses=True, tridiagonal_solver=True, mirrors_products=True
    )
    reports_singularity = True
    spellings: ClassVar[Mapping[str, Spelling]] = {
        # Without `optimize`, einsum is a plain loop that never reaches BLAS.
        "einsum": with_arguments('np.einsum("{subscripts}", *, optimize=True)'),
        # For a column times a row, `@` is a plain loop where dot reaches BLAS.
        "matmul": lambda call: "np.dot({0}, {1})" if call.options.get("rank_one") else MATMUL,
        "diagonal": "{0:atom}.diagonal()",
        "copy": '{0:atom}.copy(order="K")',
    }

    def spelling(self, call: Call) -> Template | None:
        # `dot` reaches the same routine for a third of the cost of a call through SciPy.
        if call.kernel == "syrk" and call.options.get("whole"):
            return "{0:atom}.dot({0:atom}.T)"
        if call.kernel in ("gemm", "gemv", "dot") and not call.keywords and call.flops <= SMALL_FLOPS[call.kernel]:
            left, right = call.arguments
            # It would turn a general product of a matrix with its transpose into syrk.
            if call.kernel != "gemm" or left.owner is not right.owner:
                return "{0:atom}.dot({1})"
        return super().spelling(call)

    def returned(self, code: Code, call: Call, dtype: str) -> str:
        # Before NumPy 2, a float32 scalar times a literal is a float64.
        widens = not call.shape and dtype == "float32" and call.kernel in (*_UFUNCS, "axpy")
        return f"np.float32({code})" if widens else code.text

    def for_dtype(self, source: str, dtype: str) -> str:
        return source if dtype == "float64" else re.sub(r"\b(blas|lapack)\.d", r"\1.s", source)

    def array_type(self) -> type:
        return self.load().ndarray  # type: ignore[no-any-return]

    def to_device(self, array: Any, device: str) -> Any:
        return array
