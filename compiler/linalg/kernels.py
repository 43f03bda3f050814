"""Every operation that a plan may call, with its FLOPs and what it does to memory.

FLOPs are counted as LAPACK and Linnea count them. Targets spell these kernels; nothing here runs one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

Shape = tuple[int, ...]
# From the shapes of the result and of the first argument.
Count = Callable[[Shape, Shape], float]
# A position among a call's arguments, or the name of a keyword.
Slot = int | str


def per_element(factor: float) -> Count:
    return lambda result, first: factor * prod(result)


def per_input_element(factor: float) -> Count:
    return lambda result, first: factor * prod(first)


def per_inner_step(factor: float) -> Count:
    """m·n·k for a product or a solve, and n³ for a factorisation."""
    return lambda result, first: factor * prod(result) * first[-1]


def per_row(factor: float) -> Count:
    return lambda result, first: factor * first[0]


def cubic(factor: float) -> Count:
    return lambda result, first: factor * first[0] ** 3


def addition(result: Shape, first: Shape) -> float:
    """Matrices are counted as an axpy, and vectors as what they take."""
    return prod(result) * (2 if len(result) == 2 and min(result) > 1 else 1)


FREE = per_element(0)


@dataclass(frozen=True)
class Kernel:
    flops: Count = FREE
    # Its result is its first argument's memory, seen another way.
    aliases: bool = False
    # Cheap enough to spell out again at every use.
    inline: bool = False
    # The inputs whose memory it can put its result in.
    overwrites: tuple[Slot, ...] = ()
    # It multiplies by `alpha` for free.
    scales: bool = False
    # It adds `c` for free, and may take a `beta` to multiply that by.
    accumulates: bool = False
    scales_c: bool = False
    # Its result is symmetric, and it fills only the lower triangle.
    writes_triangle: bool = False
    # The inputs of which it reads only one triangle.
    reads_triangle: tuple[Slot, ...] = ()
    # It raises on a singular or indefinite matrix, in frameworks that can raise.
    factorises: bool = False


VIEW = Kernel(aliases=True, inline=True)


def _update(flops: Count, *reads_triangle: Slot, writes_triangle: bool = False, scales_c: bool = True) -> Kernel:
    """alpha·(a product) + beta·c"""
    return Kernel(
        flops,
        overwrites=("c",),
        scales=True,
        accumulates=True,
        scales_c=scales_c,
        writes_triangle=writes_triangle,
        reads_triangle=reads_triangle,
    )


def _triangular(scales: bool, factorises: bool = False) -> Kernel:
    return Kernel(per_inner_step(1), overwrites=(1,), scales=scales, reads_triangle=(0,), factorises=factorises)


KERNELS: dict[str, Kernel] = {
    # Values and views
    "operand": Kernel(inline=True),
    "number": Kernel(inline=True),
    "transpose": VIEW,
    "index": VIEW,
    "reshape": VIEW,
    "diagonal": Kernel(aliases=True, inline=True, reads_triangle=(0,)),
    "full": Kernel(),
    "eye": Kernel(),
    "diag": Kernel(),
    "block": Kernel(),
    "copy": Kernel(),
    # Elementwise
    "add": Kernel(addition, overwrites=(0, 1)),
    "subtract": Kernel(addition, overwrites=(0, 1)),
    "multiply": Kernel(per_element(1), overwrites=(0, 1)),
    "divide": Kernel(per_element(1), overwrites=(0, 1)),
    "power": Kernel(per_element(1), overwrites=(0,)),
    "negative": Kernel(per_element(1), overwrites=(0,)),
    "exp": Kernel(per_element(1), overwrites=(0,)),
    "log": Kernel(per_element(1), overwrites=(0,)),
    "sqrt": Kernel(per_element(1), overwrites=(0,)),
    "abs": Kernel(per_element(1), overwrites=(0,)),
    "axpy": Kernel(per_element(2), overwrites=(0,)),
    "add_diagonal": Kernel(per_row(1), overwrites=(0,)),
    # Reductions
    "sum": Kernel(per_input_element(1)),
    "mean": Kernel(per_input_element(1)),
    "norm": Kernel(per_input_element(2)),
    "trace": Kernel(lambda result, first: min(first), reads_triangle=(0,)),
    "row_dots": Kernel(per_input_element(2)),
    # The language's products and functions, as every framework has them
    "matmul": Kernel(per_inner_step(2)),
    "outer": Kernel(per_element(2)),
    "inv": Kernel(cubic(2), factorises=True),
    "solve": Kernel(lambda result, first: first[0] ** 2 * 2 * (first[0] / 3 + prod(result[1:])), factorises=True),
    "cholesky": Kernel(cubic(1 / 3), factorises=True),
    "logdet": Kernel(cubic(2 / 3)),
    # Other spellings of products; a chain's call brings its own count
    "matmul_function": Kernel(per_inner_step(2)),
    "multi_dot": Kernel(),
    "einsum": Kernel(),
    "tridiagonal_matmul": Kernel(per_element(6)),
    "matmul_by_columns": Kernel(per_inner_step(2)),
    "gemv_by_columns": Kernel(per_inner_step(2)),
    # BLAS
    "gemm": _update(per_inner_step(2)),
    "gemv": _update(per_inner_step(2)),
    "ger": _update(per_element(2), scales_c=False),
    "dot": Kernel(per_inner_step(2)),
    "symm": _update(per_inner_step(2), 0),
    "symv": _update(per_inner_step(2), 0),
    "syrk": _update(per_inner_step(1), "c", writes_triangle=True),
    "syr": _update(per_element(1), "c", writes_triangle=True, scales_c=False),
    "syr2k": _update(per_inner_step(2), "c", writes_triangle=True),
    "syr2": _update(per_element(2), "c", writes_triangle=True, scales_c=False),
    "gemmt": _update(per_inner_step(1), "c", writes_triangle=True),
    "mirror": Kernel(overwrites=(0,)),
    "trmm": _triangular(scales=True),
    "trmv": _triangular(scales=False),
    "trsm": _triangular(scales=True, factorises=True),
    "trsv": _triangular(scales=False, factorises=True),
    "half_symm": Kernel(per_inner_step(1), reads_triangle=(0,)),
    "tridiagonal_product": Kernel(per_element(6)),
    "band_product": Kernel(per_element(6)),
    # LAPACK
    "potrf": Kernel(cubic(1 / 3), overwrites=(0,), reads_triangle=(0,), factorises=True),
    "potri": Kernel(cubic(2 / 3), overwrites=(0,), writes_triangle=True, reads_triangle=(0,)),
    "trtri": Kernel(cubic(1 / 3), overwrites=(0,), factorises=True),
    "getrf": Kernel(cubic(2 / 3), overwrites=(0,), factorises=True),
    "getrs": Kernel(per_inner_step(2), overwrites=(1,)),
    "getri": Kernel(cubic(4 / 3), overwrites=(0,)),
    "lu_diagonal": Kernel(),
    "gttrf": Kernel(per_row(4), factorises=True),
    "gttrs": Kernel(per_element(7), overwrites=(1,)),
    # Tests that raise, or else hand their argument on
    "nonsingular": Kernel(aliases=True, factorises=True),
    "require": Kernel(aliases=True),
    # What those tests measure: extreme magnitudes, and a fixed vector with no pattern to it
    "largest": Kernel(per_input_element(1)),
    "smallest": Kernel(per_input_element(1)),
    "probe": Kernel(per_element(2)),
}

# Up to here a product is too small for OpenBLAS to start threads, and the cost of calling it shows.
SMALL_FLOPS = {"gemm": 500_000, "syrk": 400_000, "gemv": 18_000, "dot": 18_000}

# What a BLAS kernel is called when its last argument is a vector.
VECTOR_FORMS = {"symm": "symv", "syrk": "syr", "syr2k": "syr2", "trmm": "trmv", "trsm": "trsv"}


@dataclass(frozen=True)
class Toolkit:
    """What the planner may assume of a target, beyond the kernels that every framework has."""

    # The structured products of BLAS.
    blas: bool = False
    # Its arrays can be overwritten.
    in_place: bool = False
    # It can look at a value in mid-plan and raise, which traced code cannot.
    raises: bool = False
    # Rewrites that need a run-time test and a plan to fall back on are allowed.
    guards: bool = True
    # An LU factorisation that can be kept for several solves.
    lu: bool = True
    # LAPACK's potri, trtri and getri.
    lapack_inverses: bool = False
    # LAPACK's gttrf and gttrs.
    tridiagonal_solver: bool = False
    # Its own product finds that A·Aᵀ is symmetric, and fills both triangles in native code.
    mirrors_products: bool = False
