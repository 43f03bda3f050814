"""Identities that give the search other terms of the same value. A new rewrite is one decorated function."""

from . import blocks, inverses, low_rank, motion, sums
from .registry import RULES, rewritten

GUARDED_RULES = frozenset(rule.name for rule in RULES if rule.guarded)

__all__ = ["GUARDED_RULES", "blocks", "inverses", "low_rank", "motion", "rewritten", "sums"]
