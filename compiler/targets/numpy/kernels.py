"""BLAS and LAPACK for arrays in either memory order. The emitter copies the functions that a plan calls.

SciPy silently copies an argument that is not column-major, so each function passes the transpose of a
row-major one and flips the flags. All use SciPy's OpenBLAS: alternating with NumPy's makes their threads fight.
A symmetric matrix is read from, and written to, its lower triangle. Routines are named for float64.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import blas, lapack

from ..shared_kernels import column_major, failure

Array = Any
PANEL = 128
ABOVE_DIAGONAL = ~np.tri(PANEL, dtype=bool)


def gemm(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ b + beta * c"""
    if c is None:
        c, beta, overwrite = np.empty((a.shape[0], b.shape[1]), a.dtype), 0.0, True
    c, flip = column_major(c)
    if flip:
        a, b = b.T, a.T
    a, trans_a = column_major(a)
    b, trans_b = column_major(b)
    c = blas.dgemm(alpha, a, b, beta, c, trans_a, trans_b, overwrite)
    return c.T if flip else c


def gemv(a: Array, x: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ x + beta * c"""
    a, trans = column_major(a)
    return blas.dgemv(alpha, a, x, 0.0 if c is None else beta, c, 0, 1, 0, 1, trans, overwrite)


def gemv_by_columns(a: Array, b: Array) -> Array:
    """a @ b, one column at a time"""
    result = np.empty((a.shape[0], b.shape[1]), a.dtype, order="F")
    for j in range(b.shape[1]):
        result[:, j] = gemv(a, b[:, j])
    return result


def dot(x: Array, y: Array) -> Array:
    return x.dtype.type(blas.ddot(x, y))


def ger(x: Array, y: Array, alpha: float = 1.0, c: Array = None, overwrite: bool = False) -> Array:
    """alpha * outer(x, y) + c"""
    if c is None:
        return gemm(x[:, None], y[None, :], alpha)
    c, flip = column_major(c)
    if flip:
        return blas.dger(alpha, y, x, a=c, overwrite_a=overwrite).T
    return blas.dger(alpha, x, y, a=c, overwrite_a=overwrite)


def axpy(y: Array, x: Array, alpha: float, overwrite: bool = True) -> Array:
    """y + alpha * x, in y's memory"""
    if x.shape == y.shape and x.strides == y.strides and y.flags.forc:
        blas.daxpy(x.ravel("K"), y.ravel("K"), a=alpha)
    else:
        y += alpha * x
    return y


def symm(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ b + beta * c for a symmetric a"""
    if c is None:
        c, beta, overwrite = np.empty(b.shape, b.dtype, "F" if b.flags.f_contiguous else "C"), 0.0, True
    a, upper = column_major(a)
    b, flip = column_major(b)
    c = blas.dsymm(alpha, a, b, beta, c.T if flip else c, flip, not upper, overwrite)
    return c.T if flip else c


def symv(a: Array, x: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ x + beta * c for a symmetric a"""
    a, upper = column_major(a)
    return blas.dsymv(alpha, a, x, 0.0 if c is None else beta, c, 0, 1, 0, 1, not upper, overwrite)


def syrk(a: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * a @ a.T + beta * c"""
    if c is None:
        c, beta, overwrite = np.zeros((len(a), len(a)), a.dtype), 0.0, True
    a, trans = column_major(a)
    c, flip = column_major(c)
    c = blas.dsyrk(alpha, a, beta, c, trans, not flip, overwrite)
    return c.T if flip else c


def syr(x: Array, alpha: float = 1.0, c: Array = None, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * outer(x, x) + c"""
    if c is None:
        c, overwrite = np.zeros((len(x), len(x)), x.dtype), True
    c, flip = column_major(c)
    c = blas.dsyr(alpha, x, lower=not flip, a=c, overwrite_a=overwrite)
    return c.T if flip else c


def syr2k(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * (a @ b.T + b @ a.T) + beta * c"""
    if c is None:
        c, beta, overwrite = np.zeros((len(a), len(a)), a.dtype), 0.0, True
    a, trans = column_major(a)
    c, flip = column_major(c)
    c = blas.dsyr2k(alpha, a, b.T if trans else b, beta, c, trans, not flip, overwrite)
    return c.T if flip else c


def syr2(x: Array, y: Array, alpha: float = 1.0, c: Array = None, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * (outer(x, y) + outer(y, x)) + c"""
    if c is None:
        c, overwrite = np.zeros((len(x), len(x)), x.dtype), True
    c, flip = column_major(c)
    c = blas.dsyr2(alpha, x, y, lower=not flip, a=c, overwrite_a=overwrite)
    return c.T if flip else c


def gemmt(a: Array, b: Array, alpha: float = 1.0, c: Array = None, beta: float = 1.0, overwrite: bool = False) -> Array:
    """The lower triangle of alpha * a @ b + beta * c. SciPy has no such routine, so it goes block by block."""
    n = len(a)
    if n < 2 * PANEL:
        return gemm(a, b, alpha, c, beta, overwrite)
    if c is None:
        c, beta = np.zeros((n, n), a.dtype), 0.0
    elif not overwrite:
        c = c.copy(order="K")
    width = max(PANEL, n // 8)
    spans = [slice(start, start + width) for start in range(0, n, width)]
    columns = [b[:, span] if b.flags.f_contiguous else b[:, span].copy() for span in spans]
    for i, rows in enumerate(spans):
        band = a[rows] if a.flags.c_contiguous else a[rows].copy(order="F")
        for span, panel in zip(spans[: i + 1], columns):  # noqa: B905
            c[rows, span] = gemm(band, panel, alpha, c[rows, span], beta) if beta else gemm(band, panel, alpha)
    return c


def mirror(a: Array) -> Array:
    """Copy the lower triangle over the upper one, in panels that stay in the cache."""
    if len(a) <= PANEL:
        return np.where(ABOVE_DIAGONAL[: len(a), : len(a)], a.T, a)
    for start in range(0, len(a), PANEL):
        stop = start + PANEL
        block = a[start:stop, start:stop]
        np.copyto(block, block.T, where=ABOVE_DIAGONAL[: len(block), : len(block)])
        a[start:stop, stop:] = a[stop:, start:stop].T
    return a


def trmm(a: Array, b: Array, lower: bool, alpha: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * a @ b for a triangular a"""
    a, trans = column_major(a)
    b, flip = column_major(b)
    b = blas.dtrmm(alpha, a, b, flip, lower != trans, trans != flip, 0, overwrite)
    return b.T if flip else b


def trmv(a: Array, x: Array, lower: bool, overwrite: bool = False) -> Array:
    """a @ x for a triangular a"""
    a, trans = column_major(a)
    return blas.dtrmv(a, x, 0, 1, lower != trans, trans, 0, overwrite)


def trsm(a: Array, b: Array, lower: bool, alpha: float = 1.0, overwrite: bool = False) -> Array:
    """alpha * inv(a) @ b for a triangular a"""
    a, trans = column_major(a)
    b, flip = column_major(b)
    b = blas.dtrsm(alpha, a, b, flip, lower != trans, trans != flip, 0, overwrite)
    return b.T if flip else b


def trsv(a: Array, x: Array, lower: bool, overwrite: bool = False) -> Array:
    """inv(a) @ x for a triangular a"""
    a, trans = column_major(a)
    return blas.dtrsv(a, x, 1, 0, lower != trans, trans, 0, overwrite)


def tridiagonal_product(t: Array, b: Array) -> Array:
    """t @ b for a tridiagonal t, as one batch of small dense products down the band."""
    if len(t) * b.size < 400_000:
        return gemm(t, b)  # Setting up the batch would take longer.
    result = np.empty_like(b)
    # Single rows are quickest where they are contiguous.
    height = 16 if result.flags.f_contiguous else 1
    count, width = (len(t) - 2) // height, b.shape[1]
    np.matmul(
        as_strided(t[1:], (count, height, height + 2), (height * sum(t.strides), *t.strides)),
        as_strided(b, (count, height + 2, width), (height * b.strides[0], *b.strides)),
        out=as_strided(result[1:], (count, height, width), (height * result.strides[0], *result.strides)),
    )
    stop = 1 + count * height
    result[0] = t[0, :2] @ b[:2]
    result[stop:] = t[stop:, stop - 1 :] @ b[stop - 1 :]
    return result


def potrf(a: Array, clean: bool = True, overwrite: bool = False) -> Array:
    """The lower Cholesky factor. Unless `clean`, its upper triangle keeps what was there."""
    a, flip = column_major(a)
    a, info = lapack.dpotrf(a, not flip, clean, overwrite)
    if info:
        raise failure(f"not positive definite: Cholesky fails at row {info}", a)
    return a.T if flip else a


def potri(factor: Array, overwrite: bool = False) -> Array:
    """The lower triangle of inv(factor @ factor.T)"""
    factor, flip = column_major(factor)
    inverse = lapack.dpotri(factor, not flip, overwrite)[0]
    return inverse.T if flip else inverse


def trtri(a: Array, lower: bool, overwrite: bool = False) -> Array:
    """inv(a) for a triangular a"""
    a, flip = column_major(a)
    a, info = lapack.dtrtri(a, lower != flip, 0, overwrite)
    if info:
        raise failure(f"singular: its diagonal is zero in row {info}", a)
    return a.T if flip else a


def getrf(a: Array, overwrite: bool = False) -> tuple[Array, Array, bool]:
    """The LU factors and pivots of the matrix or of its transpose, and whether it is the transpose."""
    a, flip = column_major(a)
    a, pivots, info = lapack.dgetrf(a, overwrite)
    if info:
        raise failure(f"singular: LU finds no pivot in column {info}", a)
    return a, pivots, flip


def getrs(factors: Array, b: Array, transposed: bool, overwrite: bool = False) -> Array:
    """inv(a) @ b, or inv(a.T) @ b, from the LU factors of a"""
    lu, pivots, flip = factors
    return lapack.dgetrs(lu, pivots, b, transposed != flip, overwrite)[0]


def getri(factors: Array, overwrite: bool = False) -> Array:
    """inv(a) from the LU factors of a"""
    lu, pivots, flip = factors
    inverse = lapack.dgetri(lu, pivots, 64 * len(lu), overwrite)[0]
    return inverse.T if flip else inverse


def gttrf(below: Array, main: Array, above: Array) -> Array:
    """The LU factors of the tridiagonal matrix with these diagonals"""
    *factors, info = lapack.dgttrf(below, main, above)
    if info:
        raise failure(f"singular: LU finds no pivot in column {info}", main)
    return factors


def gttrs(factors: Array, b: Array, transposed: bool, overwrite: bool = False) -> Array:
    """inv(t) @ b, or inv(t.T) @ b, from the LU factors of a tridiagonal t"""
    return lapack.dgttrs(*factors, b, "T" if transposed else "N", overwrite)[0]
