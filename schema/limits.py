"""Limits on a spec, far above real use, so that any input is read or refused quickly."""

from .errors import Fault, Position, SpecError

MAX_FILE_BYTES = 1_000_000
# Values, characters and depth are counted with every alias expanded.
MAX_VALUES = 50_000
MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 32
MAX_SWEEP_CASES = 10_000
# The expression schema has it too, for the numbers that are typed.
MAX_LENGTH = 10**12


class Budget:
    """Counts the keys and values of one spec as they are read, and raises SpecError past a limit."""

    def __init__(self) -> None:
        self._values = 0
        self._characters = 0

    def spend(self, position: Position, depth: int, characters: int = 0) -> None:
        self._values += 1
        self._characters += characters
        if depth > MAX_DEPTH:
            excess = f"is nested more than {MAX_DEPTH} deep"
        elif self._values > MAX_VALUES:
            excess = f"expands to more than {MAX_VALUES:,} values"
        elif self._characters > MAX_CHARACTERS:
            excess = f"expands to more than {MAX_CHARACTERS:,} characters"
        else:
            return
        raise SpecError([Fault(position, f"the spec {excess}")])
