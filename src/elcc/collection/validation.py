"""Checking files against their JSON Schemas, and against each other."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from elcc import records
from elcc.analysis import published
from elcc.corpus.corpus import Corpus
from elcc.images import datasets
from elcc.project import schemas, studies
from elcc.project.jobs import RECIPES
from elcc.project.project import Project
from elcc.reading import reading
from elcc.records import Channel, documents
from elcc.records.run import DATA_FILES, Run
from elcc.support import shapes, yaml_files
from elcc.support.errors import ElccError

_UTTERANCE_COLUMNS = ("line", "offset", "length", "step", "speaker")


class Findings:
    def __init__(self) -> None:
        self.checked = 0
        self.problems: list[str] = []

    @contextlib.contextmanager
    def checking(self, where: Path | None = None) -> Iterator[None]:
        self.checked += 1
        try:
            yield
        except ElccError as error:
            named = where is None or str(where) in str(error)
            problem = str(error) if named else f"{where}: {error}"
            if problem not in self.problems:
                self.problems.append(problem)


def validate(path: Path) -> Findings:
    """Check a project, a folder of runs, or one file."""
    findings = Findings()
    if not path.exists():
        raise ElccError(f"{path} does not exist.")
    folder = path if path.is_dir() else path.parent
    if (folder / "params.yaml").is_file() and path in (folder, folder / "params.yaml"):
        if not (folder / "ecs").is_dir():
            raise ElccError(f"{folder} has a params.yaml but no ecs folder, so it is no project.")
        return validate_project(Project(folder), with_runs=path.is_dir())
    if (folder / "metadata.yml").is_file() and path in (folder, folder / "metadata.yml"):
        with findings.checking():
            _conforms(_own_fields(folder), schemas.SystemMetadata, folder / "metadata.yml")
        runs = documents.folders_under(folder) if path.is_dir() else []
    elif path.is_dir() or path.name in (records.CORPUS, records.RUN, records.METADATA):
        runs = documents.folders_under(folder) if path.is_dir() else [folder]
        if not runs:
            raise ElccError(f"{path} holds no run, corpus, params.yaml or metadata.yml.")
    else:
        runs = []
        with findings.checking():
            reading.read(path)
    return _check_runs(runs, findings)


def validate_project(project: Project, with_runs: bool = True) -> Findings:
    findings = Findings()
    _check_project(project, findings)
    bases = (project.corpora, project.runs, project.study_runs, project.published) * with_runs
    return _check_runs([run for base in bases for run in documents.folders_under(base)], findings)


def _check_runs(runs: list[Path], findings: Findings) -> Findings:
    for run in runs:
        with findings.checking(run):
            check_run(run)
    return findings


def _own_fields(folder: Path) -> Any:
    """A metadata.yml without the `variants` that an export adds."""
    content = yaml_files.read(folder / "metadata.yml")
    if isinstance(content, dict) and isinstance(content.get("system"), dict):
        content["system"].pop("variants", None)
    return content


def _conforms(value: Any, shape: type, path: Path) -> None:
    import jsonschema

    shapes.convert(value, shape, str(path))
    validator = jsonschema.Draft202012Validator(shapes.json_schema(shape))
    if error := jsonschema.exceptions.best_match(validator.iter_errors(value)):
        raise ElccError(f"{path}: {error.message}, at {error.json_path}")


def _check_project(project: Project, findings: Findings) -> None:
    with findings.checking():
        path = project.home / "params.yaml"
        _conforms(yaml_files.read(path), schemas.Params, path)
        for name in project.systems:
            with findings.checking():
                path = project.home / "ecs" / name / "metadata.yml"
                _conforms(yaml_files.read(path), schemas.SystemMetadata, path)
                if not any(variant.startswith(f"{name}/") for variant in project.variants):
                    raise ElccError(f"params.yaml lists no variant of {name}.")
        with findings.checking():
            datasets.check_listed(project)
        for name in project.variants:
            with findings.checking():
                system = name.partition("/")[0]
                block = project.params.systems.get(system)
                for recipe in {
                    project.params.recipe,
                    *(r for r in RECIPES if getattr(block, r, None)),
                }:
                    for scale in ("standard", "paper"):
                        project.job(name, {"recipe": recipe, "scale": scale})
        for name in studies.names(project):
            with findings.checking(project.studies / f"{name}.yaml"):
                studies.planned(project, studies.read(project, name), name)
        for folder in documents.folders_under(project.corpora):
            with findings.checking(folder):
                name, run = "/".join(folder.parts[-2:]), documents.read_record(folder) or {}
                if name not in project.variants:
                    raise ElccError("params.yaml does not list this variant.")
                if f"{run.get('system')}/{run.get('variant')}" != name:
                    raise ElccError("Its record names another system or variant.")


def check_run(folder: Path) -> None:
    """A run whose corpus has not been fetched is checked as far as its records go."""
    run = documents.read_record(folder, (records.RUN,))
    metadata = documents.read_record(folder, (records.METADATA,))
    if run is not None:
        _conforms(run, Run, folder / records.RUN)
    if metadata is not None and (run is not None or "fingerprint" in metadata):
        _conforms(metadata, schemas.Metadata, folder / records.METADATA)
        if run is not None and not documents.describes(metadata, run):
            raise ElccError(f"{records.METADATA} describes another run than {records.RUN} does.")
    record, fetched = run or metadata or {}, (folder / records.CORPUS).exists()
    hashed = [name for name in DATA_FILES if name in documents.recorded_hashes(record)]
    documents.check_files(folder, *(n for n in hashed if fetched or (folder / n).exists()))
    if not fetched:
        return
    corpus = reading.read(folder)
    if record.get("lines", len(corpus)) != len(corpus):
        raise ElccError(f"The corpus has {len(corpus):,} lines, not {record['lines']:,}.")
    check_corpus(corpus, msgspec.convert(record.get("channel", {}), Channel))
    stated = documents.statistics_in(metadata or {})
    for key, value in published.statistics(corpus).items() if stated else ():
        given = stated.get(key)
        comparable = isinstance(given, int | float) and value is not None
        if not (math.isclose(given or 0, value, abs_tol=1e-6) if comparable else given == value):
            raise ElccError(f"{records.METADATA} gives {key} as {given}, but it is {value}.")


def check_corpus(corpus: Corpus, channel: Channel) -> None:
    """Against its channel, its meanings and its utterances."""
    corpus.check_meanings()
    used = corpus.vocabulary[published.token_counts(corpus) > 0].tolist()
    if not all(isinstance(token, int) for token in used):
        raise ElccError("The tokens of a run must be integers.")
    if channel.vocabulary and used and not 0 <= min(used) <= max(used) < channel.vocabulary:
        raise ElccError(f"Token ids lie outside the vocabulary of {channel.vocabulary}.")
    lengths, table = corpus.types.lengths[corpus.index], corpus.utterance_table
    if table is not None:
        if missing := [name for name in _UTTERANCE_COLUMNS if name not in table.column_names]:
            raise ElccError(f"{records.UTTERANCES} lacks the column {missing[0]!r}.")
        corpus.by_utterance()
        spoken = table["length"].to_numpy()
        if (np.bincount(table["line"].to_numpy(), spoken, len(corpus)) != lengths).any():
            raise ElccError("The utterances do not add up to the lines.")
        lengths = spoken
    if channel.length and lengths.max() > channel.length:
        raise ElccError(f"An utterance is longer than the channel's {channel.length} tokens.")
