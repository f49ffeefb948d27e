"""Commands that read corpora."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from elcc.support import tables
from elcc.support.errors import ElccError

if TYPE_CHECKING:
    from elcc.analysis.batch import Result
    from elcc.collection.entries import Entry

app = typer.Typer()

FILES = "Reading files"
PERCENTILE = "percentile among the published"


def _in_files(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel=FILES)


def pairs_of(pairs: list[str] | None, option: str) -> list[tuple[str, str]]:
    found = [pair.partition("=") for pair in pairs or ()]
    if any(not equals or key.endswith(("!", "<", ">")) for key, equals, _ in found):
        raise ElccError(f"{option} takes a name, = and a value, such as {option} seed=1.")
    return [(key.strip(), value.strip()) for key, _, value in found]


def conventions(pairs: list[str] | None) -> dict[str, Any]:
    from elcc.analysis.options import Options

    found = {}
    for key, value in pairs_of(pairs, "--set"):
        key = key.replace("-", "_")
        default = getattr(Options(), key, "")
        try:
            found[key] = int(value) if default is None else type(default)(value)
        except ValueError:
            raise ElccError(f"{key} takes a number, not {value!r}.") from None
    return found


def reading_choices(given: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `elcc.read`, from the parameters of a command that has those of `analyze`."""
    sizes = [size.strip() for size in (given["attribute_sizes"] or "").split(",") if size.strip()]
    if not all(size.isdecimal() for size in sizes):
        raise ElccError("--attribute-sizes takes whole numbers, such as 4,4.")
    conditions = pairs_of(given["where"], "--where")
    if len(dict(conditions)) < len(conditions):
        raise ElccError("--where names a column twice. For either of two values, give COLUMN=A,B.")
    plain = ["meanings", "eos", "start", "format", "table", "header", "column", "separator"]
    plain += "missing", "attributes", "meaning_type", "group_by"
    chosen = {name: given[name] for name in plain if name in given}
    return chosen | {"attribute_sizes": sizes, "where": dict(conditions)}


@app.command()
def analyze(
    paths: Annotated[list[Path], Argument(help="Files, folders, or names from `elcc list`.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    out: Annotated[
        Path | None, Option(help="Write the table: .csv, .json, .md, .tex or .parquet.")
    ] = None,
    metrics: Annotated[str | None, Option(help="Further analyses: NAME,... or all.")] = None,
    lexicon: Annotated[
        bool, Option("--lexicon", help="Print segments, morphemes and the token map in full.")
    ] = False,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A convention or a budget.")
    ] = None,
    group_by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Give a row for each value of a column.")
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Only rows with VALUE, or one of A,B."),
    ] = None,
    meanings: Annotated[Path | None, _in_files("A file with a row for each message.")] = None,
    eos: Annotated[str | None, _in_files("The end token, at which messages are cut.")] = None,
    start: Annotated[str | None, _in_files("A start token, which is dropped.")] = None,
    format: Annotated[
        str | None,
        _in_files("jsonl, json, pairs, objects, text, csv, xlsx, parquet, npy, npz or torch."),
    ] = None,
    table: Annotated[str | None, _in_files("The sheet, or the key of a JSON object.")] = None,
    header: Annotated[
        bool | None, _in_files("Whether the first row names the columns.", "--header/--no-header")
    ] = None,
    column: Annotated[
        str | None,
        _in_files("The messages: a name or position; for a column per token, 'm*' or 3-5."),
    ] = None,
    separator: Annotated[str | None, _in_files("Between tokens; none for characters.")] = None,
    attributes: Annotated[
        str | None, _in_files("The columns of a meaning: NAME,... or none.")
    ] = None,
    attribute_sizes: Annotated[str | None, _in_files("Widths of one-hot blocks: N,...")] = None,
    meaning_type: Annotated[str | None, _in_files("attributes, set, vector or label.")] = None,
    missing: Annotated[str | None, _in_files("Rows with a blank cell: drop or keep.")] = None,
) -> None:
    """Compute the paper's 13 statistics, and any further analyses."""
    reading = reading_choices(locals())
    from elcc.analysis import batch, suite
    from elcc.analysis.options import Options
    from elcc.collection import finding

    if lexicon:
        metrics = f"{metrics or ''},harris,cbm,csar"
    if as_json and as_csv:
        raise ElccError("Give one of --json and --csv.")
    options = suite.with_conventions(Options(), metrics, conventions(settings))
    entries = [entry for path in paths for entry in finding.find(path)]
    if out:
        tables.check_output(out, [*(e.path for e in entries), *filter(None, [meanings])])
    results, problems = batch.analysed([e.path for e in entries], reading, metrics, options)
    done = [(entries[result.source].with_record(result.record), result) for result in results]
    single = len(entries) == 1 and not (paths[0].is_dir() and entries[0].path != paths[0])
    single = single and not group_by
    rows = [_row(entry, result.group) for entry, result in done]
    if done and out:
        tables.write(out, rows)
    if done and as_json:
        print(json.dumps(results[0].record if single else rows, indent=2))
    elif done and as_csv:
        tables.show_csv(rows)
    elif done and not out:
        if not single:
            _compare(done, rows)
        for entry, result in done if single or lexicon else ():
            title = " ".join([entry.name, *(f"{n}={v}" for n, v in result.group.items())])
            _describe(title, result.record, None if lexicon else 12)
    if problems:
        raise ElccError("\n".join(dict.fromkeys(problems)))


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `analyze` for reading files, as its parameter `reading`."""
    added = [
        parameter
        for name, parameter in inspect.signature(analyze).parameters.items()
        if name == "where" or parameter.annotation.__metadata__[0].rich_help_panel == FILES
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        options = {parameter.name: given.pop(parameter.name) for parameter in added}
        command(reading=reading_choices(options), **given)

    own = [p for name, p in inspect.signature(command).parameters.items() if name != "reading"]
    vars(run)["__signature__"] = inspect.Signature([*own, *added])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
    return run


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
