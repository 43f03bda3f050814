"""Emitted source as a module."""

import linecache
import sys
from hashlib import sha256
from types import ModuleType
from typing import Any


def run_as_module(label: str, source: str) -> dict[str, Any]:
    """The names that it defines. Tracebacks and TorchScript look the source up, and torch.compile the module."""
    module = ModuleType(f"specc_{label}_{sha256(source.encode()).hexdigest()[:12]}")
    sys.modules[module.__name__], filename = module, f"<{module.__name__}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    exec(compile(source, filename, "exec"), vars(module))
    return vars(module)
