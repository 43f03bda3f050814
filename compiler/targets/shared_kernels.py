"""Kernel functions that serve any framework with NumPy's arrays. In emitted source, `xp` is its module.

A target's own kernels.py overrides them.
"""

from typing import Any

import numpy as np
import numpy as xp

Array = Any


def column_major(a: Array) -> tuple[Array, bool]:
    """The matrix or its transpose, whichever BLAS can read as it lies, and whether it is the transpose."""
    return (a, False) if a.flags.f_contiguous else (a.T, True)


def add_diagonal(a: Array, entries: Array, overwrite: bool = False) -> Array:
    """a + diag(entries), or a + entries * eye(n) for a scalar"""
    a = a if overwrite else a.copy(order="K")
    a.flat[:: len(a) + 1] += entries
    return a


def half_symm(a: Array, b: Array) -> Array:
    """t @ b for the lower triangular t with t + t.T == a"""
    result = trmm(a, b, lower=True)  # type: ignore[name-defined]  # noqa: F821 (each target has its own)
    result -= a.diagonal()[:, None] / 2 * b
    return result


def band_product(below: Array, main: Array, above: Array, x: Array) -> Array:
    """t @ x for the tridiagonal t with these diagonals"""
    result = main * x
    result[1:] += below * x[:-1]
    result[:-1] += above * x[1:]
    return result


def failure(cause: str, a: Array) -> Exception:
    return np.linalg.LinAlgError(f"a {len(a)} x {len(a)} matrix that the formula factorises or inverts is {cause}")


def nonsingular(a: Array, triangular: bool) -> Array:
    """The triangular matrix, or the entries of a diagonal one, unless a pivot is zero."""
    pivots = a.diagonal() if triangular else a
    if xp.count_nonzero(pivots) < xp.size(pivots):
        raise failure("singular: it has a zero on its diagonal", xp.ravel(pivots))
    return a


def require(result: Array, value: Array, limit: Array) -> Array:
    """`result`, unless the fast plan would lose accuracy on these values."""
    if not value <= limit:
        raise np.linalg.LinAlgError("the values are too ill-conditioned for the fast plan")
    return result
