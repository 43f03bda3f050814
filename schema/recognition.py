"""Tells specs from the other YAML in a folder.

It looks at the keys in the raw text, since a spec with a mistake may not be valid YAML at all.
"""

import re
from pathlib import Path

from .benchmark import BENCH_FILES
from .limits import MAX_FILE_BYTES
from .loader import KINDS
from .validation import json_schema
from .wording import nearest

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_KEY = re.compile(r"""\b(\w+)["']?[ \t]*:""")
_LEADING_KEY = re.compile(r"""^([ \t]*)["']?(\w+)["']?[ \t]*[:=]""", re.MULTILINE)
_KIND = re.compile(r"""\bkind["']?[ \t]*:\s*["']?(\w+)""")
# Kubernetes and some CI systems have a `kind` too.
_FOREIGN_KEYS = {"apiversion", "jobs", "steps"}


def may_be_spec(path: Path) -> bool:
    """False only for what is plainly no spec. A file that cannot be read may be one."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES)
    except OSError:
        return True
    # Keys are ASCII, and so are found in any encoding once the other bytes are dropped.
    text = _COMMENT.sub("", content.decode("ascii", "ignore").replace("\0", "").replace("\r", "\n").lower())
    if KINDS.keys() & _KIND.findall(text):
        return True
    keys = set(_KEY.findall(text))
    top_keys = keys if text.lstrip().startswith("{") else _least_indented_keys(text)
    if ("kind" in top_keys or path.name in BENCH_FILES) and not top_keys & _FOREIGN_KEYS:
        return True
    for kind in KINDS:
        own_keys = set(json_schema(kind)["required"]) - {"kind", "name"}
        if own_keys <= keys or own_keys & top_keys or own_keys <= {nearest(key, own_keys) for key in top_keys}:
            return True
    return False


def _least_indented_keys(text: str) -> set[str]:
    found = _LEADING_KEY.findall(text)
    least = min((len(indent) for indent, _ in found), default=0)
    return {key for indent, key in found if len(indent) == least}
