"""The typed form of a function benchmark."""

from dataclasses import dataclass
from pathlib import Path

# A spec with one of these names needs no `kind`, and has its folder's id.
BENCH_FILES = ("bench.yaml", "bench.yml", "bench.YAML", "bench.YML")


@dataclass(frozen=True)
class FunctionName:
    """`file.py:name`, or `package.module:name`."""

    home: str
    name: str
    # None for a module.
    file: Path | None

    def __str__(self) -> str:
        return f"{self.home}:{self.name}"


@dataclass(frozen=True)
class Implementation:
    name: str
    description: str
    function: FunctionName
    requires: frozenset[str]


@dataclass(frozen=True)
class BenchmarkSpec:
    folder: Path
    name: str
    description: str
    group: str | None
    xlabel: str
    input_generator: FunctionName
    validator: FunctionName | None
    tolerance: float | None
    baseline: str
    implementations: tuple[Implementation, ...]
    threshold: float | None = None

    @property
    def functions(self) -> list[FunctionName]:
        named = [self.input_generator, self.validator, *(each.function for each in self.implementations)]
        return [function for function in named if function]
