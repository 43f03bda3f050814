"""Which results may take an input's memory, and how much memory a plan needs."""

from collections.abc import Iterator
from dataclasses import replace

from .kernels import Slot
from .plan import Call, Plan, schedule


def last_readers(plan: Plan) -> dict[Call, Call]:
    """For each owner of memory that is not returned, the last step that reads it."""
    last = {source.owner: call for call in plan.steps for source in call.inputs}
    for output in plan.outputs:
        last.pop(output.owner, None)
    return last


def _is_whole(view: Call) -> bool:
    while view.traits.aliases:
        if view.kernel in ("index", "diagonal"):
            return False
        view = view.arguments[0]
    return True


def _overwritable(call: Call, last: dict[Call, Call]) -> Iterator[Slot]:
    owners = [source.owner for source in call.inputs]
    for slot, source in call.slots():
        owner = source.owner
        if slot not in call.traits.overwrites or owner.traits.inline or last.get(owner) is not call:
            continue
        # An elementwise kernel may read the very array that it overwrites.
        readers = [each for each in call.inputs if each.owner is owner]
        alone = owners.count(owner) == 1 or (call.kernel in ("add", "multiply") and readers == [source] * 2)
        if alone and source.shape == call.shape and call.shape and _is_whole(source):
            yield slot


def overwrite_temporaries(plan: Plan) -> Plan:
    """Operands are never overwritten: only a temporary is, by the last step that reads it."""
    last = last_readers(plan)
    for call in plan.steps:
        call.overwrite = next(_overwritable(call, last), None)
    return plan


def detach_outputs(plan: Plan, written: Plan) -> Plan:
    """Copy an output that would share memory with an operand or another output, where as written it does not."""
    outputs: list[Call] = []
    for output, original in zip(plan.outputs, written.outputs, strict=True):
        earlier = zip(outputs, written.outputs, strict=False)
        shared = any(output.owner is each.owner and original.owner is not its.owner for each, its in earlier)
        if shared or (output.owner.kernel == "operand" and original.owner.kernel != "operand"):
            output = Call("copy", (output,), output.shape)
        outputs.append(output)
    return replace(plan, calls=schedule(outputs), outputs=tuple(outputs))


def peak_elements(plan: Plan) -> int:
    """The most that its temporaries and outputs hold at once, if each is freed after its last use."""
    last = last_readers(plan)
    held = peak = 0
    for call in plan.steps:
        made = 0 if call.traits.aliases else call.size
        peak = max(peak, held + (made if call.overwrite is None else 0))
        freed = {source.owner for source in call.inputs if last.get(source.owner) is call}
        held += made - sum(owner.size for owner in freed if not owner.traits.inline)
    return max(peak, peak_elements(plan.fallback) if plan.fallback else 0)
