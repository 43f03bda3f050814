"""A worker's view of an expression case: the compiler's programs, bound to their operands."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from specc.compiler import Program, analyse, check_spec, variant_programs
from specc.compiler.programs import blas_target, diagnostic_programs, warm_up
from specc.compiler.targets import FrameworkUnavailable, Target, get_target

from ...errors import CaseFailure
from ...measure.memory import PeakMemory
from ...results.model import Settings, VariantRecord
from ..interface import Accuracy, Case, Platform
from .check import Mismatch
from .diagnosis import is_probe
from .experiment import spec_digest
from .footprint import refuse_if_too_large
from .inputs import Inputs, make_inputs
from .scoring import REFERENCES

# Read and written once, this is several times any GPU's L2 cache.
GPU_FLUSH_BYTES = 256 * 2**20


@cache
def _start_once(framework: str, settings: Settings) -> str | None:
    """Why the framework cannot run, if it cannot. Even a start that failed must not be repeated."""
    try:
        target = get_target(framework)
        target.start(settings.threads, settings.device, settings.dtype or "float64")
        if settings.mode in target.modes:
            warm_up(target, settings.mode, settings.device)
    except FrameworkUnavailable as error:
        return str(error)
    except Exception as error:
        return f"{framework} failed to start: {type(error).__name__}: {error}"
    return None


def _started(framework: str, settings: Settings) -> Target:
    if reason := _start_once(framework, settings):
        raise CaseFailure("error", reason)
    return get_target(framework)


@cache
def _pools_memory(target: Target) -> bool:
    """Whether the framework keeps freed arrays for reuse, which hides what a call allocates."""
    ones = np.ones(2**21, np.float32)
    array, wait = target.to_device(ones, "cpu"), target.waiter("cpu") or id
    peak = PeakMemory().result(lambda: lambda: wait(array + array))
    return peak is not None and peak < ones.nbytes / 2


@cache
def _gpu_cache_filler(target: Target) -> Any:
    return target.to_device(np.ones(GPU_FLUSH_BYTES // 4, np.float32), "gpu")


def start(case: Case) -> Platform:
    target = _started(case.framework, case.settings)
    versions = target.versions()
    if check_spec(Path(case.path)).reference == "blas":
        versions = _started(blas_target(case.settings.device).name, case.settings).versions() | versions
    return Platform(versions, target.threads_in_effect())


def build(case: Case) -> dict[str, "ProgramVariant"]:
    settings, path = case.settings, Path(case.path)
    spec = check_spec(path)
    if spec_digest(path, spec) != case.digest:
        raise CaseFailure("error", "the spec or one of its files changed after the run began")
    problem = analyse(spec, {name: size for name, size in case.case.items() if isinstance(size, int)}, settings.dtype)
    programs = variant_programs(problem, case.framework, settings.mode, settings.device)
    if len(programs) == len(REFERENCES):
        raise CaseFailure("skipped", f"{case.framework} has none of the interfaces {', '.join(spec.interfaces)}")
    if case.diagnose:
        programs |= diagnostic_programs(problem, case.framework, settings.mode, programs["positive"])
    targets = {program.framework: _started(program.framework, settings) for program in programs.values()}
    for target in targets.values():
        target.reset()
    refuse_if_too_large(problem, programs.values(), case.framework, settings.device)

    inputs = make_inputs(problem, case.seed)
    arrays = {
        framework: {
            name: target.to_device(values.astype(problem.dtype), settings.device)
            for name, values in inputs.operands.items()
        }
        for framework, target in targets.items()
    }
    return {
        name: ProgramVariant(name, program, arrays[program.framework], inputs, settings)
        for name, program in programs.items()
    }


class ProgramVariant:
    def __init__(
        self, name: str, program: Program, arrays: Mapping[str, Any], inputs: Inputs, settings: Settings
    ) -> None:
        device = settings.device
        self._label = f"the {name} {'reference' if name in REFERENCES else 'plan' if is_probe(name) else 'interface'}"
        self._target = get_target(program.framework)
        self._arrays = {parameter: arrays[parameter] for parameter in program.parameters}
        self._inputs = inputs
        self.memory_is_visible = device == "cpu" and not _pools_memory(self._target)
        self.memory_meter = None if self.memory_is_visible else self._target.memory_meter(device)
        self._flushes_gpu = device == "gpu" and settings.cache == "cold"
        fell_back = program.falls_back(list(self._arrays.values()))
        ran = replace(program, plan=program.plan.fallback or program.plan) if fell_back else program
        self.record = VariantRecord(
            source=program.source,
            framework=program.framework,
            mode=program.mode,
            compiled=program.mode != "eager",
            flops=ran.flops,
            kernels=list(ran.kernels),
            fell_back=fell_back,
        )
        compute = partial(program.build(), *self._arrays.values())
        wait = self._target.waiter(device)
        self._call = compute if wait is None else partial(_call_and_wait, compute, wait)
        if wait is not None:
            # Copies to the device may still be under way.
            wait(tuple(self._arrays.values()))

    def prepare(self) -> Callable[[], object]:
        if self._flushes_gpu and (wait := self._target.waiter("gpu")):
            wait(-_gpu_cache_filler(self._target))
        return self._call

    def finish(self, output: object) -> Accuracy:
        to_host = self._target.to_host
        try:
            for name, array in self._arrays.items():
                if not np.array_equal(to_host(array), self._inputs.operands[name]):
                    raise Mismatch(f"changes its operand {name}")
            outputs = output if isinstance(output, tuple) else (output,)
            return self._inputs.checker.check([np.asarray(to_host(each)) for each in outputs])
        except Mismatch as mismatch:
            raise CaseFailure("wrong", f"{self._label} {mismatch}") from None


def _call_and_wait(compute: Callable[[], object], wait: Callable[[Any], object]) -> object:
    output = compute()
    wait(output)
    return output
