"""The commands of dvc.yaml that users have no other need of."""

from pathlib import Path

import typer

app = typer.Typer()


@app.command()
def resolve() -> None:
    from elcc.pipeline import recording
    from elcc.project.project import Project

    recording.resolve(Project())


@app.command()
def train(name: str) -> None:
    from elcc.pipeline import runner
    from elcc.project.project import Project

    project = Project()
    runner.train(project, [(project.job(name), project.corpora / name)], force=True)


@app.command()
def work(name: str, orders: list[str]) -> None:
    from elcc.pipeline import worker
    from elcc.project.project import Project

    worker.work(Project(), name, orders)


@app.command()
def study(name: str) -> None:
    from elcc.pipeline import driver
    from elcc.project.project import Project
    from elcc.support.errors import ElccError

    if problems := driver.run_study(Project(), name):
        raise ElccError("\n".join(problems))


@app.command()
def analyze(folders: list[Path]) -> None:
    from elcc.collection.entries import annotate
    from elcc.project.project import Project

    project = Project()
    for folder in folders:
        annotate(project, folder)


@app.command()
def summary(out: Path) -> None:
    from elcc.collection import summary
    from elcc.project.project import Project

    summary.write(Project(), out)
