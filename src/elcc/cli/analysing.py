"""Commands that read corpora."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from elcc.support import tables
from elcc.support.errors import ElccError

app = typer.Typer()

FILES = "Reading files"
PERCENTILE = "percentile among the published"


def _in_files(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel=FILES)


def _token(text: str | None) -> int | str | None:
    return int(text) if text and text.lstrip("-").isdecimal() else text


def _conventions(pairs: list[str]) -> dict[str, Any]:
    from elcc.analysis.options import Options

    conventions = {}
    for pair in pairs:
        key, _, value = (part.strip() for part in pair.partition("="))
        key = key.replace("-", "_")
        try:
            conventions[key] = type(getattr(Options(), key, ""))(value)
        except ValueError:
            raise ElccError(f"{key} takes a number, not {value!r}.") from None
    return conventions


@app.command()
def analyze(
    paths: Annotated[list[Path], Argument(help="Files, folders, or names from `elcc list`.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    out: Annotated[Path | None, Option(help="Write the table: .csv, .json or .parquet.")] = None,
    metrics: Annotated[str | None, Option(help="Further analyses: NAME,... or all.")] = None,
    lexicon: Annotated[
        bool, Option("--lexicon", help="Print segments, morphemes and the token map in full.")
    ] = False,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A convention or a budget.")
    ] = None,
    meanings: Annotated[Path | None, _in_files("A file with a row for each message.")] = None,
    eos: Annotated[str | None, _in_files("The end token, at which messages are cut.")] = None,
    start: Annotated[str | None, _in_files("A start token, which is dropped.")] = None,
    format: Annotated[
        str | None, _in_files("jsonl, json, pairs, objects, text, csv, npy or torch.")
    ] = None,
    column: Annotated[str | None, _in_files("The column of messages.")] = None,
    separator: Annotated[str | None, _in_files("Between tokens; none for characters.")] = None,
    attributes: Annotated[str | None, _in_files("The columns of a meaning: NAME,...")] = None,
    attribute_sizes: Annotated[str | None, _in_files("Widths of one-hot blocks: N,...")] = None,
) -> None:
    """Compute the paper's 13 statistics, and any further analyses."""
    from elcc.analysis import suite
    from elcc.collection import finding
    from elcc.collection.entries import MEANINGS_MARK

    if lexicon:
        metrics = f"{metrics or ''},harris,cbm,csar"
    suite.chosen(metrics)
    conventions = _conventions(settings or [])
    sizes = [size.strip() for size in (attribute_sizes or "").split(",") if size.strip()]
    if not all(size.isdecimal() for size in sizes):
        raise ElccError("--attribute-sizes takes whole numbers, such as 4,4.")
    entries = [entry for path in paths for entry in finding.find(path)]
    if out:
        tables.check_ending(out)
        inputs = [*(entry.path for entry in entries), *([meanings] if meanings else [])]
        read = out.resolve() in map(Path.resolve, inputs) or MEANINGS_MARK in out.name
        if out.exists() and read:
            raise ElccError(f"--out would overwrite the input {out}.")
    reading = {
        **{"meanings": meanings, "eos": _token(eos), "start": _token(start), "format": format},
        **{"column": column, "separator": separator, "attribute_sizes": [*map(int, sizes)]},
        "attributes": [name.strip() for name in attributes.split(",")] if attributes else None,
    }
    done, problems = [], []
    for entry in entries:
        try:
            done.append(
                entry.with_record(suite.analyze(entry.read(**reading), metrics, **conventions))
            )
        except ElccError as error:
            problems.append(str(error))
    single = len(entries) == 1 and not (paths[0].is_dir() and entries[0].path != paths[0])
    rows = [entry.row() | _ranks(entry.record) for entry in done]
    if done and out:
        tables.write(out, rows)
    if done and as_json:
        print(json.dumps(done[0].record if single else rows, indent=2))
    elif done and as_csv:
        sys.stdout.write(tables.as_csv(rows))
    elif done and not out:
        if not single:
            in_name = "system", "variant"
            tables.show([{n: value for n, value in r.items() if n not in in_name} for r in rows])
        for entry in done if single or lexicon else ():
            _describe(entry.name, entry.record["metrics"], None if lexicon else 12)
    if problems:
        raise ElccError("\n".join(dict.fromkeys(problems)))


def _ranks(record: dict[str, Any]) -> dict[str, float]:
    from elcc.collection.paper import percentiles

    ranks = percentiles(record["metrics"]["analysis"])
    return {f"{key} percentile": rank for key, rank in ranks.items()}


def _describe(name: str, metrics: dict[str, Any], most_entries: int | None) -> None:
    from elcc.analysis.suite import overview
    from elcc.collection.paper import percentiles

    ranks, reasons = percentiles(metrics["analysis"]), metrics.get("undefined", {})
    rows = [
        {"statistic": key, "value": "undefined" if value is None else value}
        | {PERCENTILE: round(ranks[key]) if key in ranks else reasons.get(key)}
        for key, value in metrics["analysis"].items()
    ]
    tables.show(rows, name)
    if extended := metrics["extended"]:
        eos = next(iter(extended.values()))["eos"]
        tables.show(
            overview(extended),
            "No EoS is declared" if eos is None else f"Messages are cut at {eos}",
        )
    for key, score in extended.items():
        if entries := score.get("lexicon"):
            cut = len(entries[:most_entries]) < len(entries)
            tables.show(entries[:most_entries], key + " (--lexicon prints more)" * cut)


@app.command()
def validate(
    path: Annotated[Path | None, Argument(help="Default: the whole project.")] = None,
    schema: Annotated[
        str | None, Option(help="Print a JSON Schema instead: params, system, run or metadata.")
    ] = None,
) -> None:
    """Check settings, metadata, runs and corpora, each alone and against each other."""
    from elcc.collection import validation
    from elcc.project import schemas
    from elcc.project.project import Project
    from elcc.support import shapes
    from elcc.support.errors import unknown

    if schema:
        if schema not in schemas.SHAPES:
            raise unknown("schema", schema, schemas.SHAPES)
        print(json.dumps(shapes.json_schema(schemas.SHAPES[schema]), indent=2))
        return
    findings = validation.validate(path) if path else validation.validate_project(Project())
    if findings.problems:
        raise ElccError("\n".join(findings.problems))
    print(f"Valid: {findings.checked} checks passed.")
