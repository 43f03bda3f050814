"""specc compare"""

from pathlib import Path

import click

from ..errors import BadCall
from .options import json_option, parse_names

_SUFFIXES = {".md": "markdown", ".html": "html", ".json": "json"}


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="A [B]...")
@click.option(
    "--framework",
    "frameworks",
    multiple=True,
    callback=parse_names,
    metavar="F[:MODE],...",
    help="The framework or implementation of each side, or one for all.",
)
@click.option("--label", "labels", multiple=True, help="The label of a side. Give it for each side, or once for all.")
@click.option("--fail-on-regression", is_flag=True, help="Exit with status 1 on a regression.")
@click.option("--threshold", metavar="PERCENT%", help="The slowdown that counts as a regression.  [default: 10%]")
@click.option("--allow-different-machines", is_flag=True, help="Let the gate judge results of different machines.")
@click.option("--metrics", is_flag=True, help="In the terminal, show every metric besides the times.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["terminal", "markdown", "html", "json"], case_sensitive=False),
    help="[default: by the suffix of --output, else terminal]",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write the report to this file as well."
)
@json_option
def compare(
    paths: tuple[Path, ...],
    frameworks: list[str],
    labels: tuple[str, ...],
    fail_on_regression: bool,
    threshold: str | None,
    allow_different_machines: bool,
    metrics: bool,
    form: str | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Set runs or results folders side by side. The first is the baseline."""
    from ..report.comparison import comparison_html, comparison_markdown, print_comparison
    from ..report.comparison.document import comparison_json
    from ..report.terminal import console
    from ..results.compare import compare_sides, parse_threshold, read_sides, require_fit_for_gate

    writers = {
        "markdown": comparison_markdown,
        "html": comparison_html,
        "json": comparison_json,
    }
    printed, written = _formats(form, output, as_json)
    limit = parse_threshold(threshold)
    comparison = compare_sides(read_sides(paths, frameworks, labels), limit)
    if fail_on_regression:
        require_fit_for_gate(comparison, allow_different_machines)
    if output and written:
        try:
            output.write_text(writers[written](comparison), encoding="utf-8", errors="replace")
        except OSError as error:  # Status 1 would read as a regression.
            raise BadCall(f"cannot write {output}: {error.strerror}") from error
    if printed == "terminal":
        print_comparison(comparison, console(), metrics)
    else:
        click.echo(writers[printed](comparison).encode(errors="replace"), nl=False)
    if fail_on_regression and comparison.regressed:
        click.get_current_context().exit(1)


def _formats(form: str | None, output: Path | None, as_json: bool) -> tuple[str, str | None]:
    """That of standard output, and that of the file."""
    if output is None:
        if as_json and form not in (None, "json"):
            raise BadCall(f"--json and --format {form} both want standard output: add -o FILE")
        return "json" if as_json else form or "terminal", None
    written = form or _SUFFIXES.get(output.suffix.lower())
    if written in (None, "terminal"):
        raise BadCall(f"-o {output} needs --format markdown, html or json, or one of {', '.join(_SUFFIXES)} at its end")
    return "json" if as_json else "terminal", written
