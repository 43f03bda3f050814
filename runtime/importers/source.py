"""What every importer starts from, and how it makes a result."""

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from specc.schema import Spec, find_specs, read_spec

from ..results.model import Key, Result

# Far beyond any real time, and near enough for products and ratios of times to stay finite.
SHORTEST_TIME, LONGEST_TIME = 1e-15, 1e9


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    label: str | None
    # The output folder of the tool that wrote it.
    root: Path | None

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]

    def result(self, tool: str, key: Key, created: str, **fields: Any) -> Result:
        """Its label keeps it from hiding one of specc's own with the same key."""
        settings = replace(key.settings, label=self.label or key.settings.label or tool)
        return Result(
            **replace(key, settings=settings).key_fields(),
            run="",
            created=created,
            fingerprint=self.fingerprint,
            checked=False,
            imported=tool,
            **fields,
        )


def timestamp(written: str | None, place: str = "") -> str:
    """A time with no zone is taken for UTC, and a missing one is now."""
    try:
        moment = datetime.fromisoformat(written) if written else datetime.now(UTC)
    except ValueError:
        raise ValueError(f"{place} is {written!r:.60}, which is no ISO date and time") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="microseconds")


def checked_time(seconds: float, place: str) -> float:
    if not SHORTEST_TIME <= seconds <= LONGEST_TIME:
        raise ValueError(f"{place} is {seconds:g} s, which no call can take")
    return seconds


def path_part(name: str) -> str:
    """A name from a file as one part of a spec's id, which becomes a folder among the results."""
    return re.sub(r"\W+", "_", name.lower()).strip("_")[:60] or "unnamed"


def shipped_specs(suite: str) -> dict[str, Spec]:
    """By id. An imported result that takes such an id pairs with specc's own."""
    return {file.id: spec for file in find_specs([f"builtin:{suite}"]) if (spec := read_spec(file.path).spec)}
