"""A comparison for programs: one JSON document, or flat rows."""

import json
from dataclasses import asdict
from typing import Any

from ...results.compare import Comparison, Contrast
from ...results.compare.changes import CaseChange
from ...results.model import FORMAT, Result
from ...units import format_point


def comparison_json(comparison: Comparison) -> str:
    return json.dumps(comparison_document(comparison)) + "\n"


def comparison_document(comparison: Comparison) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "baseline": comparison.baseline,
        "threshold": comparison.threshold,
        "regressed": comparison.regressed,
        "comparisons": [_contrast(contrast) for contrast in comparison.contrasts],
        "unreadable": comparison.unreadable,
    }


def _contrast(contrast: Contrast) -> dict[str, Any]:
    return {
        "name": contrast.name,
        "notes": contrast.notes,
        "geometric_mean": contrast.mean and asdict(contrast.mean),
        "regressions": [{**_key(result), "reason": reason} for result, reason in contrast.regressions],
        "cases": [_case(case) for case in contrast.cases],
        "suites": [
            {
                "before": _runner(suite.cases[0].before),
                "after": _runner(suite.cases[0].after),
                "geometric_mean": suite.mean and asdict(suite.mean),
                "scores": [asdict(score) for score in suite.scores],
            }
            for suite in contrast.suites
        ],
        "only_before": [_key(result) | _state(result) for result in contrast.only_before],
        "only_after": [_key(result) | _state(result) for result in contrast.only_after],
    }


def _runner(result: Result) -> dict[str, Any]:
    return {"framework": result.framework, "settings": asdict(result.settings)}


def _key(result: Result) -> dict[str, Any]:
    return {"spec": result.spec, "kind": result.kind, "case": result.case, **_runner(result)}


def _state(result: Result) -> dict[str, Any]:
    return {name: getattr(result, name) for name in ("run", "status", "verdict", "checked", "imported")}


def _case(case: CaseChange) -> dict[str, Any]:
    return {
        "spec": case.before.spec,
        "kind": case.before.kind,
        "case": case.before.case,
        "before": _runner(case.before) | _state(case.before),
        "after": _runner(case.after) | _state(case.after),
        "threshold": case.threshold,
        "times": [asdict(time) for time in case.times],
        "metrics": [asdict(metric) for metric in case.metrics],
    }


def comparison_rows(comparison: Comparison) -> list[dict[str, Any]]:
    """One for each timed variant, and one for each case that has none."""
    rows = []
    for contrast in comparison.contrasts:
        regressed = {id(result) for result, _ in contrast.regressions}
        for case in contrast.cases:
            shared = _row(contrast.name, case.before, case.after, id(case.after) in regressed)
            for time in case.times:
                low, high = time.interval or (None, None)
                figures = {name: value for name, value in asdict(time).items() if name != "interval"}
                rows.append(shared | figures | {"low": low, "high": high})
            if not case.times:
                rows.append(shared)
        rows += [_row(contrast.name, result, None, id(result) in regressed) for result in contrast.only_before]
        rows += [_row(contrast.name, None, result, False) for result in contrast.only_after]
    return rows


def _row(side: str, before: Result | None, after: Result | None, regressed: bool) -> dict[str, Any]:
    either = after or before
    assert either is not None
    states = {
        f"{name}_{when}": result and getattr(result, name)
        for name in ("framework", "status", "checked", "verdict")
        for when, result in (("before", before), ("after", after))
    }
    return {
        "side": side,
        "spec": either.spec,
        "case": format_point(either.case),
        **asdict(either.settings),
        **states,
        **dict.fromkeys(("variant", "before", "after", "ratio", "low", "high", "outcome")),
        "regressed": regressed,
    }
