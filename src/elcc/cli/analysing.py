"""Commands that read corpora."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from elcc.cli.options import (
    Analyses,
    Conventions,
    Corpora,
    Csv,
    Json,
    Out,
    Output,
    conventions,
    with_reading_options,
)
from elcc.support import tables
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.analysis.batch import Result
    from elcc.collection.entries import Entry

app = typer.Typer()

PERCENTILE = "percentile among the published"


@app.command()
@with_reading_options
def analyze(
    paths: Corpora,
    reading: dict[str, Any],
    as_json: Json = False,
    as_csv: Csv = False,
    out: Out = None,
    metrics: Analyses = None,
    lexicon: Annotated[
        bool, Option("--lexicon", help="Print segments, morphemes and the token map in full.")
    ] = False,
    settings: Conventions = None,
    group_by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Give a row for each value of a column.")
    ] = None,
) -> None:
    """Compute the paper's 13 statistics, and any further analyses."""
    from elcc.analysis import batch, suite
    from elcc.analysis.options import Options
    from elcc.collection import finding

    if lexicon:
        metrics = f"{metrics or ''},harris,cbm,csar"
    options = suite.with_conventions(Options(), metrics, conventions(settings))
    entries = [entry for path in paths for entry in finding.find(path)]
    output, reading = Output(as_json, as_csv, out), reading | {"group_by": group_by}
    output.check([*(entry.path for entry in entries), reading["meanings"]])
    results, problems = batch.analysed([e.path for e in entries], reading, metrics, options)
    done = [(entries[result.source].with_record(result.record), result) for result in results]
    single = len(entries) == 1 and not (paths[0].is_dir() and entries[0].path != paths[0])
    single = single and not group_by
    rows = [_row(entry, result.group) for entry, result in done]
    if done and not output.deliver(rows, results[0].record if single else None):
        if not single:
            _compare(done, rows)
        for entry, result in done if single or lexicon else ():
            title = " ".join([entry.name, *(f"{n}={v}" for n, v in result.group.items())])
            _describe(title, result.record, None if lexicon else 12)
    if problems:
        raise ElccError("\n".join(dict.fromkeys(problems)))


def _row(entry: "Entry", group: dict[str, Any]) -> tables.Row:
    from elcc.collection.paper import percentiles
    from elcc.corpus.choices import described

    row, metrics = entry.row(), entry.record["metrics"]
    named = {key: row[key] for key in ("corpus", "system", "variant", "origin")}
    notes = [f"{r['analysis']}: {r['note']}" for r in _overview(entry.record) if r["note"]]
    return {
        **named,
        **{f"group {name}" if name in row else name: value for name, value in group.items()},
        **row,
        **{f"{n} p": score["p"] for n, score in metrics["extended"].items() if "p" in score},
        **{f"{key} percentile": rank for key, rank in percentiles(metrics["analysis"]).items()},
        "reading": " ".join(described(entry.record["reading"])),
        "notes": "; ".join([*entry.record["reading"]["warnings"], *notes]),
    }


def _overview(record: dict[str, Any]) -> list[tables.Row]:
    from elcc.analysis.suite import overview

    return overview(record["metrics"]["extended"])


def _compare(done: list[tuple["Entry", "Result"]], rows: list[tables.Row]) -> None:
    """One table, and below it each different account of how a file was read."""
    apart = "system", "variant", "reading"
    tables.show([{name: row[name] for name in row if name not in apart} for row in rows])
    accounts: dict[tuple[str, ...], dict[str, None]] = {}
    for entry, result in done:
        accounts.setdefault(tuple(result.account), {})[entry.name] = None
    for account, names in accounts.items():
        for line in [*([", ".join(names) + ":"] if len(accounts) > 1 else []), *account]:
            tables.say(tables.cell(line))


def _describe(name: str, record: dict[str, Any], most_entries: int | None) -> None:
    from elcc.collection.paper import percentiles
    from elcc.corpus.choices import described

    metrics = record["metrics"]
    ranks, reasons = percentiles(metrics["analysis"]), metrics.get("undefined", {})
    rows = [
        {"statistic": key, "value": "undefined" if value is None else value}
        | {PERCENTILE: round(ranks[key]) if key in ranks else reasons.get(key)}
        for key, value in metrics["analysis"].items()
    ]
    tables.say("\n".join(map(tables.cell, [name, *described(record["reading"]), ""])))
    tables.show(rows)
    if extended := metrics["extended"]:
        eos = record["reading"]["eos"]
        tables.show(_overview(record), None if eos is None else f"Messages are cut at {eos}")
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
