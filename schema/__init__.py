"""Specs: their JSON Schemas, loading with source positions, and their typed forms."""

from .benchmark import BenchmarkSpec, FunctionName, Implementation
from .discovery import SpecFile, find_specs
from .errors import Fault, Position, SpecError
from .expression import OPTIMIZATIONS, DataFile, ExpressionSpec, OperandSpec
from .graph import GraphSpec, Resolution
from .loader import Reading, Spec, SpecSource, load_spec, read_spec, read_spec_as
from .text import Text
from .validation import json_schema
from .yaml_file import spec_text

__all__ = [
    "OPTIMIZATIONS",
    "BenchmarkSpec",
    "DataFile",
    "ExpressionSpec",
    "Fault",
    "FunctionName",
    "GraphSpec",
    "Implementation",
    "OperandSpec",
    "Position",
    "Reading",
    "Resolution",
    "Spec",
    "SpecError",
    "SpecFile",
    "SpecSource",
    "Text",
    "find_specs",
    "json_schema",
    "load_spec",
    "read_spec",
    "read_spec_as",
    "spec_text",
]
