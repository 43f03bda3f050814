"""The arithmetic that a formula is evaluated in: plain float64, or with simulated rounding errors."""

import math

import numpy as np

from .deferred import Array


class Arithmetic:
    """Plain float64."""

    def __init__(self) -> None:
        # Of the matrices inverted so far, in the Frobenius norm, scaled so that the identity has 1.
        self.worst_condition = 1.0

    def rounded(self, value: Array, terms: int = 1) -> Array:
        """`value` as it enters a sum of so many terms, or another operation."""
        return value

    def multiply(self, left: Array, right: Array) -> Array:
        return left @ right

    def total(self, value: Array, axis: int | None, keepdims: bool) -> Array:
        return np.asarray(np.sum(value, axis=axis, keepdims=keepdims))

    def factorised(self, matrix: Array) -> Array:
        """The matrix that a factorisation of `matrix` stands for."""
        return matrix

    def in_domain(self, value: Array) -> Array:
        """`value` as the argument of a root or a logarithm."""
        return value

    def invert(self, matrix: Array) -> Array:
        inverse = np.asarray(np.linalg.inv(self.factorised(matrix)), np.float64)
        if matrix.size:
            condition = float(np.linalg.norm(matrix) * np.linalg.norm(inverse)) / len(matrix)
            self.worst_condition = max(self.worst_condition, condition)
        return inverse


class NoisyArithmetic(Arithmetic):
    """Adds random errors as large as a dtype's rounding could make them.

    How far they move the result is how far a right answer may be off. That covers cancellation and bad
    conditioning alike, since each error is sized by the terms of its own operation.
    """

    # Pivoting lets the entries of a factorisation grow beyond those of its matrix.
    GROWTH = 4

    def __init__(self, epsilon: float, seed: int) -> None:
        super().__init__()
        self._epsilon = epsilon
        self._random = np.random.default_rng(seed)

    def rounded(self, value: Array, terms: int = 1) -> Array:
        return value + self._noise(value, terms)

    def multiply(self, left: Array, right: Array) -> Array:
        return self._summed(left @ right, np.square(left) @ np.square(right), left.shape[-1], left.shape[-1])

    def total(self, value: Array, axis: int | None, keepdims: bool) -> Array:
        exact, squares = super().total(value, axis, keepdims), super().total(np.square(value), axis, keepdims)
        if axis is None:
            return self._summed(exact, squares, value.size, max(value.shape, default=1))
        return self._summed(exact, squares, value.shape[axis], value.shape[axis])

    def factorised(self, matrix: Array) -> Array:
        # Elimination fills in zeros, with errors that follow the scale of their row and column.
        rows, columns = np.linalg.norm(matrix, axis=1), np.linalg.norm(matrix, axis=0)
        fill = np.outer(rows / np.linalg.norm(rows), columns)
        return matrix + self._noise(np.abs(matrix) + self.GROWTH * fill, len(matrix))

    def in_domain(self, value: Array) -> Array:
        return np.abs(value)

    def _summed(self, exact: Array, squares: Array, terms: int, longest_run: int) -> Array:
        # Adding like terms one by one rounds the same way each time, so that error grows as n and not as √n.
        like_terms = np.minimum(np.nan_to_num(np.square(exact) / squares), longest_run)
        drift = self._noise(exact * like_terms / 16, 1)
        return exact + drift + self._noise(np.hypot(exact, np.sqrt(squares)), terms)

    def _noise(self, size: Array, terms: int) -> Array:
        return self._random.standard_normal(np.shape(size)) * (self._epsilon * math.sqrt(terms)) * size
