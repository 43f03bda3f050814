"""LAAB-Python's data.txt: a log with the output of lscpu, the commands, and a line for each repetition."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from ..experiments.expression.scoring import NEGATIVE, POSITIVE, REFERENCES, LossJudge
from ..measure.metrics import variant_metrics
from ..results.model import About, Key, Machine, Point, Provenance, Result, Settings, VariantRecord
from .source import Source, checked_time, path_part, shipped_specs, timestamp

TOOL = "LAAB-Python"
MARK = "[LAAB]"
# Its C programs time the BLAS references of every framework.
_BLAS = "C"
_SPECS = {
    "mm_sgemm": "gemm",
    "mm_trmm": "trmm",
    "mm_syrk": "syrk",
    "mm_tridiag": "tridiagonal",
    "cse_addition": "cse_sum",
    "cse_matmul_paranthesis": "cse_product",
    "cse_matmul_no_paranthesis": "cse_unparenthesized",
    "cse_suboptimal": "cse_suboptimal",
    "matchain_rtol": "chain_right_to_left",
    "matchain_ltor": "chain_left_to_right",
    "matchain_mixed": "chain_mixed",
    "am_distributivity1": "factor_out",
    "am_distributivity2": "distribute",
    "am_transpose": "transpose_law",
    "cm_loops": "loop_invariant",
    "cm_partial_op_sum": "partial_sum",
    "cm_partial_op_prod": "partial_product",
}
_VARIANTS = {"ref_positive": POSITIVE, "ref_negative": NEGATIVE, "linalg_multidot": "multi_dot"}
_BORROWED = {"+": POSITIVE, "-": NEGATIVE}
_TIMING = re.compile(r"(\w+) *= *(?:([0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?) *s|R([+-])(\w+))")


@dataclass
class _Test:
    samples: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    # The test and variant whose samples stand for each of these.
    borrowed: dict[str, tuple[str, str]] = field(default_factory=dict)


def read(source: Source) -> list[Result]:
    tests, point = _parse(source.text), _point(source.text)
    specs = shipped_specs("linalg")
    provenance, created = Provenance(machine=_machine(source.text)), timestamp(None)
    results = []
    for author, name in tests:
        if author == _BLAS:
            continue
        spec_id = f"specs/linalg/{_SPECS[name]}" if name in _SPECS else f"laab/{path_part(name)}"
        about = About(spec.name, group=spec.group) if (spec := specs.get(spec_id)) else About(name)
        framework = author.lower().replace("pytorch", "torch")
        # The file does not say, but LAAB-Python's scripts run in float32 on one core.
        key = Key(spec_id, "expression", framework, point, Settings(None, "cpu", 1, "float32", "warm", None))
        fields = _scored(name, _samples(tests, author, name))
        results.append(source.result(TOOL, key, created, about=about, provenance=provenance, **fields))
    return results


def _parse(text: str) -> dict[tuple[str, str], _Test]:
    tests: dict[tuple[str, str], _Test] = defaultdict(_Test)
    for number, line in enumerate(text.split("\n"), 1):
        if MARK not in line:
            continue
        parts = [part.strip() for part in line.partition(MARK)[2].split("|")]
        if len(parts) < 3 or not all(parts[:2]):
            raise ValueError(f"line {number}: expected `{MARK} framework | test | operator=0.5 s`")
        test = tests[parts[0], parts[1]]
        for part in parts[2:]:
            if not (match := _TIMING.fullmatch(part)):
                raise ValueError(f"line {number}: {part!r:.60} is not like `operator=0.5 s` or `ref_negative=R+test`")
            written, seconds, sign, lender = match.groups()
            variant = _VARIANTS.get(written, written.removeprefix("linalg_"))
            if sign:
                test.borrowed[variant] = lender, _BORROWED[sign]
            else:
                test.samples[variant].append(checked_time(float(seconds), f"line {number}: {written}"))
    return dict(tests)


def _samples(tests: Mapping[tuple[str, str], _Test], author: str, name: str) -> dict[str, list[float]]:
    def timed(test: str) -> dict[str, list[float]]:
        return {**tests.get((_BLAS, test), _Test()).samples, **tests.get((author, test), _Test()).samples}

    borrowed = tests[author, name].borrowed
    return timed(name) | {variant: timed(lender).get(own, []) for variant, (lender, own) in borrowed.items()}


def _scored(test: str, samples: dict[str, list[float]]) -> dict[str, Any]:
    missing = [name for name in dict.fromkeys([*REFERENCES, *samples]) if not samples.get(name)]
    if missing or len(samples) == len(REFERENCES):
        return {"status": "error", "message": f"the file has no times of {' or '.join(missing) or 'any interface'}"}
    variants = {name: VariantRecord(source=f"# The {name} variant of {test} in {TOOL}") for name in samples}
    rounds = [
        {name: seconds for name, seconds in zip(samples, row, strict=True) if seconds}
        for row in zip_longest(*samples.values())
    ]
    assessment = LossJudge(variants).assess(rounds, fixed_count=True)
    times = [metric for name in samples for metric in variant_metrics(name, variants[name], samples[name])]
    return {
        "status": "ok",
        "message": assessment.message,
        "verdict": assessment.verdict,
        "verdicts": assessment.verdicts,
        "samples": samples,
        "metrics": [*assessment.metrics, *times],
        "variants": variants,
    }


def _point(text: str) -> Point:
    sizes = sorted({int(size) for size in re.findall(r"\bLAAB_N=([0-9]+)\b", text)})
    if len(sizes) > 1:
        raise ValueError(f"it mixes runs with LAAB_N={sizes[0]} and LAAB_N={sizes[1]}: give each a file of its own")
    return {"n": sizes[0]} if sizes else {}


def _machine(text: str) -> Machine | None:
    def lscpu(name: str, value: str = r"\S.*?") -> str:
        match = re.search(rf"^[ \t]*{re.escape(name)}:\s+({value})\s*$", text, re.MULTILINE)
        return match[1] if match else ""

    processor = lscpu("Model name")
    return Machine("", lscpu("Architecture"), processor, int(lscpu("CPU(s)", "[0-9]+") or 0), 0) if processor else None
