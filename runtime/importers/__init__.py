"""Other tools' results as specc's own, marked as imported and unchecked. No sample is made up."""

import json
from collections.abc import Sequence
from pathlib import Path

from ..errors import BadCall
from ..results.model import Result
from ..units import format_point
from . import laab, numba_bench, openvx_mark
from .source import Source

_EXPECTED = "it is not LAAB-Python's data.txt, numba_bench's results.json or openvx-mark's JSON"


def read_foreign(paths: Sequence[Path], label: str | None = None, root: Path | None = None) -> list[Result]:
    """Results that belong to no run yet. Raises BadCall, naming the file and the place in it."""
    found: dict[str, tuple[Path, Result]] = {}
    for path in dict.fromkeys(paths):
        try:
            results = _read(Source(path, path.read_text("utf-8-sig"), label, root))
        except UnicodeDecodeError as error:
            raise BadCall(f"{path}: it is not UTF-8 text (at byte {error.start})") from None
        except (ValueError, ArithmeticError, RecursionError) as error:
            raise BadCall(f"{path}: {error}") from None
        if not results:
            raise BadCall(f"{path}: it holds no results")
        for result in results:
            if earlier := found.get(result.identity()):
                case = f"{result.spec} {format_point(result.case)} on {result.framework}"
                if earlier[0] == path:
                    raise BadCall(f"{path}: it holds {case} twice")
                raise BadCall(f"{earlier[0]} and {path} both hold {case}: import them apart, each with its own --label")
            found[result.identity()] = path, result
    return [result for _, result in found.values()]


def _read(source: Source) -> list[Result]:
    if not source.text.lstrip().startswith("{"):
        if laab.MARK in source.text:
            return laab.read(source)
        raise ValueError(_EXPECTED)
    try:
        document = json.loads(source.text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}, column {error.colno}: it is not JSON ({error.msg})") from None
    if "openvx" in document:
        return openvx_mark.read(source, document)
    if "implementations" in document:
        return numba_bench.read(source, document)
    raise ValueError(_EXPECTED)
