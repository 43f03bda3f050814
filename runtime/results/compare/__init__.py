"""Runs or results folders side by side, and the regression gate."""

from .comparison import Comparison, Contrast, compare_sides, parse_threshold, require_fit_for_gate
from .sides import Side, read_sides

__all__ = ["Comparison", "Contrast", "Side", "compare_sides", "parse_threshold", "read_sides", "require_fit_for_gate"]
