"""The runner's view of a function benchmark: its rivals, and how their samples are judged."""

from collections.abc import Mapping

from specc.compiler.targets import get_target
from specc.schema import BenchmarkSpec, Implementation, SpecFile, spec_text

from ...errors import BadCall
from ...results.machine import usable_cores
from ...results.model import About, Settings, VariantRecord
from ..interface import Case, Explanation, Options
from ..series import Rival
from .doubts import why_unchecked
from .scoring import SpeedupJudge
from .sources import shown_source, survey_sources


class BenchmarkExperiment:
    kind = "benchmark"

    def __init__(self, file: SpecFile, spec: BenchmarkSpec) -> None:
        self.spec = spec
        self._path = file.path.absolute()
        self._id = file.id
        self.about = About(
            spec.name, spec.description, spec.group, spec_text(file.path), xlabel=spec.xlabel, baseline=spec.baseline
        )

    def summary(self) -> str:
        return ", ".join(
            each.name + (f" (requires {', '.join(sorted(each.requires))})" if each.requires else "")
            for each in self.spec.implementations
        )

    def explain(self, options: Options) -> Explanation:
        raise BadCall(f"{self._id} is a function benchmark, which has no plans to explain")

    def cases(self, options: Options) -> list[Case]:
        """One series for each number of threads."""
        if not any(rival.wanted for rival in self.rivals(options)):
            return []
        sources = survey_sources(self._path, self.spec)
        return [
            Case(
                spec=self._id,
                kind=self.kind,
                framework="",
                case={},
                settings=Settings(None, "cpu", threads, None, options.cache, options.label),
                path=str(self._path),
                digest=sources.digest,
                seed=options.seed,
                details={"code_digest": sources.code_digest},
            )
            for threads in options.threads or [usable_cores()]
        ]

    def rivals(self, options: Options) -> list[Rival]:
        return [self._rival(implementation, options) for implementation in self.spec.implementations]

    def _rival(self, implementation: Implementation, options: Options) -> Rival:
        name = implementation.name
        resources = {*options.resources, *(["gpu"] if options.device == "gpu" else [])}
        missing = ",".join(sorted(implementation.requires - resources))
        source = shown_source(implementation, self.spec.folder)
        return Rival(
            name=name,
            device="gpu" if "gpu" in implementation.requires else "cpu",
            record=VariantRecord(source=source, description=implementation.description),
            excuse=f"it needs --resources {missing}" if missing else None,
            wanted=not options.implementations or name in options.implementations,
            is_reference=self.spec.validator is None and name == self.spec.baseline,
        )

    def environment(self, case: Case) -> Mapping[str, str]:
        threads = case.settings.threads
        return {
            **get_target("numpy").environment(threads, "cpu"),
            "NUMBA_NUM_THREADS": str(threads),
            "PJRT_NPROC": str(threads),
            # The order of a set of strings is part of an input.
            "PYTHONHASHSEED": str(case.seed % 2**32),
            # With assertions off, most validators would pass anything.
            "PYTHONOPTIMIZE": "",
        }

    def judge(self, variants: Mapping[str, VariantRecord], case: Case) -> SpeedupJudge:
        return SpeedupJudge(self.spec.baseline, case.case)

    def why_unchecked(self, name: str, passed: Mapping[str, VariantRecord]) -> str | None:
        return why_unchecked(name, self.spec.baseline, passed)
