"""An implementation bound to one input."""

import time
from collections.abc import Callable
from functools import partial

from specc.schema import Implementation

from ...errors import CaseFailure
from ...measure.timer import SHORTEST_SAMPLE
from ...results.model import VariantRecord
from ..interface import Accuracy
from .arguments import Arguments, InputSet
from .loading import load_function
from .referee import Referee, digest
from .switches import Switches
from .waiting import Waiter, waiter_for


class FunctionVariant:
    memory_meter: Callable[[Callable[[], object]], int] | None = None

    def __init__(self, implementation: Implementation, inputs: InputSet, referee: Referee, switches: Switches) -> None:
        self.record = VariantRecord(caveats=inputs.caveats)
        self._uses_gpu = "gpu" in implementation.requires
        self.memory_is_visible = not self._uses_gpu
        self._implementation = implementation
        self._inputs = inputs
        self._referee = referee
        self._switches = switches
        self.accepted = referee.accepted
        self._first_arguments: Arguments | None = None
        self._is_checked = False
        self._wait: Waiter | None = None
        self._first_digest: bytes | None = None
        self._is_slow = self._is_checked_again = False
        self._kept: tuple[object, Arguments] | None = None

    def load(self) -> None:
        self._switches.hand_to(None)
        self._function = load_function(self._implementation.function)

    def prepare(self) -> Callable[[], object]:
        self._switches.hand_to(self._implementation.name)
        self.record.caveats = [*self._inputs.caveats, *self._switches.caveats]
        if not self._is_checked:
            # A rival that raised may have left the arguments half changed.
            self._inputs.discard_if_changed()
            self._first_arguments = self._inputs.shared()
            self._inputs.leftovers.overwrite()
            return partial(self._first_call, self._bound(self._first_arguments))
        arguments = self._inputs.fresh() if self.record.changes_inputs else self._inputs.shared()
        call = self._finishing(arguments)
        # A call that is a sample by itself is not made once more just to be checked.
        return partial(self._keep, call, arguments) if self._is_slow and not self._is_checked_again else call

    def _finishing(self, arguments: Arguments) -> Callable[[], object]:
        call, wait = self._bound(arguments), self._wait
        return call if wait is None else lambda: wait(call())

    def _keep(self, call: Callable[[], object], arguments: Arguments) -> None:
        self._kept = call(), arguments

    def _bound(self, arguments: Arguments) -> Callable[[], object]:
        args, kwargs = arguments
        return partial(self._function, *args, **kwargs) if args or kwargs else self._function

    def _first_call(self, call: Callable[[], object]) -> object:
        start = time.perf_counter()
        output = call()
        self._is_slow = time.perf_counter() - start > SHORTEST_SAMPLE
        self._wait = waiter_for(output, self._uses_gpu)
        return output if self._wait is None else self._wait(output)

    def finish(self, output: object) -> Accuracy | None:
        arguments, self._first_arguments = self._first_arguments, None
        changed = arguments if self.begins_to_change_inputs() else None
        self._inputs.leftovers.note(output)
        self._first_digest = digest(output, changed)
        self.record.checked_by, accuracy = self._check(output, changed, self._first_digest)
        # A validator can reach the shared arguments through an output that is a view of them.
        self._inputs.discard_if_changed()
        self._is_checked = True
        return accuracy

    def _check(
        self, output: object, changed: Arguments | None, seen: bytes | None
    ) -> tuple[str | None, Accuracy | None]:
        self._switches.hand_to(None)
        return self._referee.check(self._implementation.name, output, changed, seen)

    def check_again(self) -> None:
        if self._is_checked_again:
            return
        if self._kept is None:
            arguments = self._inputs.fresh() if self.record.changes_inputs else self._inputs.shared()
            self._keep(self._finishing(arguments), arguments)
        assert self._kept is not None
        (output, arguments), self._kept, self._is_checked_again = self._kept, None, True
        self.begins_to_change_inputs()
        changed = arguments if self.record.changes_inputs else None
        # An output that is bit for bit the first needs no second validation, which can take longer than the call.
        if (seen := digest(output, changed)) is None or seen != self._first_digest:
            try:
                self._check(output, changed, seen)
            except CaseFailure as failure:
                raise CaseFailure(
                    failure.status, f"its first output was right, but not a later one: {failure}"
                ) from None
            self._inputs.discard_if_changed()

    def begins_to_change_inputs(self) -> bool:
        if self.record.changes_inputs or not self._inputs.discard_if_changed():
            return False
        self.record.changes_inputs = True
        return True
