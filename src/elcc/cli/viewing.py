"""Commands that show the collection."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from elcc.cli.sharing import Folder

app = typer.Typer()


@app.command()
def track() -> None:
    """Bring MLflow up to date from the runs' files."""
    from elcc.project.project import Project
    from elcc.tracking import tracking

    added, total, _ = tracking.track(Project())
    print(f"MLflow has all {total} runs; {added} were added or updated.")


@app.command()
def ui(port: int = 5000) -> None:
    """Start a light MLflow UI on the local store, after bringing that up to date."""
    import os

    from elcc.project.project import Project
    from elcc.tracking import store, tracking

    project = Project()
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    page = tracking.track(project).page
    typer.echo(f"Open http://127.0.0.1:{port}/{page} in a moment. Ctrl-C stops it.", err=True)
    store.serve(project, port)


@app.command()
def report(
    folder: Folder = None,
    out: Annotated[Path | None, Option(help="Default: report/ in the project.")] = None,
    eos: Annotated[str | None, Option(help="The end token of corpora that declare none.")] = None,
    listed: Annotated[bool, Option("--listed", hidden=True)] = False,
) -> None:
    """Write a site for browsing corpora, which opens from disk."""
    from elcc.collection import finding, summary
    from elcc.project.project import Project
    from elcc.report import site

    project = Project()
    if folder:
        entries = finding.under(folder)
    else:
        entries = summary.listed(project) if listed else finding.of_project(project)
    print(site.write(project, entries, out or project.root / "report", eos))
