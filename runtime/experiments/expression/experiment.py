"""The runner's view of an expression spec: its cases, and how their samples are judged."""

from collections.abc import Mapping
from itertools import product
from math import prod
from pathlib import Path

from specc.compiler import Explanation, Problem, analyse, explain
from specc.compiler.programs import blas_target
from specc.compiler.targets import FRAMEWORKS, get_target
from specc.compiler.targets.engines import ENGINES
from specc.schema import ExpressionSpec, SpecFile, spec_text
from specc.schema.limits import MAX_SWEEP_CASES

from ...errors import BadCall
from ...results.machine import digest_files
from ...results.model import About, Settings, VariantRecord
from ..interface import Case, Options, require_known_sizes
from .scoring import LossJudge

DEFAULT_FRAMEWORK = "numpy"


class ExpressionExperiment:
    kind = "expression"

    def __init__(self, file: SpecFile, spec: ExpressionSpec) -> None:
        self.spec = spec
        self._path = file.path.absolute()
        self._id = file.id
        self.about = About(spec.name, spec.description, spec.group, spec_text(file.path))

    def summary(self) -> str:
        sizes = " ".join(f"{name}={','.join(map(str, values))}" for name, values in self.spec.sizes.items())
        return "; ".join(filter(None, [sizes, self.spec.dtype, ", ".join(self.spec.interfaces)]))

    def explain(self, options: Options) -> Explanation:
        if not (chosen := chosen_modes(options)):
            raise BadCall(f"{options.frameworks[0][0]} runs only graphs: choose from {', '.join(FRAMEWORKS)}")
        require_known_sizes(options.sizes, analyse(self.spec).sizes)
        sizes = {name: values[0] for name, values in options.sizes.items()}
        return explain(analyse(self.spec, sizes, options.dtype), ":".join(chosen[0]))

    def problems(self, options: Options) -> list[Problem]:
        """The spec at each point of its sweep."""
        first = analyse(self.spec, dtype=options.dtype)
        sweep = {
            name: options.sizes.get(name) or self.spec.sizes.get(name, [size]) for name, size in first.sizes.items()
        }
        axes = list(map(dict.fromkeys, sweep.values()))
        if prod(map(len, axes)) > MAX_SWEEP_CASES:
            raise BadCall(f"with --size, the sweep of {self._id} has more than {MAX_SWEEP_CASES:,} cases")
        points = [dict(zip(sweep, values, strict=True)) for values in product(*axes)]
        return [first if point == first.sizes else analyse(self.spec, point, options.dtype) for point in points]

    def cases(self, options: Options) -> list[Case]:
        problems = self.problems(options)
        if any(operand.file for operand in self.spec.operands.values()):
            from .data import check_data_files

            check_data_files(problems[0])
        digest = spec_digest(self._path, self.spec)
        return [
            Case(
                spec=self._id,
                kind="expression",
                framework=framework,
                case=dict(problem.sizes),
                settings=Settings(mode, device, threads, problem.dtype, options.cache, options.label),
                path=str(self._path),
                digest=digest,
                seed=options.seed,
                diagnose=options.diagnose,
            )
            for framework, mode in chosen_modes(options)
            for device in [options.device or get_target(framework).devices[0]]
            for threads in options.threads or [1]
            for problem in problems
        ]

    def environment(self, case: Case) -> Mapping[str, str]:
        # The worker serves other specs too, whose references may run on the device's BLAS.
        settings = case.settings
        targets = blas_target(settings.device), get_target(case.framework)
        return {
            name: value
            for target in targets
            for name, value in target.environment(settings.threads, settings.device).items()
        }

    def judge(self, variants: Mapping[str, VariantRecord], case: Case) -> LossJudge:
        return LossJudge(variants)


def spec_digest(path: Path, spec: ExpressionSpec) -> str:
    return digest_files([path, *(operand.file.path for operand in spec.operands.values() if operand.file)])


def chosen_modes(options: Options) -> list[tuple[str, str]]:
    """Each framework with its own mode, else `--mode` if it has that one, else its default."""
    chosen, offers = [], {}
    for name, mode in options.frameworks or [(DEFAULT_FRAMEWORK, None)]:
        if name not in FRAMEWORKS:
            if name in ENGINES:
                continue  # It is for the graph specs of the same run.
            raise BadCall(f"there is no framework {name!r}: choose from {', '.join(FRAMEWORKS)}")
        modes = get_target(name).modes
        if mode is None:
            offers[name] = modes
            mode = options.mode if options.mode is not None and options.mode in modes else modes[0]
        elif mode not in modes:
            raise BadCall(f"{name} has no mode {mode!r}: choose from {', '.join(modes)}")
        chosen.append((name, mode))
    if chosen and options.mode is not None and all(mode != options.mode for _, mode in chosen):
        listing = "; ".join(f"{name} has {', '.join(modes)}" for name, modes in offers.items())
        raise BadCall(f"--mode {options.mode} applies to no framework here: {listing or 'each names its own'}")
    return list(dict.fromkeys(chosen))
