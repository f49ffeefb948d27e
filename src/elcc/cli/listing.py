"""Commands that say what the collection holds."""

import typer

from elcc.cli.options import Csv, Json, Output, Patterns
from elcc.support import tables
from elcc.support.errors import ElccError

app = typer.Typer()


@app.command("list")
def list_(
    patterns: Patterns = None,
    as_json: Json = False,
) -> None:
    """List the variants and other corpora, with their state and results."""
    from elcc.collection import summary
    from elcc.project.project import Project

    rows = summary.overview(Project(), patterns or [])
    if not Output(as_json).deliver(rows):
        blank = {key for key in ("settings", "warning", "why") if not any(row[key] for row in rows)}
        tables.show([{key: row[key] for key in row if key not in blank} for row in rows])


@app.command()
def fidelity(
    patterns: Patterns = None,
    as_json: Json = False,
    as_csv: Csv = False,
) -> None:
    """Set each corpus beside its family in the ELCC paper, with a verdict."""
    from elcc.collection import fidelity, finding
    from elcc.project.project import Project

    project, output = Project(), Output(as_json, as_csv)
    output.check()
    entries = {entry.name: entry for entry in finding.of_project(project) if entry.run}
    names = project.matching(patterns or [], dict.fromkeys([*project.variants, *entries]))
    chosen = [entries[name] for name in names if name in entries]
    rows = fidelity.rows(chosen)
    if not rows:
        raise ElccError("None of these is a built corpus that stands in for a published one.")
    if not output.deliver(rows):
        tables.show([fidelity.for_reading(row) for row in rows])
    count = sum(row["verdict"] == fidelity.IN_RANGE for row in rows)
    typer.echo(f"{count} of {len(rows)} are in range. {fidelity.RULE}", err=True)
    if left_out := len(names) - len(rows):
        typer.echo(f"{left_out} more are not built, or stand in for no published corpus.", err=True)
