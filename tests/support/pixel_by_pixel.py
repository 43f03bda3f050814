"""The kernels in plain Python, one pixel at a time, from the OpenVX specification. It shares no code with specc."""

import math
from fractions import Fraction

import numpy as np
from random_graphs import FORMULAS

LIMITS = {"U8": (0, 255), "S16": (-32768, 32767)}
SQUARE = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]


class Around:
    """The pixels of an image around one position. Reading one that is undefined raises LookupError."""

    def __init__(self, rows, y, x, border, fill):
        self.rows, self.y, self.x, self.border, self.fill = rows, y, x, border, fill

    def __getitem__(self, offset):
        y, x = self.y + offset[0], self.x + offset[1]
        nearest = min(max(y, 0), len(self.rows) - 1), min(max(x, 0), len(self.rows[0]) - 1)
        if nearest != (y, x) and self.border == "constant":
            return self.fill
        pixel = self.rows[nearest[0]][nearest[1]]
        if pixel is None or (nearest != (y, x) and self.border == "undefined"):
            raise LookupError
        return pixel

    def window(self):
        return [self[offset] for offset in SQUARE]

    def weighted(self, weights):
        return sum(weight * pixel for weight, pixel in zip(weights, self.window(), strict=True))


def narrow(value, format, policy="saturate"):
    least, most = LIMITS[format]
    return min(max(value, least), most) if policy == "saturate" else (value - least) % (most - least + 1) + least


def multiply(a, b, scale, rounding, **_):
    exact = Fraction(float(np.float32(scale))) * a * b
    return math.trunc(exact) if rounding == "to_zero" else round(exact)


def threshold(a, value=None, lower=None, upper=None, true_value=255, false_value=0):
    return true_value if (lower <= a <= upper if value is None else a > value) else false_value


def weighted_average(a, b, alpha):
    alpha = np.float32(alpha)
    return int((np.float32(1) - alpha) * np.float32(b) + alpha * np.float32(a))


POINTWISE = {
    "and_": lambda a, b: a & b,
    "or_": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "not_": lambda a: ~a & 255,
    "min": min,
    "max": max,
    "abs_diff": lambda a, b, **_: abs(a - b),
    "add": lambda a, b, **_: a + b,
    "subtract": lambda a, b, **_: a - b,
    "multiply": multiply,
    "weighted_average": weighted_average,
    "convert_depth": lambda a, to, shift, **_: a << shift if to == "S16" else a >> shift,
    "threshold": threshold,
    "magnitude": lambda x, y: int(math.sqrt(x * x + y * y) + 0.5),
    "phase": lambda x, y: int(math.atan2(y, x) % math.tau / math.tau * 256 + 0.5) & 255,
}
STENCILS = {
    "box3x3": [lambda p: sum(p.window()) // 9],
    "gaussian3x3": [lambda p: p.weighted([1, 2, 1, 2, 4, 2, 1, 2, 1]) // 16],
    "median3x3": [lambda p: sorted(p.window())[4]],
    "erode3x3": [lambda p: min(p.window())],
    "dilate3x3": [lambda p: max(p.window())],
    "sobel3x3": [
        lambda p: p.weighted([-1, 0, 1, -2, 0, 2, -1, 0, 1]),
        lambda p: p.weighted([-1, -2, -1, 0, 0, 0, 1, 2, 1]),
    ],
    "sharpen": [lambda p: 5 * p[0, 0] - p[-1, 0] - p[1, 0] - p[0, -1] - p[0, 1]],
    "skew": [lambda p, q: (3 * p[-2, 1] - q[1, -3]) // 7 + abs(p[0, 0] - q[0, 2]) % 5 - min(p[0, 0], q[1, 0], 90)],
    "ratio": [lambda p, q: p[0, 1] ** 3 // max(q[-1, 0] * q[0, 0], 1) - -p[0, 0] // 4],
}


def result_format(kernel, formats, parameters):
    if kernel in FORMULAS:
        return FORMULAS[kernel][1]
    widens = kernel in ("abs_diff", "min", "max") and "S16" in formats
    return parameters.get("to", "S16" if widens or kernel in ("sobel3x3", "magnitude") else "U8")


def evaluate(calls, inputs, border, fill):
    """Every image as rows of numbers, with None where a pixel is undefined."""
    images = {name: array.tolist() for name, array in inputs.items()}
    formats = {name: "U8" if array.dtype == np.uint8 else "S16" for name, array in inputs.items()}
    height, width = next(iter(inputs.values())).shape

    def pixel(function, names, parameters, format, y, x):
        views = [Around(images[name], y, x, border, fill) for name in names]
        try:
            pointwise = function in POINTWISE.values()
            value = function(*(view[0, 0] if pointwise else view for view in views), **parameters)
        except LookupError:
            return None
        return narrow(value, format, parameters.get("policy", "saturate"))

    for targets, kernel, names, parameters in calls:
        format = result_format(kernel, [formats[name] for name in names], parameters)
        for target, function in zip(targets, STENCILS.get(kernel) or [POINTWISE[kernel]], strict=True):
            formats[target] = format
            images[target] = [
                [pixel(function, names, parameters, format, y, x) for x in range(width)] for y in range(height)
            ]
    return images
