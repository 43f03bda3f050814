"""Specs in, callables out."""

from .checking import check_spec
from .compiled import Compiled, OperandError, compile_spec
from .explanation import Explanation, explain
from .linalg.problem import Operand, Problem, analyse
from .programs import Program, variant_programs

__all__ = [
    "Compiled",
    "Explanation",
    "Operand",
    "OperandError",
    "Problem",
    "Program",
    "analyse",
    "check_spec",
    "compile_spec",
    "explain",
    "variant_programs",
]
