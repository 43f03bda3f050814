"""Everything that can be wrong with a spec without running it."""

from collections.abc import Mapping
from itertools import product

from specc.schema import ExpressionSpec, Fault, Position, SpecError, SpecSource, read_spec_as

from .linalg.problem import Analyser


def check_spec(source: SpecSource, sizes: Mapping[str, int] | None = None) -> ExpressionSpec:
    """Raises one SpecError with every fault: of the YAML, the syntax, and the shapes at each size of a sweep."""
    reading = read_spec_as(source, ExpressionSpec)
    faults = list(reading.faults)
    if spec := reading.spec:
        analyser = Analyser(spec)
        swept = [name for name, values in spec.sizes.items() if len(values) > 1 and name not in (sizes or {})]
        found: dict[Position, list[Fault]] = {}
        for number, values in enumerate(product(*(spec.sizes[name] for name in swept))):
            case = dict(zip(swept, values, strict=True))
            try:
                analyser.at({**case, **(sizes or {})})
            except SpecError as error:
                # A fault that the first case does not have belongs to the sizes that bring it out.
                where = f" (at {', '.join(f'{name} = {value}' for name, value in case.items())})" if number else ""
                fresh = [fault for fault in error.faults if fault.position not in found]
                for fault in fresh:
                    found.setdefault(fault.position, []).append(
                        Fault(fault.position, fault.message + where, fault.help)
                    )
        faults += [fault for group in found.values() for fault in group]
    if faults or spec is None:
        raise SpecError(faults)
    return spec
