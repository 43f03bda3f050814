"""Figures as people read them."""

from collections.abc import Mapping


def format_seconds(seconds: float) -> str:
    for unit, scale in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:.0f} s"


def format_bytes(count: float) -> str:
    for unit, scale in (("TB", 10**12), ("GB", 10**9)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return f"{count / 10**6:.1f} MB"


def format_point(point: Mapping[str, object]) -> str:
    return ", ".join(
        f"{name}={'/'.join(value) if isinstance(value, list) else value}"
        for name, value in point.items()
        if value != []
    )
