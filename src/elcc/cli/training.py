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
Seeds = Annotated[int, Option(min=1, help="Train this many consecutive seeds, as one program.")]
Force = Annotated[bool, Option("--force", help="Replace a different run in the output folder.")]
Device = Annotated[str | None, Option(help="auto, cpu or gpu. Default: as in params.yaml.")]


def _overrides(pairs: list[str] | None, seed: int | None = None) -> dict[str, Any]:
    from elcc.support import yaml_files

    overrides = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise ElccError(f"--set takes KEY=VALUE, not {pair!r}.")
        overrides[key.strip()] = yaml_files.parse(value, f"The value of {key}")
    return overrides | ({} if seed is None else {"seed": seed})


def _show(runs: list["Run"], folders: list[Path]) -> None:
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
        blank = {key for key in ("warning", "why") if not any(row[key] for row in rows)}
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
    expect: Annotated[str | None, Option(hidden=True)] = None,
) -> None:
    """Train one variant, and write its corpus."""
    from elcc.pipeline import plan, runner
    from elcc.project.project import Project

    project, overrides = Project(), _overrides(settings, seed)
    device = overrides.pop("device", device)
    runs = plan.runs_of(project, f"{system}/{variant}", overrides, seeds, out)
    if expect not in (None, runs[0][0].fingerprint):
        raise ElccError("The settings or the code changed after the build began. Build again.")
    folders = [folder for _, folder in runs]
    finished = runner.train(project, runs, device, force)
    if analyze:
        from elcc.collection.entries import annotate

        for folder in folders:
            annotate(project, folder)
    _show(finished, folders)


@app.command()
def sample(
    run_dir: Path,
    out: Annotated[Path, Option()],
    lines: Annotated[int | None, Option(min=1, help="Default: the system's usual size.")] = None,
    greedy: Annotated[
        bool, Option("--greedy", help="Take the likeliest tokens rather than sample them.")
    ] = False,
    seed: Annotated[int, Option(min=0, max=2**31 - 1)] = 0,
    force: Force = False,
) -> None:
    """Draw a new corpus from a run's saved agents."""
    from elcc.pipeline import runner
    from elcc.project.project import Project

    _show([runner.sample(Project(), run_dir, out, lines, greedy, seed, force)], [out])


@app.command()
def embed(source: str, device: Device = None) -> None:
    """Encode the images of a source in params.yaml."""
    from elcc.pipeline import embedding
    from elcc.project.project import Project

    embedding.embed(Project(), source, device)


@app.command()
def build(
    patterns: Patterns = None,
    jobs: Annotated[int | None, Option(min=1, help="Default: one a core, or four a GPU.")] = None,
    seed: Annotated[int | None, Option(help="The first seed, if not the variant's own.")] = None,
    seeds: Seeds = 1,
    settings: Overrides = None,
    slurm: Annotated[bool, Option("--slurm", help="Submit a job array to Slurm.")] = False,
    partition: Annotated[str | None, Option(help="Slurm's partition.")] = None,
    gpus: Annotated[int, Option(min=0, help="GPUs for each Slurm job.")] = 0,
    time: Annotated[int, Option(min=1, help="Minutes for each Slurm job.")] = 60,
) -> None:
    """Train and analyse the stale variants in parallel, then record them in DVC and MLflow."""
    import importlib.util

    from elcc.collection import summary
    from elcc.collection.entries import Entry
    from elcc.pipeline import driver, plan
    from elcc.pipeline.slurm import Cluster
    from elcc.project.project import Project
    from elcc.support import tables
    from elcc.tracking import tracking

    project, overrides = Project(), _overrides(settings, seed)
    if not slurm and (partition or gpus):
        raise ElccError("--partition and --gpus go with --slurm.")
    names = project.matching(patterns or [])
    cluster = Cluster(partition, gpus, time, jobs) if slurm else None
    afterwards = [tracking.track] if importlib.util.find_spec("mlflow") else []
    driver.build(project, names, overrides, seeds, jobs, cluster, afterwards)
    folders = [f for name in names for _, f in plan.runs_of(project, name, overrides, seeds)]
    entries = [Entry(folder, folder.name) for folder in folders]
    _show([entry.run for entry in entries if entry.run], folders)
    if spread := [row for row in summary.over_seeds(entries) if row["metric"] in summary.HEADLINES]:
        tables.show(spread, "Over seeds")


@app.command()
def fetch_images(
    dataset: Annotated[str, Argument(help="coco_2014 or cub.")],
    url: Annotated[str | None, Option(help="A mirror of the archive.")] = None,
) -> None:
    """Download and unpack one of the paper's image datasets, and name it in params.yaml."""
    from elcc.images import datasets
    from elcc.project.project import Project

    project = Project()
    folder = datasets.fetch(dataset, project.root / "data" / "downloads", url)
    print(datasets.register(project, dataset, folder.relative_to(project.root).as_posix()))


@app.command()
def add_images(
    name: Annotated[str, Argument(help="cc, coco_2014, cub or imagenet.")],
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
