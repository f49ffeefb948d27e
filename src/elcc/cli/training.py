"""Commands that make corpora."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.records.run import Run

app = typer.Typer()

Patterns = Annotated[
    list[str] | None, Argument(help="Systems or variants; * and ? are wildcards. Default: all.")
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, the recipe or the scale."),
]
Seeds = Annotated[int, Option(min=1, help="Train this many consecutive seeds.")]
Force = Annotated[bool, Option("--force", help="Replace a different run in the output folder.")]
Device = Annotated[str | None, Option(help="auto, cpu or gpu. Default: as in params.yaml.")]


def grid_of(pairs: list[str] | None, seed: int | None) -> dict[str, list[Any]]:
    """The values of each setting: `A,B` is two, while `[A,B]` and `"A,B"` are one."""
    from elcc.support import yaml_files

    grid: dict[str, list[Any]] = {}
    for pair in pairs or ():
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise ElccError(f"--set takes KEY=VALUE, not {pair!r}.")
        values = yaml_files.parse(f"[{text}]" if "," in text else text, f"The value of {key}")
        grid[key] = values if "," in text else [values]
    return grid | ({} if seed is None else {"seed": [seed]})


def show(runs: list["Run"], folders: list[Path]) -> None:
    import os

    from elcc.support import tables

    rows = [
        {"folder": os.path.relpath(folder), "lines": run.lines, "seconds": run.seconds}
        | {key: run.scores.get(key) for key in ("success", "success_scrambled", "chance")}
        | {"recipe": run.recipe, "warning": run.warning}
        for run, folder in zip(runs, folders, strict=True)
    ]
    tables.show(rows)


@app.command("list")
def list_(
    patterns: Patterns = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the variants and other corpora, with their state and results."""
    import json

    from elcc.collection import summary
    from elcc.project.project import Project
    from elcc.support import tables

    rows = summary.overview(Project(), patterns or [])
    if as_json:
        print(json.dumps(rows, indent=2))
    else:
        blank = {key for key in ("settings", "warning", "why") if not any(row[key] for row in rows)}
        tables.show([{key: row[key] for key in row if key not in blank} for row in rows])


@app.command()
def fidelity(
    patterns: Patterns = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Set each corpus beside its family in the ELCC paper, with a verdict."""
    import json

    from elcc.collection import fidelity, finding
    from elcc.project.project import Project
    from elcc.support import tables

    project = Project()
    entries = {entry.name: entry for entry in finding.of_project(project) if entry.run}
    names = project.matching(patterns or [], dict.fromkeys([*project.variants, *entries]))
    chosen = [entries[name] for name in names if name in entries]
    rows = fidelity.rows(chosen)
    if not rows:
        raise ElccError("None of these is a built corpus that stands in for a published one.")
    if as_json:
        print(json.dumps(rows, indent=2))
    elif as_csv:
        print(tables.as_csv(rows), end="")
    else:
        tables.show([fidelity.for_reading(row) for row in rows])
    count = sum(row["verdict"] == fidelity.IN_RANGE for row in rows)
    typer.echo(f"{count} of {len(rows)} are in range. {fidelity.RULE}", err=True)
    if left_out := len(names) - len(rows):
        typer.echo(f"{left_out} more are not built, or stand in for no published corpus.", err=True)


@app.command()
def train(
    system: str,
    variant: str,
    out: Annotated[Path | None, Option(help="Default: a folder under data/.")] = None,
    seed: int | None = None,
    settings: Overrides = None,
    seeds: Seeds = 1,
    device: Device = None,
    force: Force = False,
    analyze: Annotated[bool, Option("--analyze", help="Also write metadata.json.")] = False,
) -> None:
    """Train one variant, and write its corpus."""
    from elcc.pipeline import runner
    from elcc.project import studies
    from elcc.project.project import Project
    from elcc.records import outputs

    project, values, name = Project(), grid_of(settings, seed), f"{system}/{variant}"
    if several := [key for key in values if len(values[key]) > 1]:
        raise ElccError(f"For several values of {several[0]}, use `elcc build {name}`.")
    [device] = values.pop("device", [device])
    project.job(name)  # a name, not a pattern
    planned = studies.planned(project, studies.Grid(variants=[name], set=values, seeds=seeds))
    runs = [(run.job, run.folder) for run in planned]
    if out:
        runs = [(job, out / f"seed-{job.params['seed']}" if seeds > 1 else out) for job, _ in runs]
    for job, folder in runs:
        outputs.check_replaceable(folder, None if force else job.fingerprint)
    folders, finished = [folder for _, folder in runs], []
    for batch in runner.batches(project, runs, device):
        finished += runner.train(project, batch, device, force)
    if analyze:
        from elcc.collection.entries import annotate

        for folder in folders:
            annotate(project, folder)
    show(finished, folders)


@app.command()
def sample(
    run_dir: Path,
    out: Annotated[Path, Option()],
    lines: Annotated[
        int | None, Option(min=1, max=10**8, help="Default: the system's usual size.")
    ] = None,
    greedy: Annotated[
        bool, Option("--greedy", help="Take the likeliest tokens rather than sample them.")
    ] = False,
    seed: Annotated[int, Option(min=0, max=2**31 - 1)] = 0,
    force: Force = False,
) -> None:
    """Draw a new corpus from a run's saved agents."""
    from elcc.pipeline import runner
    from elcc.project.project import Project

    show([runner.sample(Project(), run_dir, out, lines, greedy, seed, force)], [out])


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
