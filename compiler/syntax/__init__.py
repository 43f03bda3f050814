"""The one grammar, for formulas and graphs alike."""

from .parser import parse_expression, parse_program

__all__ = ["parse_expression", "parse_program"]
