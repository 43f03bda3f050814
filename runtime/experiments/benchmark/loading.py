"""Loading a benchmark's functions, in a worker that serves no other benchmark."""

import hashlib
import importlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from specc.schema import FunctionName

from ...errors import CaseFailure


def open_to_imports(folder: Path) -> None:
    """Last on the path, so that a benchmark's `numba.py` can itself import Numba."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def load_function(function: FunctionName) -> Callable[..., Any]:
    module = _load_file(function.file) if function.file else importlib.import_module(function.home)
    try:
        found: Any = reduce(getattr, function.name.split("."), module)
    except AttributeError:
        raise CaseFailure("error", f"{function.home} has no {function.name!r}") from None
    if callable(found):
        return found  # type: ignore[no-any-return]
    raise CaseFailure("error", f"{function} is not a function but {type(found).__name__}")


def _load_file(file: Path) -> ModuleType:
    """As a real module, which Numba's cache, pickle and dataclasses all look up by name."""
    file = Path(os.path.normpath(file))
    open_to_imports(file.parent)
    name = _module_name(file)
    if name in sys.modules:
        return sys.modules[name]
    if not file.is_file():
        raise CaseFailure("error", f"there is no file {file}")
    loader = SourceFileLoader(name, str(file))
    # Compiled here, since cached bytecode misses an edit of the same length within a second.
    code = loader.source_to_code(file.read_bytes(), str(file))
    spec = spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _module_name(file: Path) -> str:
    """The name that a module beside it would import it by, unless that finds something else."""
    with suppress(ImportError, ValueError, OSError):
        found = find_spec(file.stem) if "." not in file.stem else None
        if found and found.origin and file.samefile(found.origin):
            return file.stem
    return f"benchmark_{hashlib.sha256(os.fsencode(file)).hexdigest()[:12]}"
