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
_LEADING_KEY = re.compile(r"""^([ \t]*(?:- +)?)["']?([\w.-]+)["']?[ \t]*[:=]""", re.MULTILINE)
_KIND = re.compile(r"""\bkind["']?[ \t]*:\s*["']?(\w+)""")
_MATRIX_FORMULA = re.compile(r"[\w)\]] @ [a-z(]|\b(?:inv|solve)\(")
# Of Kubernetes and CI systems, whose files may hold any other key.
_FOREIGN_KEYS = {"apiversion", "jobs", "steps"}
# Keys of specs that any tool's files may have.
_COMMON_KEYS = {"kind", "name", "description", "group", "category", "threshold", "outputs", "tolerance", "baseline"}


def may_be_spec(path: Path) -> bool:
    """False only for what is plainly no spec. A file that cannot be read may be one."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES)
    except OSError:
        return True
    # Keys are ASCII, and so are found in any encoding once the other bytes are dropped.
    text = _COMMENT.sub("", content.decode("ascii", "ignore").replace("\0", "").replace("\r", "\n").lower())
    top_keys = set(_KEY.findall(text)) if text.lstrip().startswith("{") else _least_indented_keys(text)
    if "kind" in top_keys and "apiversion" not in top_keys and any(nearest(k, KINDS) for k in _KIND.findall(text)):
        return True
    if not top_keys & _FOREIGN_KEYS:
        if path.name in BENCH_FILES or ("expression" in top_keys and _MATRIX_FORMULA.search(text)):
            return True
        # A slip in the indentation can put a key at any depth.
        keys = set(_KEY.findall(text))
        if any(_essential_keys(kind) <= keys for kind in KINDS):
            return True
    return any(_has_keys_of(kind, top_keys) for kind in KINDS)


def _essential_keys(kind: str) -> set[str]:
    return set(json_schema(kind)["required"]) - _COMMON_KEYS


def _has_keys_of(kind: str, top_keys: set[str]) -> bool:
    """One key such as `expression` or `inputs` among strangers proves nothing: alert rules and workflows have them."""
    meant = {nearest(key, json_schema(kind)["properties"]) for key in top_keys if not key.startswith("x-")}
    telling = meant - _COMMON_KEYS - {None}
    return bool(telling & _essential_keys(kind)) and (len(telling) > 1 or None not in meant)


def _least_indented_keys(text: str) -> set[str]:
    found = _LEADING_KEY.findall(text)
    least = min((len(indent) for indent, _ in found), default=0)
    return {key for indent, key in found if len(indent) == least}
