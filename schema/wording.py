"""Pieces that many messages share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

QUOTING_HELP = "put the text in quotes, or write `|` and indent the text on the lines below"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a slip for."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if word.lower() in by_lower_case:
        return by_lower_case[word.lower()]
    matches = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[matches[0]] if matches else None


def choices_help(word: str, choices: Collection[str]) -> str:
    listing = f"choose from {', '.join(choices)}"
    match = nearest(word, choices)
    if not match:
        return listing
    return f"did you mean '{match}'?" + (f" Otherwise {listing}" if len(choices) > 1 else "")


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:59] + "…")


def key_path(path: Iterable[str | int]) -> str:
    """`operands.A.shape[0]`"""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
