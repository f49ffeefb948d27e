"""Commands that build many runs, and compare them."""

from typing import Annotated

import typer
from typer import Option

from elcc.cli.options import Csv, Out, Patterns, Plot, Seeds, grid_of
from elcc.cli.training import show
from elcc.support.errors import ElccError

app = typer.Typer()


@app.command()
def build(
    patterns: Patterns = None,
    jobs: Annotated[int | None, Option(min=1, help="Default: one a core, or four a GPU.")] = None,
    seed: Annotated[int | None, Option(help="The first seed, if not the variant's own.")] = None,
    seeds: Seeds = 1,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=A,B,C", help="Values of a setting, the recipe or the scale."),
    ] = None,
    study: Annotated[
        str | None, Option(metavar="NAME", help="Keep the runs as a study, or add to that study.")
    ] = None,
    slurm: Annotated[bool, Option("--slurm", help="Submit a job array to Slurm.")] = False,
    partition: Annotated[str | None, Option(help="Slurm's partition.")] = None,
    gpus: Annotated[int, Option(min=0, help="GPUs for each Slurm job.")] = 0,
    time: Annotated[int, Option(min=1, help="Minutes for each Slurm job.")] = 60,
) -> None:
    """Train and analyse what is stale in parallel, then record it in DVC and MLflow."""
    import importlib.util

    from elcc.collection import comparison, state
    from elcc.collection.entries import Entry
    from elcc.pipeline import driver
    from elcc.pipeline.slurm import Cluster
    from elcc.project import studies
    from elcc.project.project import Project
    from elcc.support import tables
    from elcc.tracking import tracking

    project, values = Project(), grid_of(settings, seed)
    if not slurm and (partition or gpus):
        raise ElccError("--partition and --gpus go with --slurm.")
    if study is None:
        grid = studies.Grid(variants=project.matching(patterns or []), set=values, seeds=seeds)
    else:
        names = project.matching(patterns) if patterns else []
        grid = studies.extended(project, study, names, values, seeds)
    runs = studies.planned(project, grid, study)
    cluster = Cluster(partition, gpus, time, jobs) if slurm else None
    afterwards = [tracking.track] if importlib.util.find_spec("mlflow") else []
    kept = (study, grid) if study else None
    problems = driver.build(project, runs, kept, jobs, cluster, afterwards)

    entries = [Entry(r.folder, r.folder.name) for r in runs if state.is_trained(project, *r[:2])]
    if entries and not study:
        show([entry.run for entry in entries if entry.run], [entry.path for entry in entries])
    if entries and (study or len({run.job.name for run in runs}) < len(runs)):
        if study:
            found = comparison.Comparison.of_study(project, study)
        else:
            found = comparison.Comparison(entries, (), [*values])
        tables.show(found.for_people(found.chosen([])), "Over seeds")
        typer.echo(comparison.METHOD, err=True)
    if study and project.uses_dvc:
        shared = f"studies/{study}.yaml, dvc.yaml, dvc.lock and data/configs"
        typer.echo(f"To share the study, commit {shared}, and run `dvc push`.", err=True)
    elif project.uses_dvc and any(entry.path.is_relative_to(project.runs) for entry in entries):
        typer.echo("data/runs is in neither git nor DVC. Add --study NAME for that.", err=True)
    if problems:
        raise ElccError("\n".join(problems))


@app.command()
def table(
    patterns: Patterns = None,
    study: Annotated[str | None, Option(metavar="NAME", help="The runs of this study.")] = None,
    metrics: Annotated[str | None, Option(help="NAME,... or all.")] = None,
    as_csv: Csv = False,
    out: Out = None,
    plot: Plot = None,
    x: Annotated[str | None, Option("--x", help="The setting along the figure's x axis.")] = None,
    each_run: Annotated[bool, Option("--runs", help="Give a row for each run.")] = False,
    working_only: Annotated[
        bool, Option("--working-only", help="Leave runs that have a warning out of the means.")
    ] = False,
) -> None:
    """Give each condition's mean over seeds, with a confidence interval."""
    from elcc.collection import comparison, finding
    from elcc.project.project import Project
    from elcc.support import plots, tables

    if x and not plot:
        raise ElccError("--x goes with --plot.")
    for path, kind in ((out, tables), (plot, plots)):
        if path:
            kind.check_output(path)
    found = finding.compared(Project(), patterns or [], study, working_only)
    asked = [name.strip() for name in (metrics or "").split(",") if name.strip()]
    shown = found.chosen(asked)

    def rows(for_programs: bool) -> list[tables.Row]:
        chosen = found.metrics if for_programs and not asked else shown
        if each_run:
            return found.run_rows(chosen, not for_programs)
        return found.rows(chosen) if for_programs else found.for_people(chosen)

    if plot:
        found.plot(plot, shown, x)
    if out:
        tables.write(out, rows(out.suffix.lower() not in (".md", ".tex")))
    if as_csv:
        tables.show_csv(rows(True))
    elif not out:
        tables.show(rows(False))
    if not each_run:
        pooled = "are left out of" if working_only else "count in"
        typer.echo(f"{comparison.METHOD} Runs with a warning {pooled} the means.", err=True)
