"""Large matrices that are not formed until they must be. A few probe columns pass through them cheaply."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Multiply = Callable[[Array, Array], Array]
Rounded = Callable[[Array], Array]

# A product with no more rows or columns than this costs about as much to form as to probe.
THIN = 64
# A tree with more leaves is formed, which bounds recursion and the blow-up of `X = X @ X` in a loop.
MOST_LEAVES = 48


class Deferred(ABC):
    ndim = 2
    shape: tuple[int, ...]
    leaves: int

    @cached_property
    def formed(self) -> Array:
        return self._form()

    @property
    @abstractmethod
    def T(self) -> "Deferred": ...

    @abstractmethod
    def _form(self) -> Array: ...

    @abstractmethod
    def times(self, columns: Array) -> Array: ...


Matrix = Array | Deferred


def form(value: Matrix) -> Array:
    return value.formed if isinstance(value, Deferred) else value


def push(matrix: Matrix, columns: Array, multiply: Multiply = np.matmul) -> Array:
    return matrix.times(columns) if isinstance(matrix, Deferred) else multiply(matrix, columns)


def take_rows(matrix: Matrix, rows: NDArray[np.intp]) -> Array:
    if not isinstance(matrix, Deferred) or len(rows) > THIN:
        return form(matrix)[rows]
    units = np.zeros((matrix.shape[0], len(rows)))
    units[rows, np.arange(len(rows))] = 1
    return matrix.T.times(units).T


def product(left: Matrix, right: Matrix, multiply: Multiply) -> Matrix:
    if right.ndim == 1 or right.shape[1] <= THIN:
        return push(left, form(right), multiply)
    if left.ndim == 1 or left.shape[0] <= THIN:
        return push(right.T, form(left).T, multiply).T
    return _bounded(_Product(left, right, multiply))


def combination(rounded: Rounded, *terms: tuple[float, Matrix]) -> Matrix:
    """The sum of these multiples of matrices of one shape."""
    return _bounded(_Combination(terms, rounded))


def _leaves(matrix: Matrix) -> int:
    return matrix.leaves if isinstance(matrix, Deferred) else 1


def _bounded(matrix: Deferred) -> Matrix:
    return matrix.formed if matrix.leaves > MOST_LEAVES else matrix


class _Product(Deferred):
    def __init__(self, left: Matrix, right: Matrix, multiply: Multiply) -> None:
        self._left, self._right, self._multiply = left, right, multiply
        self.shape = (left.shape[0], right.shape[1])
        self.leaves = _leaves(left) + _leaves(right)

    @property
    def T(self) -> Deferred:
        return _Product(self._right.T, self._left.T, self._multiply)

    def _form(self) -> Array:
        return self._multiply(form(self._left), form(self._right))

    def times(self, columns: Array) -> Array:
        return push(self._left, push(self._right, columns, self._multiply), self._multiply)


class _Combination(Deferred):
    def __init__(self, terms: tuple[tuple[float, Matrix], ...], rounded: Rounded) -> None:
        self._terms, self._rounded = terms, rounded
        self.shape = terms[0][1].shape
        self.leaves = 1 + sum(_leaves(matrix) for _, matrix in terms)

    @property
    def T(self) -> Deferred:
        return _Combination(tuple((factor, matrix.T) for factor, matrix in self._terms), self._rounded)

    def _form(self) -> Array:
        return self._total(form)

    def times(self, columns: Array) -> Array:
        return self._total(lambda matrix: push(matrix, columns))

    def _total(self, view: Callable[[Matrix], Array]) -> Array:
        return sum((self._rounded(factor * view(matrix)) for factor, matrix in self._terms), np.zeros(()))
