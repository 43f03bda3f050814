"""The runner's view of a graph spec: a case for each engine, scenario and resolution."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from specc.compiler.targets import FrameworkUnavailable
from specc.compiler.targets.engine import IMMEDIATE_MODE
from specc.compiler.targets.engines import default_engine, get_engine
from specc.compiler.targets.openvx import OpenVxEngine
from specc.compiler.vision.checker import build_graph, graph_faults
from specc.compiler.vision.explanation import explain_graph
from specc.schema import Fault, SpecError, SpecFile, find_specs, spec_text
from specc.schema.graph import GraphSpec, Resolution

from ...errors import BadCall, CaseFailure
from ...results.machine import digest_files, usable_cores
from ...results.model import About, Point, Settings, VariantRecord
from ..interface import Case, Explanation, Options
from .engines import chosen_engines, worker_environment
from .judge import ScenarioJudge
from .scenarios import SCENARIOS, Scenario
from .scenarios.verify import DEFAULT_DEPTHS, NEW_PROCESS_ALLOCATOR, VERIFY_CHAIN
from .scores import KERNEL_SETS
from .selection import Tags, is_selected


def spec_digest(path: Path, spec: GraphSpec) -> str:
    return digest_files([path, *(each.file for each in spec.inputs.values() if each.file)])


@cache
def _shipped_texts() -> frozenset[str]:
    return frozenset(spec_text(file.path) for file in find_specs(["builtin:openvx"]))


class GraphExperiment:
    kind = "graph"

    def __init__(self, file: SpecFile, spec: GraphSpec) -> None:
        self.spec = spec
        self._path = file.path.absolute()
        self._id = file.id
        self.about = About(spec.name, spec.description, spec.group, spec_text(file.path))
        # By its text, so that no other graph can change a Vision Score, whatever it is called and wherever it is.
        if spec.feature_set in KERNEL_SETS and self.about.text in _shipped_texts():
            self.about = replace(self.about, feature_set=spec.feature_set, category=spec.category)

    def summary(self) -> str:
        return ", ".join(self.spec.scenarios)

    def explain(self, options: Options) -> Explanation:
        name, mode = options.frameworks[0] if options.frameworks else (default_engine(), None)
        try:
            engine = get_engine(name, mode)
        except (ValueError, FrameworkUnavailable) as error:
            raise BadCall(str(error)) from None
        return explain_graph(self.spec.name, build_graph(self.spec, self._resolutions(options)[0]), engine)

    def tags(self) -> dict[Scenario, Tags]:
        spec = self.spec
        kernels = [node.kernel for node in build_graph(spec, spec.resolutions[0]).nodes]
        names = spec.name, self._path.stem
        is_enhanced = any(kernel.feature_set == "enhanced_vision" for kernel in kernels)
        feature_set = spec.feature_set or ("enhanced_vision" if is_enhanced else "vision")
        return {
            each: Tags(
                "framework" if each.category else feature_set,
                tuple(filter(None, [each.category, spec.category])),
                names,
            )
            for each in (SCENARIOS[name] for name in spec.scenarios)
        }

    def cases(self, options: Options) -> list[Case]:
        resolutions = self._resolutions(options)
        scenarios = [scenario for scenario, tags in self.tags().items() if is_selected(tags, options)]
        self._require_readable_images()
        digest = spec_digest(self._path, self.spec)
        sampling: dict[str, Any] = {"warmup": options.warmup or 0, "single_calls": bool(options.iterations)}
        return [
            Case(
                spec=self._id,
                kind=self.kind,
                framework=engine.name,
                case=point,
                settings=Settings(engine.mode, engine.device, threads, None, options.cache, engine.label),
                path=str(self._path),
                digest=digest,
                seed=options.seed,
                details=sampling | ({"library": engine.library} if engine.library else {}),
            )
            for engine in chosen_engines(options)
            for threads in options.threads or [usable_cores()]
            for scenario in scenarios
            # The framework scenarios compare the modes themselves.
            if engine.mode != IMMEDIATE_MODE or not scenario.category
            for point in _points(scenario, resolutions, options)
        ]

    def require_fit(self, options: Options) -> None:
        """Raises SpecError if the graph cannot exist at a size that is asked for. In a suite, that case is skipped."""
        if faults := graph_faults(self.spec, self._resolutions(options)):
            raise SpecError(faults)

    def _require_readable_images(self) -> None:
        for declared in self.spec.inputs.values():
            if declared.file:
                from .pictures import read_image

                try:
                    # Without OpenCV here, the worker's interpreter may have it, or else says what to install.
                    with suppress(FrameworkUnavailable):
                        read_image(declared.file)
                except CaseFailure as failure:
                    raise SpecError([Fault(declared.position, str(failure))]) from None

    def _resolutions(self, options: Options) -> list[Resolution]:
        """`--size width=…` and `height=…` override one extent of each."""
        try:
            sized = [
                Resolution(width, height)
                for each in options.resolutions or self.spec.resolutions
                for width, height in product(
                    options.sizes.get("width", [each.width]), options.sizes.get("height", [each.height])
                )
            ]
        except ValueError as error:
            raise BadCall(f"--size: {error}") from None
        return list(dict.fromkeys(sized))

    def environment(self, case: Case) -> Mapping[str, str]:
        is_cold_start = case.case["scenario"] == VERIFY_CHAIN.name and case.framework == OpenVxEngine.name
        return worker_environment(case) | (NEW_PROCESS_ALLOCATOR if is_cold_start else {})

    def judge(self, variants: Mapping[str, VariantRecord], case: Case) -> ScenarioJudge:
        return ScenarioJudge(SCENARIOS[str(case.case["scenario"])], case, variants)


def _points(scenario: Scenario, resolutions: list[Resolution], options: Options) -> Iterator[Point]:
    point: Point = {"scenario": scenario.name}
    if scenario is VERIFY_CHAIN:
        point["depths"] = ",".join(map(str, sorted(options.chain_depths or DEFAULT_DEPTHS)))
    if scenario.runs_the_graph:
        yield from ({**point, "width": each.width, "height": each.height} for each in resolutions)
    else:
        yield point
