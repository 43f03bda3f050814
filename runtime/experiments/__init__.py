"""The kinds of spec, each turned into an experiment.

A kind is a package here, under the name that `schema.loader.KINDS` and `report.views.VIEWS` give it.
A flag of its own is a field of `Options`, an option of `specc run`, and an entry in its `FLAGS`.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from specc.schema import SpecFile, loader, read_spec

from .interface import Experiment, Kind

if TYPE_CHECKING:
    from . import benchmark, expression, graph

    _EACH_IS_A_KIND: list[Kind] = [expression, benchmark, graph]


@cache
def _package(name: str) -> Kind:
    return import_module(f".{name}", __name__)


class _Kinds(Mapping[str, Kind]):
    """Each is imported on first use: most commands, and every worker, need only one."""

    def __getitem__(self, name: str) -> Kind:
        if name not in self:
            raise KeyError(name)
        return _package(name)

    def __contains__(self, name: object) -> bool:
        return name in loader.KINDS

    def __iter__(self) -> Iterator[str]:
        return iter(loader.KINDS)

    def __len__(self) -> int:
        return len(loader.KINDS)


KINDS = _Kinds()


def load_experiment(file: SpecFile) -> Experiment:
    """Runs none of the spec's code. Raises SpecError with every fault."""
    from specc.compiler.checking import program_faults

    reading = read_spec(file.path)
    return KINDS[reading.kind].load(file, reading.whole(program_faults))
