"""The examples in the README and the docs."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
_PROGRAMS = ("specc", "python", "python3", "pip", "pytest", "eval")


@dataclass(frozen=True)
class Block:
    language: str
    text: str


def blocks(page):
    """A block with no language is `sh` if it starts with a command, and else `text`."""
    found = []
    for language, text in re.findall(
        r"^```(\w*)\n(.*?)^```$", PAGES[page].read_text("utf-8"), re.MULTILINE | re.DOTALL
    ):
        is_command = re.match(rf"(\w+=\S+ )*({'|'.join(_PROGRAMS)}) ", text)
        found.append(Block(language or ("sh" if is_command else "text"), text))
    return found


def commands(text):
    """The words of each, without the variables that are set for it."""
    lines = (part for line in text.replace("\\\n", " ").splitlines() for part in line.split(" && "))
    return [words for line in lines if (words := shlex.split(re.sub(r"^(\w+=\S+ )*", "", line), comments=True))]
