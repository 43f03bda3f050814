"""`-e FORMULA NAME=SHAPE...`: an expression spec with no file."""

import hashlib
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click
import yaml

from specc.schema import SpecFile

from ..errors import BadCall

_HELP = "write A=1000x1000, x=1000, S=500x500:spd, a=scalar, a=0.5 or X=data.npy"

formula_option = click.option(
    "-e",
    "--expression",
    "formula",
    metavar="FORMULA",
    help=f"A formula in place of a spec. The arguments are then its operands: {_HELP}.",
)


def inline_spec(formula: str, operands: Sequence[str]) -> SpecFile:
    """Workers read their spec from a file, so one exists for as long as the command runs."""
    from specc.compiler import check_spec

    declared: dict[str, object] = {}
    for operand in operands:
        name, equals, value = (part.strip() for part in operand.partition("="))
        if not equals or name in declared:
            raise BadCall(f"operand {name} is given twice" if equals else f"{operand!r} is no operand: {_HELP}")
        declared[name] = _declaration(value, operand)
    title = " ".join(formula.split())
    document = {"kind": "expression", "name": title, "operands": declared, "expression": formula}
    # Faults then point into the formula, and not into a file that is gone.
    check_spec(document)
    text = yaml.safe_dump(document, sort_keys=False)
    folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory(prefix="specc-"))
    path = Path(folder, "formula.yaml")
    path.write_text(text, encoding="utf-8")
    return SpecFile(path, f"inline/{hashlib.sha256(text.encode()).hexdigest()[:8]}")


def _declaration(value: str, operand: str) -> dict[str, object]:
    # A Windows path has a colon too, so only plain words count as properties.
    found = re.fullmatch(r"(.*?)((?::[\w,]+)*)", value, re.DOTALL)
    assert found
    what, properties = found[1], {"properties": re.findall(r"\w+", found[2])}
    if what.lower().endswith(".npy"):
        return {"file": str(Path(what).expanduser().absolute()), **properties}
    if re.fullmatch(r"\d+(\s*[xX×]\s*\d+)?", what):
        return {"shape": [int(length) for length in re.findall(r"\d+", what)], **properties}
    if what.lower() == "scalar":
        return {"shape": [], **properties}
    try:
        return {"value": float(what), **properties}
    except ValueError:
        raise BadCall(f"cannot read {operand!r}: {_HELP}") from None
