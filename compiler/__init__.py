"""Specs in, callables out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

_MODULES = {
    "arguments": ["OperandError"],
    "checking": ["check_spec"],
    "compiled": ["Compiled", "compile_spec"],
    "compiled_graph": ["CompiledGraph", "check_graph"],
    "explanation": ["Explanation", "explain"],
    "linalg.problem": ["Operand", "Problem", "analyse"],
    "programs": ["Program", "variant_programs"],
}


def __getattr__(name: str) -> object:
    # A worker may need one target and nothing else, so the parser and the planner load on first use.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
