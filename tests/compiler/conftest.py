import pytest

from specc.compiler.linalg import search, steps


@pytest.fixture
def every_rewrite_at_any_size(monkeypatch):
    """Some rewrites are held back until they save enough to pay for their extra calls."""
    monkeypatch.setattr(search, "GUARDED_FLOPS", 0)
    monkeypatch.setattr(steps, "HALF_SYMM_OVERHEAD", 0)
