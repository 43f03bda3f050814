"""results.json, in the shape that numba_bench wrote."""

import json
from typing import Any

from .sheets import Category, Sheet


def results_json(sheet: Sheet) -> str:
    about = sheet.about
    records = {name: sheet.record(name) for name in sheet.names if name not in sheet.skipped}
    document = {
        "name": about.name,
        "description": about.description,
        # numba_bench's has no time zone. This one is UTC.
        "created": sheet.newest.created.removesuffix("+00:00"),
        "xlabel": about.xlabel,
        "baseline": about.baseline,
        "implementations": [
            {"name": name, "description": record.description, "source": record.source}
            for name, record in records.items()
        ],
        "results": [
            {"category": category.labels, **{name: _curve(category, name) for name in records}}
            for category in sheet.categories
        ],
    }
    return json.dumps(document, indent=1)


def _curve(category: Category, name: str) -> dict[str, Any]:
    """An input that it failed on is left out."""
    timed = [(row.x, cell.result) for row in category.rows if (cell := row.cells.get(name)) and cell.time]
    curve = {"x": [x for x, _ in timed], "times": [min(result.samples[name]) for _, result in timed]}
    unchecked = [x for x, result in timed if not result.checked]
    return {**curve, "unchecked": unchecked} if unchecked else curve
