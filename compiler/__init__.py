"""Specs in, callables out."""

from .arguments import OperandError
from .checking import check_spec
from .compiled import Compiled, compile_spec
from .compiled_graph import CompiledGraph, check_graph
from .explanation import Explanation, explain
from .linalg.problem import Operand, Problem, analyse
from .programs import Program, variant_programs

__all__ = [
    "Compiled",
    "CompiledGraph",
    "Explanation",
    "Operand",
    "OperandError",
    "Problem",
    "Program",
    "analyse",
    "check_graph",
    "check_spec",
    "compile_spec",
    "explain",
    "variant_programs",
]
