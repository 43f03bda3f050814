"""How results were measured, and the command that measures them again."""

import re
import shlex
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from specc.schema import spec_text
from specc.schema.benchmark import BENCH_FILES

from ..experiments.expression.diagnosis import is_probe
from ..results.model import Result
from ..units import format_point
from .stored_spec import names_in, spec_fields
from .summary import full_title, grouped

# Stands for a spec whose place is not known. The page has its text.
UNPLACED = "spec.yaml"
_INLINE_ID = re.compile(r"inline/[0-9a-f]{8}")
_SHIPPED_ID = re.compile(r"specs((?:/\w+)+)")


@dataclass(frozen=True)
class Setup:
    """Results that share a framework, its settings, a machine and its software."""

    title: str
    results: list[Result]

    @property
    def newest(self) -> Result:
        return self.results[-1]

    @property
    def commands(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(command, self.results))))

    @property
    def nodes(self) -> dict[str, str]:
        """The nodes of a cluster, with the cases of each where there are several."""
        by_node = grouped(self.results, lambda result: result.node)
        return {
            node: "; ".join(format_point(result.case) for result in own if len(by_node) > 1)
            for node, own in by_node.items()
            if node
        }

    @property
    def is_unplaced(self) -> bool:
        return not self.newest.imported and _path(self.newest) == UNPLACED


def setups(results: Sequence[Result]) -> list[Setup]:
    return [Setup(full_title(own[0]), own) for own in grouped(results, _setup_key).values()]


def _setup_key(result: Result) -> Hashable:
    made = result.provenance
    software = tuple(made.versions.items()), tuple(made.environment.items()), made.commit
    return result.framework, result.settings, result.imported, made.machine, software


def command(result: Result) -> str | None:
    """To be run in the root of the specs. None for a result that another tool measured."""
    if result.imported:
        return None
    words = ["specc", "run", _path(result)]
    for flag, value in (*_FLAGS_OF_KIND[result.kind](result), *_common_flags(result)):
        words += [flag] if value is None else [flag, shlex.quote(str(value))]
    return " ".join(words)


def _path(result: Result) -> str:
    # A benchmark's code is not in its spec's text, so in a repository it may differ from the shipped one.
    may_differ = result.kind == "benchmark" and result.provenance.commit
    if not may_differ and _shipped_text(result.spec) == result.about.text:
        return f"builtin:{result.spec.removeprefix('specs/')}"
    place = result.provenance.place
    if not place or _INLINE_ID.fullmatch(result.spec):
        return UNPLACED
    return shlex.quote(f"./{place}" if place.startswith(("-", "builtin:")) else place)


@cache
def _shipped_text(spec: str) -> str | None:
    if not (match := _SHIPPED_ID.fullmatch(spec)):
        return None
    stem = Path(f"{files('specc.specs')}{match[1]}")
    try:
        paths = (stem.with_suffix(".yaml"), *(stem / name for name in BENCH_FILES))
        return next((spec_text(path) for path in paths if path.is_file()), None)
    except OSError:
        return None


Flags = Iterator[tuple[str, object]]


def _common_flags(result: Result) -> Flags:
    settings, provenance = result.settings, result.provenance
    yield "--threads", settings.threads
    if settings.device != "cpu":
        yield "--device", settings.device
    if settings.cache != "warm":
        yield "--cache", settings.cache
    if provenance.repeats:
        yield "--repeats", provenance.repeats
    if provenance.seed:
        yield "--seed", provenance.seed
    # A library's own label comes last, and the run adds it again.
    label = (settings.label or "").rpartition(", ")[0] if _has_library(result) else settings.label
    if label:
        yield "--label", label


def _has_library(result: Result) -> bool:
    return result.kind == "graph" and result.framework == "openvx"


def _framework(result: Result) -> tuple[str, str]:
    return "--framework", ":".join(filter(None, [result.framework, result.settings.mode]))


def _expression_flags(result: Result) -> Flags:
    yield _framework(result)
    if result.settings.dtype:
        yield "--dtype", result.settings.dtype
    if result.case:
        yield "--size", ",".join(f"{name}={size}" for name, size in result.case.items())
    if result.findings or any(map(is_probe, result.variants)):
        yield "--diagnose", None


def _graph_flags(result: Result) -> Flags:
    yield _framework(result)
    if _has_library(result):
        yield "--openvx-lib", "PATH/TO/libopenvx.so"
    if "width" in result.case:
        yield "--resolution", f"{result.case['width']}x{result.case.get('height')}"
    if "depths" in result.case:
        yield "--framework-chain-depths", result.case["depths"]


def _benchmark_flags(result: Result) -> Flags:
    # With no validator, only the other implementations can check the baseline.
    if result.framework != result.about.baseline or "validator" in spec_fields(result.about.text):
        yield "--implementation", ",".join(dict.fromkeys(filter(None, [result.about.baseline, result.framework])))
    if resources := _required_resources(result.about.text, result.framework):
        yield "--resources", resources


@cache
def _required_resources(text: str, name: str) -> str:
    listed = spec_fields(text).get("implementations")
    for each in listed if isinstance(listed, list) else []:
        if isinstance(each, dict) and each.get("name") == name:
            return ",".join(names_in(each.get("requires")))
    return ""


_FLAGS_OF_KIND = {"expression": _expression_flags, "graph": _graph_flags, "benchmark": _benchmark_flags}
