"""The kinds of spec, each turned into an experiment.

A kind is registered in three places: `schema.loader.KINDS`, `KINDS` here, and `report.views.VIEWS`.
A flag of its own is a field of `Options`, an option of `specc run`, and an entry in its `FLAGS`.
"""

from specc.compiler.checking import program_faults
from specc.schema import SpecFile, read_spec

from . import benchmark, expression, graph
from .interface import Experiment, Kind

KINDS: dict[str, Kind] = {
    "expression": expression,
    "benchmark": benchmark,
    "graph": graph,
}


def load_experiment(file: SpecFile) -> Experiment:
    """Runs none of the spec's code. Raises SpecError with every fault."""
    reading = read_spec(file.path)
    return KINDS[reading.kind].load(file, reading.whole(program_faults))
