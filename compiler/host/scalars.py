"""An operation on two scalars, worked in Python's numbers and then stored."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def calculate(a: Any, b: Any, output: Any, function: Callable[[Any, Any], Any]) -> None:
    """An integer wraps. A float is truncated and saturates, or as a float32 may become infinite."""
    # A size is unsigned, but stored in an int64.
    left, right, output = (each.view(np.uint64) if each.dtype == np.int64 else each for each in (a, b, output))
    result = function(left.item(), right.item())
    if output.dtype.kind == "f":
        with np.errstate(over="ignore"):
            output[...] = result
        return
    least, most = np.iinfo(output.dtype).min, np.iinfo(output.dtype).max
    if "f" in (a.dtype.kind, b.dtype.kind):
        output[...] = 0 if math.isnan(result) else int(min(max(result, least), most))
    else:
        output[...] = (result - least) % (most - least + 1) + least
