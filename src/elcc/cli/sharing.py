"""Commands that pass the collection on."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()


@app.command()
def publish(
    url: Annotated[str, Argument(help="Where a web host will serve the folder .dvc-remote.")],
) -> None:
    """Put what is built into a folder for a static web host, and point clones at that."""
    from elcc.project.project import Project
    from elcc.sharing import publishing

    print(publishing.publish(Project(), url))


@app.command()
def pull(
    patterns: Annotated[
        list[str] | None, Argument(help="Systems, variants or studies. Default: all.")
    ] = None,
) -> None:
    """Fetch the recorded corpora, byte for byte, from DVC's remote."""
    from elcc.project.project import Project
    from elcc.sharing import publishing

    print(publishing.pull(Project(), patterns or []))


@app.command()
def export(
    out: Annotated[Path, Option()],
    what: Annotated[
        list[str] | None,
        Argument(help="Folders of corpora, or patterns such as paper. Default: the collection."),
    ] = None,
    url: Annotated[str | None, Option(help="The page where the dataset will be.")] = None,
    creator: Annotated[list[str] | None, Option(help="Who is to be credited for it.")] = None,
    licence: Annotated[
        str | None, Option(help="An SPDX name, such as CC-BY-4.0, for corpora that have none.")
    ] = None,
) -> None:
    """Write runs in the published layout, with a dataset card and Croissant metadata."""
    from elcc.collection import finding
    from elcc.project.project import Project
    from elcc.sharing import credit, exporting

    project = Project()
    entries = finding.to_export(project, what or [])
    count = exporting.export(project, entries, out, credit.Sharer(creator or [], url, licence))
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
