"""Commands for people who write specs: new and schema."""

import json
import shlex
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import click

from specc.schema import json_schema
from specc.schema.loader import KINDS

from ..errors import BadCall

_KIND = click.Choice(list(KINDS), case_sensitive=False)


@click.command()
@click.argument("kind", type=click.Choice([*KINDS, "result"], case_sensitive=False), required=False)
def schema(kind: str | None) -> None:
    """Print the JSON Schema of specs, of one kind, or of a stored result."""
    click.echo(_schema_text(kind))


def _schema_text(kind: str | None) -> str:
    if kind == "result":
        from ..results.schema import result_schema

        return json.dumps(result_schema(), indent=2)
    if kind:
        return json.dumps(json_schema(kind), indent=2)
    kinds = [dict(json_schema(each)) for each in KINDS]
    (dialect,) = {each.pop("$schema") for each in kinds}
    return json.dumps({"$schema": dialect, "title": "a specc spec", "anyOf": kinds}, indent=2)


@click.command()
@click.argument("kind", type=_KIND)
@click.argument("name")
def new(kind: str, name: str) -> None:
    """Write a spec that runs as it is: NAME.yaml, or the folder NAME for a benchmark."""
    from jinja2 import Template

    path = Path(name)
    has_suffix = path.suffix.lower() in (".yaml", ".yml")
    title = path.stem if has_suffix else path.name
    if not (title.strip(". ") and name.isprintable()):
        raise BadCall(f"{name!r} is no name for a spec")
    if kind == "benchmark":
        spec = path if has_suffix and title == "bench" else path.with_name(title) / "bench.yaml"
        starters = {spec: "bench.yaml", spec.with_name("impl.py"): "impl.py"}
    else:
        spec = path if has_suffix else path.with_name(f"{title}.yaml")
        starters = {spec: f"{kind}.yaml"}
    for target in starters:
        if target.exists() or target.is_symlink():
            raise BadCall(f"{target} already exists")

    spec.parent.mkdir(parents=True, exist_ok=True)
    for target, starter in starters.items():
        source = files(__package__).joinpath(f"starters/{starter}.j2").read_text(encoding="utf-8")
        # A JSON string is also a YAML one, whatever the name holds.
        _create(target, Template(source).render(name=json.dumps(title, ensure_ascii=False)))
    # The spec's first line points an editor at this file, which its neighbours share.
    with suppress(FileExistsError):
        _create(spec.with_name(f"{kind}.schema.json"), _schema_text(kind))
    click.echo(f"Wrote {spec}. Try: specc run {shlex.quote(str(spec))}")


def _create(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(text + "\n")
