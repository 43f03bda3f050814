"""cuBLAS and cuSOLVER for arrays in either memory order. The emitter copies the functions that a plan calls.

cuBLAS is column-major, so each function passes the transpose of a row-major matrix and flips the flags.
A flag is 0 or 1: left or right side, lower or upper triangle, plain or transposed, stored or unit diagonal.
A symmetric matrix is read from, and written to, its lower triangle.
"""

import threading
import warnings
from functools import cache
from typing import Any

import cupy as cp
import cupyx
import numpy as np
from cupy import cublas
from cupyx.scipy.linalg import lu_factor, lu_solve
from nvmath.bindings import cublas as nvmath_cublas  # type: ignore[import-not-found, unused-ignore]

Array = Any

# A raw array is indexed in row-major order, however it lies in memory.
AXPY = cp.ElementwiseKernel("T alpha, T x", "T y", "y += alpha * x", "specc_axpy")
MIRROR = cp.ElementwiseKernel(
    "int64 rows",
    "raw T a",
    "ptrdiff_t r = i / rows, c = i % rows; if (c > r) a[i] = a[c * rows + r]",
    "specc_mirror",
)
TRIDIAGONAL_PRODUCT = cp.ElementwiseKernel(
    "raw T t, raw T b, int64 rows, int64 columns",
    "T y",
    "ptrdiff_t r = i / columns, d = r * (rows + 1); T total = t[d] * b[i]; "
    "if (r > 0) total += t[d - 1] * b[i - columns]; "
    "if (r + 1 < rows) total += t[d + 1] * b[i + columns]; "
    "y = total",
    "specc_tridiagonal_product",
)


@cache
def blas_handle(device: int, thread: int) -> Any:
    """Not CuPy's own handle: nvmath-python may have found another copy of cuBLAS."""
    return cp.cuda.device.Handle(nvmath_cublas.create(), nvmath_cublas.destroy)


def blas(routine: str, *arguments: Any) -> None:
    """A cuBLAS routine through nvmath-python, on CuPy's stream.

    A column-major array stands for its address and its leading dimension or step, and [x] for the scalar x.
    """
    dtypes = {each.dtype.char for each in arguments if isinstance(each, cp.ndarray)}
    if dtypes not in ({"f"}, {"d"}):
        raise TypeError(f"{routine} needs arrays that are all float32 or all float64")
    dtype = dtypes.pop()
    scalars = {place: each[0] for place, each in enumerate(arguments) if isinstance(each, list)}
    # Fetching a scalar from the device would wait for it, so then the others go there too.
    on_device = any(isinstance(each, cp.ndarray) for each in scalars.values())
    scalars = {place: (cp if on_device else np).asarray(each, dtype) for place, each in scalars.items()}
    values = []
    for place, each in enumerate(arguments):
        if place in scalars:
            values.append(scalars[place].data.ptr if on_device else scalars[place].ctypes.data)
        elif isinstance(each, cp.ndarray):
            values += [each.data.ptr, len(each) if each.ndim == 2 else 1]
        else:
            values.append(int(each))
    handle = blas_handle(cp.cuda.runtime.getDevice(), threading.get_ident()).handle
    nvmath_cublas.set_stream(handle, cp.cuda.get_current_stream().ptr)
    nvmath_cublas.set_pointer_mode(handle, int(on_device))
    getattr(nvmath_cublas, ("s" if dtype == "f" else "d") + routine)(handle, *values)


def column_major(a: Array) -> tuple[Array, bool]:
    """The matrix or its transpose, and whether it is the transpose. Only a strided slice is copied."""
    if a.flags.c_contiguous and not a.flags.f_contiguous:
        return a.T, True
    return cp.asfortranarray(a), False


def writable(a: Array, overwrite: bool) -> Array:
    """Contiguous memory with these values, that a routine may put its result in."""
    return a if overwrite and (a.flags.c_contiguous or a.flags.f_contiguous) else a.copy(order="K")


def gemm(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ b + beta * c, by cuBLAS gemm"""
    if c is None:
        c, beta, overwrite = cp.empty((a.shape[0], b.shape[1]), a.dtype), 0.0, True
    return cublas.gemm("N", "N", a, b, writable(c, overwrite), alpha, beta)


def gemv(a: Array, x: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ x + beta * c, by cuBLAS gemv"""
    if c is None:
        c, beta, overwrite = cp.empty(len(a), a.dtype), 0.0, True
    c = writable(c, overwrite)
    # CuPy's wrappers ignore a vector's stride.
    cublas.gemv("N", alpha, a, cp.ascontiguousarray(x), beta, c)
    return c


def gemv_by_columns(a: Array, b: Array) -> Array:
    """a @ b, by one cuBLAS gemv a column. A row-major b is copied once, to make its columns contiguous."""
    b = cp.asfortranarray(b)
    result = cp.empty((a.shape[0], b.shape[1]), a.dtype, order="F")
    for j in range(b.shape[1]):
        cublas.gemv("N", 1.0, a, b[:, j], 0.0, result[:, j])
    return result


def dot(x: Array, y: Array) -> Array:
    """x @ y, by cuBLAS dot"""
    return cublas.dot(cp.ascontiguousarray(x), cp.ascontiguousarray(y))


def ger(x: Array, y: Array, alpha: float = 1.0, c: Array = None, overwrite: bool = False) -> Array:
    """alpha * outer(x, y) + c, by cuBLAS ger, or by gemm where there is no c to read"""
    if c is None:
        return gemm(x[:, None], y[None, :], alpha)
    c = writable(c, overwrite)
    cublas.ger(alpha, cp.ascontiguousarray(x), cp.ascontiguousarray(y), c)
    return c


def axpy(y: Array, x: Array, alpha: float, overwrite: bool = True) -> Array:
    """y + alpha * x, in y's memory, by one elementwise kernel"""
    AXPY(alpha, x, y)
    return y


def symm(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ b + beta * c for a symmetric a, by cuBLAS symm. b is copied if its order is not c's."""
    if c is None:
        c, beta, overwrite = cp.empty(b.shape, b.dtype, "C" if b.flags.c_contiguous else "F"), 0.0, True
    a, upper = column_major(a)
    c, flip = column_major(writable(c, overwrite))
    blas("symm", flip, upper, *c.shape, [alpha], a, cp.asfortranarray(b.T if flip else b), [beta], c)
    return c.T if flip else c


def symv(a: Array, x: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ x + beta * c for a symmetric a, by cuBLAS symv"""
    if c is None:
        c, beta, overwrite = cp.empty(len(a), a.dtype), 0.0, True
    a, upper = column_major(a)
    c = writable(c, overwrite)
    blas("symv", upper, len(a), [alpha], a, cp.ascontiguousarray(x), [beta], c)
    return c


def update_triangle(routine: str, a: Array, b: Array, alpha: float, c: Array, beta: float, overwrite: bool) -> Array:
    """syrk, syr2k or syrkx. One flag transposes both factors, so b is copied if its order is not a's."""
    n, k = a.shape
    if c is None:
        c, beta, overwrite = cp.zeros((n, n), a.dtype), 0.0, True
    a, trans = column_major(a)
    c, flip = column_major(writable(c, overwrite))
    factors = [a] if b is None else [a, cp.asfortranarray(b.T if trans else b)]
    blas(routine, flip, trans, n, k, [alpha], *factors, [beta], c)
    return c.T if flip else c


def syrk(a: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * a @ a.T + beta * c, by cuBLAS syrk"""
    return update_triangle("syrk", a, None, alpha, c, beta, overwrite)


def syr(x: Array, alpha: float = 1.0, c: Array = None, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * outer(x, x) + c"""
    return syrk(x[:, None], alpha, c, 1.0, overwrite)


def syr2k(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * (a @ b.T + b @ a.T) + beta * c, by cuBLAS syr2k"""
    return update_triangle("syr2k", a, b, alpha, c, beta, overwrite)


def syr2(x: Array, y: Array, alpha: float = 1.0, c: Array = None, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * (outer(x, y) + outer(y, x)) + c"""
    return syr2k(x[:, None], y[:, None], alpha, c, 1.0, overwrite)


def gemmt(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * a @ b + beta * c for a symmetric a @ b, by cuBLAS syrkx"""
    return update_triangle("syrkx", a, b.T, alpha, c, beta, overwrite)


def mirror(a: Array) -> Array:
    """Copy the lower triangle over the upper one, by one elementwise kernel."""
    MIRROR(len(a), a, size=a.size)
    return a


def trmm(a: Array, b: Array, lower: bool, alpha: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ b for a triangular a, by cuBLAS trmm, which takes a separate array for its result"""
    a, trans = column_major(a)
    b, flip = column_major(b)
    c = b if overwrite else cp.empty(b.shape, b.dtype, "F")
    blas("trmm", flip, lower == trans, trans != flip, 0, *b.shape, [alpha], a, b, c)
    return c.T if flip else c


def trmv(a: Array, x: Array, lower: bool, overwrite: bool = False) -> Array:
    """a @ x for a triangular a, by cuBLAS trmv"""
    a, trans = column_major(a)
    x = writable(x, overwrite)
    blas("trmv", lower == trans, trans, 0, len(a), a, x)
    return x


def trsm(a: Array, b: Array, lower: bool, alpha: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * inv(a) @ b for a triangular a, by cuBLAS trsm"""
    a, trans = column_major(a)
    b, flip = column_major(writable(b, overwrite))
    blas("trsm", flip, lower == trans, trans != flip, 0, *b.shape, [alpha], a, b)
    return b.T if flip else b


def trsv(a: Array, x: Array, lower: bool, overwrite: bool = False) -> Array:
    """inv(a) @ x for a triangular a, by cuBLAS trsv"""
    a, trans = column_major(a)
    x = writable(x, overwrite)
    blas("trsv", lower == trans, trans, 0, len(a), a, x)
    return x


def tridiagonal_product(t: Array, b: Array) -> Array:
    """t @ b for a tridiagonal t, by one elementwise kernel that reads only the band"""
    return TRIDIAGONAL_PRODUCT(t, b, len(t), b.size // len(t), cp.empty(b.shape, b.dtype))


def checked(function: Any, *arrays: Array) -> Array:
    """Unless told to raise, CuPy returns what a failed factorisation left behind."""
    with cupyx.errstate(linalg="raise"):
        return function(*arrays)


def potrf(a: Array) -> Array:
    """The lower Cholesky factor, by cuSOLVER potrf on a copy"""
    return checked(cp.linalg.cholesky, a)


def getrf(a: Array, overwrite: bool = False) -> tuple[Array, Array, bool]:
    """The LU factors and pivots of the matrix or of its transpose, and which, by cuSOLVER getrf"""
    a, flip = column_major(a)
    try:
        # A zero pivot is only a warning here, whatever the error state.
        with warnings.catch_warnings():
            warnings.filterwarnings("error", ".*Singular matrix", RuntimeWarning)
            lu, pivots = lu_factor(a, overwrite_a=overwrite, check_finite=False)
    except RuntimeWarning as warning:
        raise np.linalg.LinAlgError(f"a matrix that the formula factorises is singular: {warning}") from None
    return lu, pivots, flip


def getrs(factors: Array, b: Array, transposed: bool, overwrite: bool = False) -> Array:
    """inv(a) @ b, or inv(a.T) @ b, from the LU factors of a, by cuSOLVER getrs on a column-major b"""
    lu, pivots, flip = factors
    return lu_solve((lu, pivots), b, trans=int(transposed != flip), overwrite_b=overwrite, check_finite=False)
