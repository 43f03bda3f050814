"""The kinds of spec, each turned into an experiment."""

from specc.schema import SpecFile

from . import expression
from .interface import Experiment, Kind

KINDS: dict[str, Kind] = {"expression": expression}


def load_experiment(file: SpecFile) -> Experiment:
    """Raises SpecError with every fault of the spec."""
    return expression.ExpressionExperiment(file.path, file.id)
