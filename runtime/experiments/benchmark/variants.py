"""An implementation bound to one input, and the check of its output."""

import hashlib
import pickle
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from specc.schema import BenchmarkSpec, Implementation

from ...errors import CaseFailure, users_traceback
from ...measure.timer import SLOW_CALL
from ...results.model import VariantRecord
from ..interface import Accuracy
from .arguments import Arguments, InputSet
from .loading import load_function
from .waiting import Waiter, waiter_for


class Referee:
    """Checks the outputs for one input. Without a validator, it must see the baseline's first."""

    def __init__(self, spec: BenchmarkSpec, inputs: InputSet) -> None:
        self._spec = spec
        self._inputs = inputs
        self._expected: object = None

    def check(self, name: str, output: object, changed: Arguments | None) -> tuple[str | None, Accuracy | None]:
        """What checked it, and its error if that is known. `changed` is its arguments, if it changed them."""
        if self._spec.validator:
            self._validate(load_function(self._spec.validator), output)
            return "validator", None
        from .agreement import compare, on_host

        # The answer of a function that works in place is in its arguments.
        answer = on_host(changed if output is None else output)
        if name == self._spec.baseline and self._expected is None:
            self._expected = answer
        elif self._expected is not None and len(self._spec.implementations) > 1:
            return "baseline", compare(answer, self._expected, self._spec.tolerance)
        return None, None

    def _validate(self, validator: Callable[..., Any], output: object) -> None:
        try:
            # Its own copy: the output may be a view of the shared one, and a validator may work in place.
            verdict = validator(*self._inputs.fresh(), output)
        except AssertionError as error:
            raise CaseFailure("wrong", f"the validator refused its output\n{users_traceback(error)}") from None
        except (Exception, SystemExit) as error:
            raise CaseFailure("error", f"the validator failed on its output\n{users_traceback(error)}") from None
        if (isinstance(verdict, bool) or getattr(verdict, "dtype", None) == np.bool_) and not np.all(verdict):
            raise CaseFailure("wrong", "the validator returned False")


class FunctionVariant:
    memory_meter: Callable[[Callable[[], object]], int] | None = None

    def __init__(self, implementation: Implementation, inputs: InputSet, referee: Referee) -> None:
        self.record = VariantRecord(caveats=inputs.caveats)
        self._uses_gpu = "gpu" in implementation.requires
        self.memory_is_visible = not self._uses_gpu
        self._implementation = implementation
        self._inputs = inputs
        self._referee = referee
        self._first_arguments: Arguments | None = None
        self._is_checked = False
        self._wait: Waiter | None = None
        self._first_digest: bytes | None = None
        self._is_slow = self._is_checked_again = False
        self._kept: tuple[object, Arguments] | None = None

    def load(self) -> None:
        self._function = load_function(self._implementation.function)

    def prepare(self) -> Callable[[], object]:
        if not self._is_checked:
            # A rival that raised may have left the arguments half changed.
            self._inputs.discard_if_changed()
            self._first_arguments = self._inputs.shared()
            return partial(self._first_call, self._bound(self._first_arguments))
        arguments = self._inputs.fresh() if self.record.changes_inputs else self._inputs.shared()
        call = self._finishing(arguments)
        # A slow call is not made once more just to be checked.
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
        self._is_slow = time.perf_counter() - start > SLOW_CALL
        self._wait = waiter_for(output, self._uses_gpu)
        return output if self._wait is None else self._wait(output)

    def finish(self, output: object) -> Accuracy | None:
        arguments, self._first_arguments = self._first_arguments, None
        changed = arguments if self.begins_to_change_inputs() else None
        self._first_digest = _digest(output, changed)
        self.record.checked_by, accuracy = self._referee.check(self._implementation.name, output, changed)
        # A validator can reach the shared arguments through an output that is a view of them.
        self._inputs.discard_if_changed()
        self._is_checked = True
        return accuracy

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
        if self._first_digest is None or _digest(output, changed) != self._first_digest:
            try:
                self._referee.check(self._implementation.name, output, changed)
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


def _digest(*values: object) -> bytes | None:
    """An output that is bit for bit the first one needs no second validation, which can take longer than the call."""
    digest = hashlib.sha1(usedforsecurity=False)
    try:
        digest.update(pickle.dumps(values, protocol=5, buffer_callback=lambda buffer: digest.update(buffer.raw())))
    except Exception:
        return None
    return digest.digest()
