"""Commands that show the collection."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from elcc.cli.options import Conventions, conventions, with_reading_options
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.tracking.tracking import Tracked

app = typer.Typer()


def _account(tracked: "Tracked") -> str:
    written, total, deleted, experiment = tracked
    if experiment is None:
        return (
            "The experiment was deleted in MLflow, so nothing was sent. `elcc track --restore` "
            "brings it back, and MLFLOW_EXPERIMENT_NAME names another."
        )
    if not deleted:
        return f"MLflow has all {total} runs; {written} were added or updated."
    return (
        f"MLflow has {total - deleted} runs; {written} were added or updated. {deleted} more were "
        "deleted there, and `elcc track --restore` brings them back."
    )


@app.command()
def track(
    paths: Annotated[list[Path] | None, Argument(help="Runs outside data/, to add too.")] = None,
    restore: Annotated[
        bool, Option("--restore", help="Bring back the runs that were deleted in MLflow.")
    ] = False,
) -> None:
    """Bring MLflow up to date from the runs' files."""
    from elcc.project.project import Project
    from elcc.tracking import tracking

    print(_account(tracking.track(Project(), paths or (), restore)))


@app.command()
def ui(
    port: Annotated[int, Option(min=1, max=65535)] = 5000,
    study: Annotated[str | None, Option(help="Open on this study, grouped by condition.")] = None,
) -> None:
    """Start a light MLflow UI on the local store, after bringing that up to date."""
    from elcc.collection import finding
    from elcc.project.project import Project
    from elcc.support.errors import unknown
    from elcc.tracking import store, tracking, ui, views

    project = Project()
    if study and study not in (known := {e.study for e in finding.of_project(project, [])}):
        raise unknown("study", study, filter(None, known))
    ui.check_port(port)
    if os.environ.pop("MLFLOW_TRACKING_URI", None):
        typer.echo("This shows the local store, not the one in MLFLOW_TRACKING_URI.", err=True)
    tracked = tracking.track(project)
    typer.echo(_account(tracked), err=True)
    page = "" if tracked.experiment is None else views.link(tracked.experiment, study)

    def ready(address: str) -> None:
        typer.echo(f"Open {address}{page}\nCtrl-C stops it.", err=True)

    typer.echo("Starting MLflow...", err=True)
    ui.serve(store.Store(project.workspace), port, ready)


@app.command()
@with_reading_options
def report(
    reading: dict[str, Any],
    paths: Annotated[
        list[Path] | None,
        Argument(help="Files, folders, or names from `elcc list`. Default: the collection."),
    ] = None,
    out: Annotated[
        Path | None, Option(help="Default: report/ in the project; for PATH, PATH-report/ here.")
    ] = None,
    metrics: Annotated[str | None, Option(help="Further analyses: NAME,... Default: all.")] = None,
    settings: Conventions = None,
    group_by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Give a page to each value of a column.")
    ] = None,
    listed: Annotated[bool, Option("--listed", hidden=True)] = False,
) -> None:
    """Write a site with a dictionary of each corpus, which opens from disk."""
    from elcc.analysis import suite
    from elcc.analysis.options import PIPELINE
    from elcc.collection import finding
    from elcc.project.project import Project
    from elcc.report import site

    project, reading, damage = Project(), reading | {"group_by": group_by}, list[str]()
    options = suite.with_conventions(PIPELINE, metrics or "all", conventions(settings))
    if paths:
        entries = [entry for path in paths for entry in finding.find(path)]
        out = out or Path(f"{paths[0].resolve().name}-report")
    else:
        entries = finding.of_project(project, damage)
    if listed:  # what DVC's stage depends on
        entries = [e for e in entries if e.study or e.path.is_relative_to(project.corpora)]
    # elcc's own runs say how they are read, so reading options reach them only if they are named.
    how_read = any(value not in (None, [], {}) for value in reading.values())
    afresh = [e for e in entries if metrics or settings or (how_read and (paths or not e.run))]
    asked = site.Asked(afresh, reading, metrics or "all", options)
    written = site.write(project, entries, out or project.root / site.FOLDER, asked)
    print(written.first_page)
    # A folder may well hold files that are no corpora. One that was named must be one.
    must = any(entry.run or entry.path in (paths or ()) for entry in written.unread)
    problems = dict.fromkeys([*damage, *written.damage, *written.reasons])
    if (must or damage or written.damage) and not listed:  # a build goes on past them
        raise ElccError("\n".join(problems))
    for problem in problems:
        logging.getLogger("elcc").warning("Left out of the report: %s", problem)
