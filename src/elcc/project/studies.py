"""A grid of runs: variants by settings by seeds. A study is a grid that is kept in a file."""

import itertools
import json
import math
import re
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import yaml
from msgspec import Meta, Struct, field

from elcc.project.jobs import Job, digest
from elcc.project.project import GROUPS, Project
from elcc.project.schemas import Values
from elcc.support import files, shapes, yaml_files
from elcc.support.errors import ElccError, unknown

MOST_CONDITIONS, MOST_RUNS = 1_000, 10_000
_LONGEST_NAME = 80  # of a run's folder, without its seed


class Grid(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    variants: Annotated[list[str], Meta(min_length=1)]
    # The values of each setting. Those of `seed` are first seeds.
    set: dict[str, Annotated[list[Any], Meta(min_length=1)]] = field(default_factory=dict)
    seeds: Annotated[int, Meta(ge=1)] = 1


class Planned(NamedTuple):
    job: Job
    folder: Path
    overrides: Values  # that give the job, with its seed
    condition: str  # a name that its other seeds share


def planned(project: Project, grid: Grid, study: str | None = None) -> list[Planned]:
    """Every different run of the grid, with its folder.

    Only a variant as params.yaml gives it goes into the collection.
    """
    names = project.matching(grid.variants)
    _check_size(len(names) * math.prod(map(len, grid.set.values())), grid.seeds)
    runs: dict[str, Planned] = {}
    for name, *values in itertools.product(names, *grid.set.values()):
        overrides = dict(zip(grid.set, values, strict=True))
        listed, first = project.job(name), project.job(name, overrides).params["seed"]
        plain = project.job(name, overrides | {"seed": listed.params["seed"]})
        condition = name if plain == listed else f"{name}.{plain.fingerprint[:8]}"
        if study:
            condition = f"{plain.system}/{_spelt(plain.variant, overrides)}"
        for seed in range(first, first + grid.seeds):
            job = project.job(name, overrides | {"seed": seed})
            base = project.study_runs / study if study else project.runs
            folder = base / f"{condition}.seed-{seed}"
            if job == listed and grid.seeds == 1 and not study:
                folder = project.corpora / name
            # Variants that differ in the seed alone would give a study the same run twice.
            same = digest([job.system if study else name, job.recipe, job.params])
            runs.setdefault(same, Planned(job, folder, overrides | {"seed": seed}, condition))
    if len({str(run.folder).lower() for run in runs.values()}) < len(runs):
        raise ElccError("Two values of a setting are spelt too alike to name different folders.")
    return [*runs.values()]


def _check_size(conditions: int, seeds: int) -> None:
    for count, most, what in (
        (conditions, MOST_CONDITIONS, "conditions"),
        (conditions * seeds, MOST_RUNS, "runs"),
    ):
        if count > most:
            raise ElccError(f"That is {count:,} {what}, and the limit is {most:,} at a time.")


def _spelt(variant: str, overrides: Values) -> str:
    """A folder's name that shows the settings, as far as a plain name can."""
    settings = {key: value for key, value in overrides.items() if key != "seed"}
    texts = {key: v if isinstance(v, str) else json.dumps(v) for key, v in settings.items()}
    name = ".".join([variant, *(f"{key}-{text}" for key, text in texts.items())])
    plain = re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[:_LONGEST_NAME]
    return name if plain == name else f"{plain[:-9]}.{digest([variant, settings])[:8]}"


def names(project: Project) -> list[str]:
    return sorted(path.stem for path in project.studies.glob("[!.]*.yaml"))


def path_of(project: Project, name: str) -> Path:
    # DVC allows no other characters in the name of a stage.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        raise ElccError(
            f"The study name {name!r} is not allowed. Use up to 60 letters, digits, '_' and '-'."
        )
    if name in (*project.systems, *GROUPS, "published"):
        raise ElccError(f"{name} already names corpora. Choose another name for the study.")
    return project.studies / f"{name}.yaml"


def read(project: Project, name: str) -> Grid:
    path = path_of(project, name)
    if not path.is_file():
        if known := names(project):
            raise unknown("study", name, known)
        raise ElccError(f"There is no study yet. Start with `elcc build PATTERN --study {name}`.")
    content = yaml_files.read(path)
    if isinstance(content, dict) and isinstance(given := content.get("set"), dict):
        content["set"] = {key: v if isinstance(v, list) else [v] for key, v in given.items()}
    return shapes.convert(content, Grid, f"studies/{path.name}")


def extended(project: Project, name: str, variants: list[str], values: Values, seeds: int) -> Grid:
    """The study with these added, or a new one."""
    if variants and not path_of(project, name).exists():
        return Grid(variants=variants, set=values, seeds=seeds)
    old = read(project, name)
    known = project.matching(old.variants)
    merged = {key: [*had] for key, had in old.set.items()}
    firsts = planned(project, msgspec.structs.replace(old, seeds=1), name)
    for key, given in values.items():
        # A setting that is new to the study keeps the value that its runs had, if they had one.
        then = [{"recipe": j.recipe, "scale": j.scale, **j.params}.get(key) for j, *_ in firsts]
        shared = then[0] is not None and then.count(then[0]) == len(then)
        had = merged.setdefault(key, then[:1] if shared else [])
        had += [value for value in given if value not in had]
    more = [variant for variant in variants if variant not in known]
    return Grid(variants=[*old.variants, *more], set=merged, seeds=max(old.seeds, seeds))


def write(project: Project, name: str, grid: Grid) -> None:
    """The comments of an earlier file stay, at the top."""
    path, comments = path_of(project, name), [f"# Run it with `elcc build --study {name}`."]
    if path.exists():
        if read(project, name) == grid:
            return
        comments = yaml_files.comments(path)
    text = yaml.dump(
        msgspec.to_builtins(grid), None, yaml_files.Dumper, sort_keys=False, default_flow_style=None
    )
    files.write(path, "\n".join([*comments, text]))
