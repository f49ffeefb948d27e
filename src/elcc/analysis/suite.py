"""Running analyses by name."""

import dataclasses
import importlib
from collections.abc import Iterable
from typing import Any

from elcc.analysis import published
from elcc.analysis.options import Options
from elcc.corpus.corpus import Corpus
from elcc.reading import reading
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
