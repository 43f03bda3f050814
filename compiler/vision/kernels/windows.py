"""Kernels that the user gives the numbers for: convolutions, rank filters and lookup tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from ..catalogue import Argument, Misuse, Tolerance, kernel, vx_enum, vx_input, vx_output
from ..datatypes import Border, Layout
from ..masks import PATTERNS, Matrix, mask_of, middle, patterned
from ..parameters import Choice, Integer
from ..planes import Data, stage
from ..ranges import INTEGER_LIMITS
from ..sequential import sequential
from ..tables import ListOf
from ..terms import Term, constant, maximum, minimum, saturate, truncated
from .filters import BYTES_OR_BITS, median3x3

_BYTES = {"image": ("U8",)}
_SHORT = Integer(*INTEGER_LIMITS["int16"])
TABLE = ListOf(_SHORT, 1, 2**16)
# The least that every library must take.
_LARGEST_WINDOW = 9
# The extreme of a larger one is found down its columns, and then across.
_LARGEST_WHOLE_BOX = 25
_FUNCTIONS = {"median": 0x16000, "min": 0x16001, "max": 0x16002}


def _window(image: Data, matrix: Matrix, origin: tuple[int, int], name: str) -> list[tuple[int, Term]]:
    """Each entry that is not 0, with the pixel under it."""
    if not any(map(any, matrix)):
        raise Misuse(f"{name} has nothing but 0", None, name)
    return [
        (entry, image[down, across])
        for down, row in enumerate(matrix, -origin[1])
        for across, entry in enumerate(row, -origin[0])
        if entry
    ]


def _filtered(image: Data, matrix: Matrix, origin: tuple[int, int], format: str, term: Term) -> Data:
    """An undefined border is as wide as the whole matrix makes it, zeros and all."""
    (source,), made, (left, top) = image.planes, image.image(format, term, saturate), origin
    if source.border.mode == "undefined":
        far_corner = source.valid.moved(top + 1 - len(matrix), left + 1 - len(matrix[0]))
        made.planes[0].valid &= source.valid.moved(top, left) & far_corner
    return made


@kernel(
    "vxConvolveNode",
    (vx_input(), Argument("vx_convolution", "parameter", name="matrix"), vx_output()),
    _BYTES,
    {
        "matrix": ListOf(ListOf(_SHORT, 3, _LARGEST_WINDOW), 3, _LARGEST_WINDOW),
        "scale": Integer(1, 2**31, default=1),
        "to": Choice(("U8", "S16"), default="U8"),
    },
    tolerance=Tolerance(1),
)
def convolve(image: Data, matrix: Matrix, scale: int, to: str) -> Data:
    """A true convolution: the matrix is turned by half a turn."""
    if scale.bit_count() != 1:
        raise Misuse(f"scale must be a power of two, not {scale}", None, "scale")
    if not (len(matrix) % 2 and len(matrix[0]) % 2):
        message = f"matrix has {len(matrix)} rows of {len(matrix[0])}, but both must be odd"
        raise Misuse(message, "add a row or a column of 0", "matrix")
    alike = defaultdict(list)
    for weight, pixel in _window(image, [row[::-1] for row in reversed(matrix)], middle(matrix), "matrix"):
        alike[weight].append(pixel)
    total = constant(sum(sum(pixels) * weight for weight, pixels in alike.items()))
    # The quotient goes towards zero, which only a result that can be negative shows.
    quotient = truncated(total, scale) if to == "S16" and scale > 1 else total // scale
    return _filtered(image, matrix, middle(matrix), to, quotient)


def _exchanges(count: int) -> Iterator[tuple[int, int]]:
    """Batcher's merge exchange: ordering these pairs in turn sorts any list of this length."""
    top = 1 << max(count - 1, 1).bit_length() - 1
    bit = top
    while bit:
        span, side, distance = top, 0, bit
        while distance:
            yield from ((index, index + distance) for index in range(count - distance) if index & bit == side)
            span, side, distance = span // 2, bit, span - bit
        bit //= 2


def _median(*unsorted: Term) -> Term:
    """The upper of two middles. What it does not depend on is never computed."""
    pixels = list(unsorted)
    for low, high in _exchanges(len(pixels)):
        pixels[low], pixels[high] = minimum(pixels[low], pixels[high]), maximum(pixels[low], pixels[high])
    return pixels[len(pixels) // 2]


@kernel(
    "vxNonLinearFilterNode",
    (
        vx_enum("function", _FUNCTIONS),
        vx_input(),
        Argument("vx_mask", "parameters"),
        vx_output(),
    ),
    BYTES_OR_BITS,
    {
        "function": Choice(_FUNCTIONS),
        "mask": ListOf(ListOf(Integer(0, 255), 1, _LARGEST_WINDOW), 1, _LARGEST_WINDOW, default=None),
        "pattern": Choice(PATTERNS, default=None),
        "size": ListOf(Integer(1, _LARGEST_WINDOW), 2, 2, default=None),
        "origin": ListOf(Integer(0, _LARGEST_WINDOW - 1), 2, 2, default=None),
    },
)
def non_linear_filter(image: Data, function: str, **shape: Any) -> Data:
    """`size` and `origin` give columns first, as in OpenVX."""
    mask = mask_of(**shape)
    if function == "median" and mask == (patterned("box", 3, 3), (1, 1)):
        return median3x3(image)  # type: ignore[return-value]
    picks: dict[str, Callable[..., Term]] = {"median": _median, "min": minimum, "max": maximum}

    def ranked(image: Data, entries: Matrix, origin: tuple[int, int]) -> Data:
        pixels = (pixel for _, pixel in _window(image, entries, origin, "mask"))
        return _filtered(image, entries, origin, image.format, picks[function](*pixels))

    entries, (column, row) = mask
    if function != "median" and all(map(all, entries)) and len(entries) * len(entries[0]) > _LARGEST_WHOLE_BOX:
        return ranked(ranked(image, [[255]] * len(entries), (0, row)), entries[:1], (column, 0))
    return ranked(image, *mask)


@kernel(
    "vxTableLookupNode",
    (vx_input(), Argument("vx_lut", "parameter", name="table"), vx_output()),
    {"image": ("U8", "S16")},
    {"table": TABLE},
)
def table_lookup(image: Data, table: tuple[int, ...]) -> Data:
    """In a table for S16, the entry for 0 is the middle one. A pixel beyond the table gets its nearest end."""
    (source,) = image.planes
    if image.format == "U8" and (len(table) > 256 or not 0 <= min(table) <= max(table) <= 255):
        found = f"{len(table)} from {min(table)} to {max(table)}"
        raise Misuse(f"a table for U8 has up to 256 entries from 0 to 255, and this has {found}", None, "table")
    dtype = source.layout.dtype
    (entries,) = sequential("tables.listed", [], [Layout(dtype, (len(table),))], Border(), values=table)
    pixel = entries.gather(0, image.pixel + (len(table) // 2 if image.format == "S16" else 0))
    return Data(image.type, (stage([pixel], source.layout, source.border),))
