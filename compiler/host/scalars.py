"""An operation on two scalars, worked in Python's numbers and then stored."""

from collections.abc import Callable
from typing import Any

import numpy as np


def calculate(a: Any, b: Any, output: Any, function: Callable[[Any, Any], Any]) -> None:
    """An integer wraps, and a float that is too large becomes infinite."""
    result = function(a.item(), b.item())
    if output.dtype == np.int32:
        output[...] = (result + 2**31) % 2**32 - 2**31
        return
    with np.errstate(over="ignore"):
        output[...] = result
