"""Commands that pass the collection on."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()

Folder = Annotated[Path | None, Argument(help="A folder of corpora. Default: the collection.")]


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
