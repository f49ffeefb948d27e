"""Running analyses by name."""

import dataclasses
import importlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from elcc.analysis import published
from elcc.analysis.options import HISTORY, PIPELINE, Options
from elcc.corpus.choices import counted
from elcc.corpus.corpus import Corpus
from elcc.reading import reading, snapshots
from elcc.records import documents
from elcc.support.errors import ElccError, unknown

# Each analysis is the function of its name in this module of elcc.analysis.
ANALYSES = {
    "message_length": "entropies",
    "conditional_entropy": "entropies",
    "line_entropy": "entropies",
    "ngram_entropy": "entropies",
    "zipf": "laws",
    "zipf_messages": "laws",
    "heaps": "laws",
    "abbreviation": "laws",
    "harris": "segmentation",
    "topsim": "topography",
    "segment_topsim": "segmentation",
    "posdis": "information",
    "bosdis": "information",
    "mutual_information": "information",
    "synonymy": "information",
    "homonymy": "information",
    "cbm": "matching",
    "csar": "morphemes",
}
OVER_TRAINING = ("1-gram Entropy", "line_entropy", "message_length", "topsim")  # by default
# The analyses that use an option, by how its name starts.
_USERS = {
    ("message_unit",): ("topsim",),
    ("message_", "meaning_", "correlation", "permutation"): ("topsim", "segment_topsim"),
    ("harris_",): ("harris", "segment_topsim"),
    ("csar_",): ("csar",),
}


def chosen(metrics: str | Iterable[str] | None) -> tuple[list[str], bool]:
    """The names asked for, and whether that was by `all`."""
    names = metrics.split(",") if isinstance(metrics, str) else list(metrics or ())
    names = [name.strip().lower() for name in names if name.strip()]
    for name in names:
        if name not in (*ANALYSES, "all"):
            raise unknown("metric", name, [*ANALYSES, "all"])
    return (list(ANALYSES), True) if "all" in names else (names, False)


def with_conventions(
    options: Options, metrics: str | Iterable[str] | None, conventions: dict[str, Any]
) -> Options:
    """A convention that none of the metrics uses is an error."""
    names = chosen(metrics)[0]
    for name in conventions:
        if name not in vars(options):
            raise unknown("option", name, vars(options))
        users = next((users for start, users in _USERS.items() if name.startswith(start)), None)
        if set(users or ANALYSES).isdisjoint(names):
            wanted = f"--metrics {users[0]}" if users else "--metrics"
            raise ElccError(f"{name} has no effect without {wanted}.")
    return dataclasses.replace(options, **conventions)


def extended(
    corpus: Corpus, metrics: str | Iterable[str] | None, options: Options
) -> dict[str, dict[str, Any]]:
    """`all` leaves out the analyses that need meanings which the corpus does not have."""
    names, everything = chosen(metrics)
    if not names:
        return {}
    from elcc.analysis.sampling import Inapplicable, Study, Undefined

    study, scores = Study(corpus, options), {}
    for name in names:
        try:
            score = getattr(importlib.import_module(f"elcc.analysis.{ANALYSES[name]}"), name)(study)
        except Undefined as reason:
            if everything and isinstance(reason, Inapplicable):
                continue
            score = {"value": None, "reason": str(reason)}
        scores[name] = score | {"unit": score.get("unit", study.unit), "eos": corpus.eos}
    return scores


def analyze(
    corpus: Any,
    metrics: str | Iterable[str] | None = None,
    options: Options | None = None,
    **conventions: Any,
) -> dict[str, Any]:
    """The paper's 13 statistics and the further `metrics` named, shaped like metadata.json.

    `corpus` may also be anything that `elcc.read` takes. Keywords set the fields of `Options`,
    such as `message_distance="raw"`.
    """
    corpus = corpus if isinstance(corpus, Corpus) else reading.read(corpus)
    metrics = metrics if metrics is None or isinstance(metrics, str) else list(metrics)
    scores = extended(corpus, metrics, with_conventions(options or Options(), metrics, conventions))
    analysis = published.statistics(corpus)
    found = {"analysis": analysis, "extended": scores}
    if undefined := [key for key, value in analysis.items() if value is None]:
        found["undefined"] = {key: published.why_undefined(key, analysis) for key in undefined}
    own = {name: part for name, part in corpus.run.get("metrics", {}).items() if name == "system"}
    # A run's record says all there is to say of a run that was read whole.
    whole = corpus.run and corpus.account.rows == "all" and not corpus.account.left_out
    how = {} if whole else {"reading": corpus.reading}
    return {"format": documents.FORMAT, **corpus.run, **how, "metrics": own | found}


def of_run(folder: Path) -> dict[str, Any]:
    """What a run's metadata.json holds."""
    record = analyze(reading.read(folder), "all", PIPELINE)
    if taken := snapshots.of_run(folder):
        record["metrics"]["history"] = over_training(taken)[0]
    return record


def over_training(
    taken: list[snapshots.Snapshot], metrics: str | Iterable[str] | None = None, **conventions: Any
) -> tuple[list[dict[str, Any]], list[str]]:
    """A row for each snapshot, and notes on what was undefined or sampled.

    `metrics` may name the 13 statistics as well as the further analyses.
    """
    asked = metrics.split(",") if isinstance(metrics, str) else list(metrics or OVER_TRAINING)
    known = {name.lower(): name for name in (*published.KEYS, *ANALYSES, "all")}
    asked = [name.strip() for name in asked if name.strip()]
    if strange := [name for name in asked if name.lower() not in known]:
        raise unknown("metric", strange[0], known.values())
    names = [known[name.lower()] for name in asked]
    further = [name for name in names if name not in published.KEYS]
    options = with_conventions(HISTORY, further, conventions)
    rows, notes = list[dict[str, Any]](), dict[str, list[int]]()
    for update, scores, corpus in taken:
        found = extended(corpus, further, options)
        values = published.statistics(corpus) | {n: score["value"] for n, score in found.items()}
        wanted = values if "all" in names else {name: values[name] for name in names}
        rows.append({"update": update, **scores, **wanted})
        for name, score in found.items():
            sampled = "sampled_from" in score and f"a sample of {score['records']:,} records"
            for note in filter(None, (score.get("reason"), score.get("warning"), sampled)):
                notes.setdefault(f"{name}: {note}", []).append(update)
    return rows, [f"{note} ({counted('update', at)})" for note, at in notes.items()]


def overview(scores: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each further analysis, for people to read."""

    def note(score: dict[str, Any]) -> str:
        notes = [score.get("reason"), score.get("warning")]
        if "sampled_from" in score:
            notes.append(f"a sample of {score['records']:,} from {score['sampled_from']:,}")
        if "p_records" in score:
            some = f" of {score['p_records']:,} records" * (score["p_records"] < score["records"])
            count = (
                f" from {score['permutations']:,} permutations" if "permutations" in score else ""
            )
            notes.append(f"p = {score['p']:.3g}{count}{some}")
        if score.get("interval"):
            notes.append("95% interval {:.3f} to {:.3f}".format(*score["interval"]))
        return "; ".join(filter(None, notes))

    return [
        {"analysis": name, "value": score["value"], "shuffled": score.get("baseline")}
        | {"unit": score["unit"], "note": note(score)}
        for name, score in scores.items()
    ]
