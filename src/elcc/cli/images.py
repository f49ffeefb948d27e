"""Commands that add and encode sources of images."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from elcc.cli.options import Device

app = typer.Typer()


@app.command()
def embed(source: str, device: Device = None) -> None:
    """Encode the images of a source in params.yaml."""
    from elcc.pipeline import embedding, recording
    from elcc.project.project import Project

    project = Project()
    embedding.embed(project, source, device)
    recording.note_images(project, source)


@app.command()
def fetch_images(
    dataset: Annotated[str, Argument(help="grocery, coco_2014 or cub.")],
    url: Annotated[str | None, Option(help="A mirror of the archive.")] = None,
) -> None:
    """Download and unpack an image dataset, and name it in params.yaml."""
    from elcc.images import datasets
    from elcc.project.project import Project

    project = Project()
    folder = datasets.fetch(dataset, project.root / "data" / "downloads", url)
    print(datasets.register(project, dataset, folder.relative_to(project.root).as_posix()))


@app.command()
def add_images(
    name: Annotated[str, Argument(help="cc, coco_2014, cub, grocery or imagenet.")],
    path: Annotated[
        Path | None, Argument(exists=True, help="A folder of images or shards, or a .npy matrix.")
    ] = None,
) -> None:
    """Name your copy of one of the paper's datasets in params.yaml, with its variants."""
    from elcc.images import datasets
    from elcc.project.project import Project

    project, place = Project(), path and path.resolve()
    if place and place.is_relative_to(project.root):
        place = place.relative_to(project.root)
    print(datasets.register(project, name, str(place) if place else None))
