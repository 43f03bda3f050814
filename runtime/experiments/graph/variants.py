"""The variants that scenarios are made of."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from specc.compiler.targets import FrameworkUnavailable
from specc.compiler.targets.engine import Instance, Unsupported
from specc.compiler.targets.openvx.library import CallFailed

from ...errors import CaseFailure
from ...results.model import VariantRecord
from ..interface import Accuracy

if TYPE_CHECKING:
    from .stage import Loaded

Call = Callable[[], object]
Readings = Mapping[str, float]

# Starts the name of a reading that is a sentence on the checked output. Only readings leave a worker after the check.
FINDING = "finding: "
QUIET_SECONDS = 0.002
# Threads that poll for ever would otherwise be waited for for ever.
SECONDS_TO_SETTLE = 0.5


@contextmanager
def as_case_failures() -> Iterator[None]:
    try:
        yield
    except Unsupported as reason:
        raise CaseFailure("skipped", str(reason)) from None
    except (CallFailed, FrameworkUnavailable) as error:
        raise CaseFailure("error", str(error)) from None


def settle() -> None:
    """Waits until no other thread is working. AMD's library goes on running a graph that has been waited for."""
    deadline = time.monotonic() + SECONDS_TO_SETTLE
    while time.monotonic() < deadline:
        before = time.process_time() - time.thread_time()
        time.sleep(QUIET_SECONDS)
        if time.process_time() - time.thread_time() - before < QUIET_SECONDS / 10:
            return


class Trial:
    """A variant from its parts.

    `arrange` gives the timed call, `check` raises CaseFailure or gives the error, and `after` takes a sample's
    readings. `wind_down` ends what a call left running.
    The graphs in `warm` run before each sample that is a single call, as that cannot warm itself.
    """

    # An engine takes its memory when it verifies, so a call's peak would say nothing.
    memory_is_visible = False
    memory_meter: Callable[[Call], int] | None = None

    def __init__(
        self,
        arrange: Callable[[], Call],
        check: Callable[["Trial"], float | None],
        *,
        wind_down: Callable[[], object] = dict,
        after: Callable[[], Readings] = dict,
        single_use: bool = False,
        warm: Sequence["Loaded"] = (),
    ) -> None:
        self.record = VariantRecord()
        self.name = ""
        self.single_use = single_use
        # Untimed runs between the check and the first sample.
        self.warm_ups = 0
        self._arrange, self._check, self._after = arrange, check, after
        self.wind_down, self._warm = wind_down, warm
        self._is_checked = False

    def prepare(self) -> Call:
        with as_case_failures():
            # Not while it is being checked, as this run would leave the right output there.
            for graph in self._warm if self._is_checked and self.single_use else ():
                graph.instance.process()
            call = self._arrange()
        # A library may refuse a call only once it is made. Later calls go without the wrapper.
        return call if self._is_checked else as_case_failures()(call)

    def after_sample(self) -> Readings:
        with as_case_failures():
            readings = self._after()
            self.wind_down()
            return readings

    def run_again(self) -> None:
        self.prepare()()

    def finish(self, output: object) -> Accuracy | None:
        with as_case_failures():
            error = self._check(self)
        self._is_checked = True
        for _ in range(self.warm_ups):
            as_case_failures()(self.run_again)()
            self.after_sample()
        return None if error is None else Accuracy(error, None)


def check_outputs(trial: Trial, graphs: Sequence["Loaded"]) -> float:
    """After the first run, and after another on new input, which catches a graph that computes only once."""
    errors = []
    for is_first in (True, False):
        if not is_first:
            for each in graphs:
                each.instance.write(each.answers.new.inputs)
            trial.run_again()
        trial.wind_down()
        for each in graphs:
            reference = each.answers.timed if is_first else each.answers.new
            errors.append(each.answers.require(each.instance.read(), reference, trial.name))
    for each in graphs:
        each.fill()
        trial.record.readings |= {FINDING + text: [1] for text in sorted(each.answers.findings)}
    return max(errors)


def running(
    graphs: Sequence["Loaded"],
    arrange: Callable[..., Call],
    *,
    wind_down: Callable[[], object] = dict,
    after: Callable[[], Readings] = dict,
    single_use: bool = False,
) -> Trial:
    """A call that runs each of the graphs. `arrange` is given their instances."""
    trial = Trial(
        lambda: arrange(*(each.ready() for each in graphs)),
        lambda trial: check_outputs(trial, graphs),
        wind_down=wind_down,
        after=after,
        single_use=single_use,
        warm=graphs,
    )
    trial.record.mode = graphs[0].way.value
    trial.record.kernels = [node.kernel.name for node in graphs[0].instance.graph.nodes]
    return trial


def its_process(instance: Instance) -> Call:
    return instance.process


def processing(graph: "Loaded", after: Callable[[], Readings] = dict) -> Trial:
    return running([graph], its_process, after=after)


def run_and_check(graph: "Loaded", name: str) -> float:
    """For a variant whose own call does not run the graph."""
    trial = processing(graph)
    trial.name = name
    trial.run_again()
    return check_outputs(trial, [graph])
