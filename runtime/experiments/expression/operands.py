"""Seeded operands that have their declared properties exactly, and no others."""

import math
from collections.abc import Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Values = NDArray[Any]

_DEFINITE = frozenset({"spd", "spsd", "positive"})


@dataclass(frozen=True)
class Recipe:
    """A matrix is a multiple of the identity plus noise, which keeps sums and products invertible."""

    # The radius of the noise's spectrum, against that multiple.
    spread: float
    # Whether general matrices are noise alone, which suits only formulas that invert nothing.
    pure_noise: bool = False
    # Whether scalars may be negative, symmetric matrices indefinite, and semidefinite ones singular.
    signed: bool = True


def generate(
    shape: tuple[int, ...],
    properties: Set[str],
    dtype: str,
    level: float,
    recipe: Recipe,
    random: np.random.Generator,
) -> Values:
    """`level` is near 1 and differs between operands, so that their differences are invertible too."""
    if not shape:
        negative = recipe.signed and not properties & _DEFINITE
        return np.array(-level if negative else level, dtype)
    if len(shape) == 1:
        vector = _noise(shape, shape[0] ** -0.5, dtype, random)
        return np.abs(vector) + shape[0] ** -0.5 if "positive" in properties else vector
    below, above = _bandwidths(shape, properties)
    symmetric = bool(properties & {"symmetric", "spd", "spsd"})
    if symmetric:
        below = above = min(below, above)
    if "orthogonal" in properties:
        if properties & _DEFINITE:
            return np.eye(shape[0], shape[1], dtype=dtype)
        return np.ascontiguousarray(_orthogonal(shape, min(below, above), symmetric, random), dtype)

    rows, columns = shape
    banded = min(below, above) < max(shape)
    if not (banded or symmetric or properties) and (recipe.pure_noise or min(shape) == 1 < max(shape)):
        # Products of matrices on this scale keep their norm, whatever their shapes.
        return _noise(shape, max(shape) ** -0.5 if min(shape) == 1 else (rows * columns) ** -0.25, dtype, random)

    row_length = min(max(shape), below + above + 1)
    matrix = _noise(shape, level * recipe.spread / math.sqrt(row_length), dtype, random)
    if above < columns:
        matrix = np.tril(matrix, above)
    if below < rows:
        matrix = np.triu(matrix, -below)
    if symmetric:
        matrix = (matrix + matrix.T) / 2
    diagonal = np.full(min(shape), level, dtype)
    if recipe.signed and not properties & _DEFINITE and (symmetric or below == above == 0):
        diagonal[1::3] *= -1
    matrix[np.diag_indices(min(shape))] += diagonal
    if recipe.signed and properties & _DEFINITE == {"spsd"} and rows > 1:
        # Only exact zeros stay semidefinite when they are rounded.
        matrix[-1, :] = matrix[:, -1] = 0
    return matrix


def _bandwidths(shape: tuple[int, ...], properties: Set[str]) -> tuple[int, int]:
    """How many diagonals below and above the main one may hold anything."""
    width = 0 if "diagonal" in properties else 1 if "tridiagonal" in properties else max(shape)
    return 0 if "upper_triangular" in properties else width, 0 if "lower_triangular" in properties else width


def _noise(shape: tuple[int, ...], deviation: float, dtype: str, random: np.random.Generator) -> Values:
    # Uniform numbers are bounded, and three times as quick to make as normal ones.
    values: Values = random.random(shape, np.float32 if dtype == "float32" else np.float64)
    values -= 0.5
    values *= deviation * math.sqrt(12)
    return values


def _orthogonal(shape: tuple[int, ...], bandwidth: int, symmetric: bool, random: np.random.Generator) -> Values:
    def signs(count: int) -> Values:
        return random.permutation(np.resize([-1.0, 1.0], count))

    rank, order = min(shape), max(shape)
    if bandwidth <= 1:
        matrix: Values = np.zeros(shape)
        matrix[np.diag_indices(rank)] = signs(rank)
        # The only room in a band is for 2 × 2 blocks: reflections if symmetric, else rotations.
        for start in range(0, rank - 1, 2) if bandwidth else ():
            angle = random.uniform(0.3, 1.2)
            cos, sin = math.cos(angle), math.sin(angle)
            block = [[cos, sin], [sin, -cos]] if symmetric else [[cos, sin], [-sin, cos]]
            matrix[start : start + 2, start : start + 2] = block
        return matrix
    # A cosine transform is dense and orthogonal, and costs n² log n where a QR factorisation costs n³.
    if symmetric:
        cosines = fft.dct(np.eye(order), type=4, norm="ortho")
        flips = signs(order)
        matrix = fft.dct(cosines * signs(order), type=4, norm="ortho") * flips * flips[:, None]
        return np.asarray((matrix + matrix.T) / 2)
    picked = np.zeros((rank, order))
    picked[np.arange(rank), random.permutation(order)[:rank]] = signs(rank)
    wide: Values = fft.dct(picked, type=4, norm="ortho") * signs(order)
    return wide if shape[0] <= shape[1] else wide.T
