"""Commands that ask a question of corpora: when, what does it mean, and how alike?"""

import json
import sys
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
    Plot,
    conditions,
    conventions,
    with_reading_options,
)
from elcc.support import tables
from elcc.support.errors import ElccError
from elcc.support.tables import Row

if TYPE_CHECKING:
    from elcc.collection.entries import Entry

app = typer.Typer()

SHOWN = 30  # rows of a lookup, in a terminal


@app.command()
def history(
    runs: Annotated[list[Path], Argument(help="Folders of runs, or names from `elcc list`.")],
    metrics: Annotated[
        str | None, Option(help="Analyses or statistics: NAME,... or all.", show_default=False)
    ] = None,
    as_json: Json = False,
    as_csv: Csv = False,
    out: Out = None,
    plot: Plot = None,
    settings: Conventions = None,
) -> None:
    """Follow a language through training, with a row for each snapshot."""
    from elcc.collection import questions
    from elcc.support import plots

    entries, chosen = questions.named(runs), conventions(settings)
    output = Output(as_json, as_csv, out)
    output.check()
    if plot:
        plots.check_output(plot)
    found = {name: questions.history_rows(e, metrics, chosen) for name, e in entries.items()}
    if plot:
        names = tables.columns(row for rows in found.values() for row in rows)[1:]
        panels = {
            metric: {
                name: [plots.Point(row["update"], row.get(metric)) for row in rows]
                for name, rows in found.items()
            }
            for metric in names
        }
        plots.write(plot, panels, x_label="update")
    labels = {name: {"corpus": name} if len(found) > 1 else {} for name in found}
    rows = [labels[name] | row for name in found for row in found[name]]
    if not output.deliver(rows):
        tables.show(rows)


@app.command()
@with_reading_options
def lookup(
    corpus: Annotated[Path, Argument(help="A file, a run's folder, or a name from `elcc list`.")],
    reading: dict[str, Any],
    message: Annotated[str | None, Option(help='Find its meanings: "4 7".')] = None,
    meaning: Annotated[
        list[str] | None, Option(metavar="COLUMN=VALUE", help="Find its messages; repeatable.")
    ] = None,
    within: Annotated[
        bool, Option("--within", help="Find --message inside longer messages too.")
    ] = False,
    everything: Annotated[bool, Option("--all", help=f"Print more than {SHOWN} rows.")] = False,
    as_json: Json = False,
    as_csv: Csv = False,
    out: Out = None,
) -> None:
    """Go from a message to its meanings, or from a meaning to its messages, with counts."""
    from elcc.analysis.lookup import lookup as look_up
    from elcc.collection import questions
    from elcc.corpus.choices import described

    entry, asked = questions.one(corpus), conditions(meaning, "--meaning")
    output = Output(as_json, as_csv, out)
    output.check([entry.path, reading["meanings"]])
    read, whole = entry.read(**reading), everything or as_json or as_csv or out
    found = look_up(read, message, asked, within, None if whole else SHOWN)
    if not output.deliver(found.rows) and found.rows:
        tables.show(found.rows)
    cut = f" The {SHOWN} commonest of {found.different:,} rows are shown; --all prints them all."
    notes = [
        f"{found.matched:,} of {found.total:,} {found.unit} match. {found.why_none}".strip()
        + cut * (len(found.rows) < found.different),
        *([] if entry.run else described(read.reading)),
    ]
    print(*map(tables.cell, notes), sep="\n", file=sys.stderr)


@app.command()
@with_reading_options
def compare(
    paths: Corpora,
    reading: dict[str, Any],
    metrics: Analyses = None,
    play: Annotated[
        bool, Option("--play", help="Also play each run's sender with each run's receiver.")
    ] = False,
    as_json: Json = False,
    settings: Conventions = None,
) -> None:
    """Put corpora side by side, and say how alike their languages are."""
    from elcc.analysis import batch
    from elcc.collection import questions
    from elcc.collection.entries import Entry
    from elcc.corpus.choices import described

    entries = [Entry(entry.path, name) for name, entry in questions.named(paths).items()]
    options, analysed = questions.comparing(metrics, conventions(settings)), []

    def keep(result: batch.Result, corpus: Any) -> None:
        analysed.append((entries[result.source].with_record(result.record), corpus))

    _, problems = batch.analysed([e.path for e in entries], reading, metrics, options, keep)
    if problems:
        raise ElccError("\n".join(dict.fromkeys(problems)))
    played = {"play": _cross_play(entries)} if play else {}
    found = questions.comparison(analysed, options) | played
    for row, (_, corpus) in zip(found["corpora"], analysed, strict=True):
        row["reading"] = " ".join(described(corpus.reading))
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _show_comparison(found)


def _cross_play(entries: list["Entry"]) -> list[Row]:
    from elcc.pipeline.agents import Agents

    agents = {entry.name: Agents(entry.path) for entry in entries}
    return [
        {"sender": sender, "receiver": receiver, **agents[sender].play(agents[receiver])}
        for sender in agents
        for receiver in agents
    ]


def _note(pair: Row) -> str:
    sampled = f"a sample of {pair['records']:,}" if "records" in pair else None
    return "; ".join(filter(None, (sampled, pair.get("warning"), pair.get("reason"))))


def _show_comparison(found: dict[str, list[Row]]) -> None:
    """Corpora go by numbers, since their names are too long to head columns."""
    corpora = {f"#{number}": row for number, row in enumerate(found["corpora"], 1)}
    tags = {row["corpus"]: tag for tag, row in corpora.items()}
    for tag, row in corpora.items():
        own = f"  {row['reading']}" if row["origin"] == "own" else ""
        tables.say(tables.cell(f"{tag} {row['corpus']}{own}"))
    print()
    apart = "corpus", "system", "variant", "origin", "reading"
    names = [name for name in tables.columns(found["corpora"]) if name not in apart]
    tables.show(
        [{"": name} | {tag: row.get(name) for tag, row in corpora.items()} for name in names]
    )
    pairs = [
        {
            "pair": f"{tags[pair['first']]} {tags[pair['second']]}",
            "shared meanings": pair["shared_meanings"],
            **{key: pair[key] for key in ("similarity", "baseline", "p")},
            "token match": pair["token_match"],
            "its baseline": pair["token_match_baseline"],
            "note": _note(pair),
        }
        for pair in found["pairs"]
    ]
    tables.show(pairs, "How alike they are; a baseline pairs the messages at random")
    wins: dict[str, Row] = {}
    for game in found.get("play", ()):
        row = wins.setdefault(game["sender"], {"sender": tags[game["sender"]]})
        row[tags[game["receiver"]]] = game["success"]
    if wins:
        tables.show([*wins.values()], "Success with each receiver")
