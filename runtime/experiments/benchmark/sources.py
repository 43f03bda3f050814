"""A benchmark's Python files, read and never run: what to show of them, and what they depend on."""

import ast
import os
import re
import sys
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

from specc.schema import BenchmarkSpec, FunctionName, Implementation

from ...results.machine import digest_files

_CODE_SUFFIXES = (".py", ".so", ".pyd", ".dylib", ".dll")


@dataclass(frozen=True)
class Sources:
    # Of the spec, its own functions' files, and the modules beside those that they import.
    code_digest: str
    # Of those, of installed functions' files, and of the files that they name, which a run may itself write.
    digest: str
    # The top-level names of the installed packages that they import.
    libraries: frozenset[str]


def shown_source(implementation: Implementation, folder: Path) -> str:
    """Its `#### BEGIN` section, or else its file. Of a library's file, only the function."""
    function = implementation.function
    file = _file_of(function, folder)
    text = _text(file) if file else ""
    name = re.escape(implementation.name)
    if section := re.search(rf"#### BEGIN: {name}[ \t]*$(.*)^#### END: {name}[ \t]*$", text, re.DOTALL | re.MULTILINE):
        return section[1]
    if function.file or (file and file.is_relative_to(folder)):
        return text
    for node in _syntax(text).body:
        if isinstance(node, ast.FunctionDef) and node.name == function.name:
            first = (node.decorator_list[0] if node.decorator_list else node).lineno
            return "\n".join(text.split("\n")[first - 1 : node.end_lineno])
    return f"from {function.home} import {function.name.partition('.')[0]}"


def survey_sources(path: Path, spec: BenchmarkSpec) -> Sources:
    whole = _survey(path, spec, spec.functions)
    own = [function for function in spec.functions if function.file or not _is_installed(function)]
    # A worker compares it with its own, and with `--python` has other versions of the installed packages.
    return whole if own == list(spec.functions) else replace(whole, code_digest=_survey(path, spec, own).code_digest)


def _is_installed(function: FunctionName) -> bool:
    with suppress(ImportError, ValueError):
        return find_spec(function.home.partition(".")[0]) is not None
    return False


def _survey(path: Path, spec: BenchmarkSpec, functions: Sequence[FunctionName]) -> Sources:
    pending = [file for function in functions if (file := _file_of(function, spec.folder))]
    libraries = {function.home.partition(".")[0] for function in functions if not function.file}
    own_folders = {spec.folder, *(function.file.parent for function in spec.functions if function.file)}
    files: dict[Path, None] = {}
    data: set[Path] = set()
    while pending:
        file = Path(os.path.normpath(pending.pop()))
        if file in files:
            continue
        files[file] = None
        for node in ast.walk(_syntax(_text(file))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and not Path(node.value).anchor:
                data.update(filter(_is_readable, [file.parent / node.value]))
            for module, level in _imported(node):
                folders = file.parents[level - 1 : level] if level else sorted(own_folders)
                pending += [own for folder in folders for own in _module_files(module, folder)]
                if not level:
                    libraries.add(module.partition(".")[0])
    code = [path, *filter(_is_readable, files)]
    return Sources(
        digest_files(code), digest_files([*code, *sorted(data)]), frozenset(libraries - sys.stdlib_module_names)
    )


def digest_of_own_package(found: ModuleSpec) -> str | None:
    """Of one that is imported from where it is being written, whose version says nothing of its code."""
    places = [Path(place) for place in found.submodule_search_locations or ([found.origin] if found.origin else [])]
    own = [place for place in places if not {"site-packages", "dist-packages"} & set(place.parts)]
    files = (file for place in own for file in (place, *place.rglob("*")) if file.suffix in _CODE_SUFFIXES)
    return digest_files(code) if (code := sorted(filter(_is_readable, files))) else None


def _imported(node: ast.AST) -> Iterator[tuple[str, int]]:
    if isinstance(node, ast.Import):
        yield from ((alias.name, 0) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ((".".join(filter(None, [node.module, alias.name])), node.level) for alias in node.names)


def _module_files(module: str, folder: Path) -> Iterator[Path]:
    """The files under `folder` that importing the module would run, outermost first."""
    for part in module.split("."):
        folder /= part
        yield from filter(_is_readable, [folder.with_name(f"{part}.py"), folder / "__init__.py"])


def _file_of(function: FunctionName, folder: Path) -> Path | None:
    if function.file:
        return function.file
    top, *inner = function.home.split(".")
    found = None
    with suppress(ImportError, ValueError):
        # Asking for a dotted name would import its packages.
        found = find_spec(top) or PathFinder.find_spec(top, [str(folder)])
    if found is None:
        return None
    if not inner:
        return Path(found.origin) if found.origin and found.has_location else None
    homes = [Path(home).joinpath(*inner) for home in found.submodule_search_locations or ()]
    candidates = (file for home in homes for file in (home / "__init__.py", home.with_suffix(".py")))
    return next(filter(_is_readable, candidates), None)


def _is_readable(file: Path) -> bool:
    with suppress(OSError, ValueError):
        return file.is_file() and os.access(file, os.R_OK)
    return False


def _text(file: Path) -> str:
    """A file that cannot be read or parsed is reported when it is loaded."""
    with suppress(OSError, SyntaxError, ValueError), tokenize.open(file) as stream:
        return stream.read()
    return ""


def _syntax(text: str) -> ast.Module:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.parse(text)
    return ast.Module([], [])
