"""Everything that can be wrong with a spec without running it. Each kind's checker loads on first use."""

from collections.abc import Mapping
from itertools import product

from specc.schema import ExpressionSpec, Fault, GraphSpec, Position, Spec, SpecError, SpecSource, read_spec_as


def check_spec(source: SpecSource, sizes: Mapping[str, int] | None = None) -> ExpressionSpec:
    """Raises one SpecError with every fault: of the YAML, the syntax, and the shapes at each size of a sweep."""
    return read_spec_as(source, ExpressionSpec).whole(lambda spec: program_faults(spec, sizes))


def program_faults(spec: Spec, sizes: Mapping[str, int] | None = None) -> list[Fault]:
    """The faults of a spec's formulas or graph, at `sizes` or else at each of its own."""
    if isinstance(spec, GraphSpec):
        from .compiled_graph import asked_resolutions
        from .vision.checker import graph_faults

        return graph_faults(spec, asked_resolutions(sizes) or spec.resolutions)
    return _formula_faults(spec, sizes or {}) if isinstance(spec, ExpressionSpec) else []


def _formula_faults(spec: ExpressionSpec, sizes: Mapping[str, int]) -> list[Fault]:
    from .linalg.problem import Analyser

    analyser = Analyser(spec)
    swept = [name for name, values in spec.sizes.items() if len(values) > 1 and name not in sizes]
    found: dict[Position, list[Fault]] = {}
    for number, values in enumerate(product(*(spec.sizes[name] for name in swept))):
        case = dict(zip(swept, values, strict=True))
        try:
            analyser.at({**case, **sizes})
        except SpecError as error:
            # A fault that the first case does not have belongs to the sizes that bring it out.
            where = f" (at {', '.join(f'{name} = {value}' for name, value in case.items())})" if number else ""
            fresh = [fault for fault in error.faults if fault.position not in found]
            for fault in fresh:
                found.setdefault(fault.position, []).append(Fault(fault.position, fault.message + where, fault.help))
    return [fault for group in found.values() for fault in group]
