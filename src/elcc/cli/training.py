"""Commands that make corpora."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from elcc.cli.options import Device, Seeds, grid_of
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.records.run import Run

app = typer.Typer()

Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, the recipe or the scale."),
]
Force = Annotated[bool, Option("--force", help="Replace a different run in the output folder.")]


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
    run: Annotated[Path, Argument(help="A run's folder, or a name from `elcc list`.")],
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
    from elcc.collection import questions
    from elcc.pipeline import runner
    from elcc.project.project import Project

    source = run if run.exists() else questions.one(run).path
    show([runner.sample(Project(), source, out, lines, greedy, seed, force)], [out])
