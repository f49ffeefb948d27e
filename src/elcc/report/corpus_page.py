"""What the page of one corpus shows."""

from typing import Any

import numpy as np

from elcc.analysis import published, suite
from elcc.collection import paper
from elcc.collection.entries import Entry
from elcc.corpus.corpus import Corpus
from elcc.corpus.names import ATTRIBUTE, VECTOR
from elcc.records import documents
from elcc.records.run import FLAGS
from elcc.report.plots import Plot, plot, series
from elcc.support import tables

EXAMPLES, SHOWN_TOKENS, LEXICON_ENTRIES, RANKS = 25, 40, 60, 300


def content(entry: Entry, corpus: Corpus | None) -> dict[str, Any]:
    metrics = entry.record.get("metrics", {})
    statistics, extended = documents.statistics_in(entry.record), metrics.get("extended", {})
    ranks = paper.percentiles(statistics)
    theirs = paper.published_statistics().get(entry.counterpart or "")
    spoken = corpus and corpus.by_utterance()
    return {
        "entry": entry,
        "warnings": [FLAGS[flag] for flag in entry.run.flags] if entry.run else [],
        "missing": None if corpus else f"elcc build {entry.name}",
        "scores": [{"metric": key, "value": value} for key, value in entry.scores().items()],
        "settings": [
            {"setting": k, "value": str(v)} for k, v in entry.record.get("params", {}).items()
        ],
        "statistics": [
            {"statistic": key, "value": value}
            | ({"published counterpart": theirs.get(key)} if theirs else {})
            | {"percentile among the published": round(ranks[key]) if key in ranks else None}
            for key, value in statistics.items()
        ],
        "analyses": suite.overview(extended),
        "lexicons": {
            name: score["lexicon"][:LEXICON_ENTRIES]
            for name, score in extended.items()
            if score.get("lexicon")
        },
        "examples": _examples(spoken) if spoken else [],
        "plots": _curves(entry) + (_distributions(corpus, spoken) if corpus and spoken else []),
    }


def _examples(corpus: Corpus) -> list[tables.Row]:
    """The first messages, cut at the EoS, each beside its meaning."""
    first = corpus.take(np.arange(min(EXAMPLES, len(corpus)))).messages()
    meanings = corpus.meaning_table
    rows = meanings.slice(0, EXAMPLES).to_pylist() if meanings else [{}] * len(first)
    return [
        {"message": _shortened(tokens, SHOWN_TOKENS) or "(empty)"}
        | {
            _heading(name): _shortened(value, 8) if isinstance(value, list) else value
            for name, value in row.items()
            if name not in (VECTOR, "offset", "length") or len(row) == 1
        }
        for tokens, row in zip(first, rows, strict=True)
    ]


def _heading(column: str) -> str:
    bare = column.removeprefix(ATTRIBUTE)
    return column if bare.isdigit() or bare == "message" else bare


def _shortened(values: list, most: int) -> str:
    shown = (f"{v:.2f}" if isinstance(v, float) else str(v) for v in values[:most])
    return " ".join(shown) + " …" * (len(values) > most)


def _curves(entry: Entry) -> list[Plot]:
    curves = documents.read_curves(entry.path) if entry.path.is_dir() else {}
    return [
        plot(f"Training: {name}", "update", name, [series(curves["update"], values, "lines")])
        for name, values in curves.items()
        if name != "update" and values
    ]


def _distributions(corpus: Corpus, spoken: Corpus) -> list[Plot]:
    messages = spoken.messages()
    traces = []
    for name, counts in (
        ("tokens", published.token_counts(messages)),
        ("messages", messages.counts),
    ):
        counts = np.sort(counts[counts > 0])[::-1]
        if len(counts):
            ranks = np.unique(np.geomspace(1, len(counts), RANKS).round().astype(int))
            traces.append(series(ranks.tolist(), counts[ranks - 1].tolist(), "lines", name))
    lines = messages if spoken is corpus else corpus.messages()
    lengths, places = np.unique(lines.types.lengths, return_inverse=True)
    bars = series(lengths.tolist(), np.bincount(places, lines.counts).tolist()) | {"type": "bar"}
    histogram = plot("Line lengths", "tokens before the EoS", "lines", [bars])
    histogram["layout"]["xaxis"]["range"] = [-1, int(lengths[-1]) + 1]
    return [plot("Rank and frequency", "rank", "count", traces, logarithmic="xy"), histogram]
