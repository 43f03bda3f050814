"""Long-form CSV: one row for each metric of each result."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..results.model import Result
from .concerns import flags
from .text import printable

COLUMNS = (
    *("spec", "kind", "framework", "case", "mode", "device", "threads", "dtype", "cache", "label"),
    *("run", "fingerprint", "host", "status", "verdict", "checked", "imported", "flags"),
    *("metric", "value", "unit", "higher_is_better", "node"),
)
# A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_SIGNS = ("=", "+", "-", "@")


def long_csv(results: Sequence[Result]) -> str:
    """A result with no metric has one row, so that a failure is not lost."""
    lines = [",".join(COLUMNS)]
    for result in results:
        start = ",".join(map(_cell, _result_cells(result)))
        node = _cell(result.node or "")
        lines += [
            f"{start},{_cell(metric.name)},{metric.value},{_cell(metric.unit)},{metric.higher_is_better},{node}"
            for metric in result.metrics
        ] or [f"{start},,,,,{node}"]
    return "\n".join([*lines, ""])


def _result_cells(result: Result) -> Iterable[str]:
    settings, machine = result.settings, result.provenance.machine
    cells = (
        *(result.spec, result.kind, result.framework, json.dumps(result.case, ensure_ascii=False)),
        *(settings.mode, settings.device, settings.threads or None, settings.dtype, settings.cache, settings.label),
        *(result.run, result.fingerprint, machine and machine.host, result.status, result.verdict, result.checked),
        *(result.imported, " ".join(flags(result))),
    )
    return ("" if cell is None else str(cell) for cell in cells)


@lru_cache(maxsize=4096)
def _cell(text: str) -> str:
    """Quoted once for all the rows that repeat it."""
    if not text:
        return ""
    text = printable(text)
    out = io.StringIO()
    csv.writer(out).writerow([f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text])
    return out.getvalue().removesuffix("\r\n")
