"""Runs or results folders side by side, and the regression gate."""

from .comparison import Comparison, Contrast, compare_sides, parse_threshold, require_one_machine
from .sides import Side, read_sides

__all__ = ["Comparison", "Contrast", "Side", "compare_sides", "parse_threshold", "read_sides", "require_one_machine"]
