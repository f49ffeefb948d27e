"""Commands that show the collection, or pass it on."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()

Folder = Annotated[Path | None, Argument(help="A folder of corpora. Default: the collection.")]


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


@app.command()
def export(out: Annotated[Path, Option()], folder: Folder = None) -> None:
    """Write runs in the published layout, with a dataset card and Croissant metadata."""
    from elcc.collection import finding
    from elcc.project.project import Project
    from elcc.sharing import exporting

    project = Project()
    count = exporting.export(project, finding.under(folder or project.corpora), out)
    print(f"Exported {count} corpora to {out}.")


@app.command()
def download(
    systems: Annotated[list[str] | None, Argument(help="Default: all.")] = None,
) -> None:
    """Fetch the corpora that the ELCC paper published, into data/published."""
    from elcc.project.project import Project
    from elcc.sharing import downloading

    project = Project()
    count = downloading.download(project.published, systems or [])
    print(f"{count} published corpora are in {project.published}; `elcc list` names them.")
