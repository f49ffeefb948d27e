"""History, lookup and comparison, of corpora that are given by name, by path or as they are."""

import itertools
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elcc import records
from elcc.analysis import suite
from elcc.analysis.options import Options
from elcc.collection import finding
from elcc.collection.entries import Entry
from elcc.corpus.choices import listing
from elcc.corpus.corpus import Corpus
from elcc.reading import snapshots
from elcc.support.errors import ElccError
from elcc.support.tables import Row

if TYPE_CHECKING:
    import pandas as pd

Metrics = str | Iterable[str] | None
log = logging.getLogger("elcc")


def one(name: str | os.PathLike) -> Entry:
    entries = finding.find(Path(name))
    if len(entries) > 1:
        shown = listing((entry.name for entry in entries), 4)
        raise ElccError(f"{name} holds {len(entries)} corpora: {shown}. Name one of them.")
    return entries[0]


def named(paths: Iterable[str | os.PathLike]) -> dict[str, Entry]:
    """The corpora at the paths. Runs of one variant have one name, so those go by their paths."""
    entries = [entry for path in paths for entry in finding.find(Path(path))]
    names = [entry.name for entry in entries]
    found: dict[str, Entry] = {}
    for number, entry in enumerate(entries, 1):
        name = entry.name if names.count(entry.name) == 1 else str(entry.path)
        found[f"{name} ({number})" if name in found else name] = entry
    return found


def history_rows(entry: Entry, metrics: Metrics, conventions: dict[str, Any]) -> list[Row]:
    if entry.run is None:
        raise ElccError(
            f"{entry.name} is not a run of elcc's, so it has no snapshots. For a log of your own, "
            "use `elcc analyze FILE --group-by epoch`."
        )
    recorded = entry.record["metrics"].get("history")
    if recorded and not (metrics or conventions or (entry.path / records.SNAPSHOTS).exists()):
        return recorded
    if not (taken := snapshots.of_run(entry.path)):
        raise ElccError(
            f"{entry.name} was trained without snapshots. A run that is trained now has them, "
            "unless its setting `snapshots` is 0 or it is an external command that writes none."
        )
    rows, notes = suite.over_training(taken, metrics, **conventions)
    for note in notes:
        log.warning("%s, %s.", entry.name, note)
    return rows


def history(run: str | os.PathLike, metrics: Metrics = None, **conventions: Any) -> "pd.DataFrame":
    """A row for each snapshot of a run, with its `update`, its `success` and the `metrics`."""
    import pandas as pd

    return pd.DataFrame(history_rows(one(run), metrics, conventions))


def lookup(
    corpus: Corpus | str | os.PathLike,
    message: str | Sequence | None = None,
    meaning: Mapping[str, Any] | None = None,
    within: bool = False,
) -> "pd.DataFrame":
    """The meanings of a message, or the messages of a meaning such as `{"attr_0": 1}`."""
    import pandas as pd

    from elcc.analysis import lookup as looking

    corpus = corpus if isinstance(corpus, Corpus) else one(corpus).read()
    found = looking.lookup(corpus, message, meaning, within)
    if found.why_none:
        log.warning(found.why_none)
    return pd.DataFrame(found.rows, columns=None if found.rows else looking.OWN_COLUMNS)


def compare(
    *corpora: Corpus | str | os.PathLike, metrics: Metrics = None, **conventions: Any
) -> dict:
    """`corpora`, a row of statistics for each, and `pairs`, how alike each two of them are."""
    options, analysed = comparing(metrics, conventions), []
    for number, given in enumerate(corpora, 1):
        name = f"corpus {number}" if isinstance(given, Corpus) else str(given)
        path = Path(name) if isinstance(given, Corpus) else one(given).path
        corpus = given if isinstance(given, Corpus) else Entry(path, name).read()
        record = suite.analyze(corpus, metrics, options)
        analysed.append((Entry(path, name).with_record(record), corpus))
    return comparison(analysed, options)


def comparing(metrics: Metrics, conventions: dict[str, Any]) -> Options:
    """The options of a comparison, whose similarity has the conventions of topsim's messages."""
    own = ("message_distance", "correlation", "permutation", "max_records", "seed", "shuffles")
    used = {name: value for name, value in conventions.items() if name.startswith(own)}
    rest = {name: value for name, value in conventions.items() if name not in used}
    return suite.with_conventions(suite.with_conventions(Options(), "topsim", used), metrics, rest)


def comparison(analysed: Sequence[tuple[Entry, Corpus]], options: Options) -> dict[str, list[Row]]:
    from elcc.analysis.likeness import Language, likeness

    if len(analysed) < 2:
        raise ElccError("Give two corpora or more to compare.")
    languages = [(entry.name, Language(corpus)) for entry, corpus in analysed]
    pairs = [
        {"first": first, "second": second, **likeness(ours, theirs, options)}
        for (first, ours), (second, theirs) in itertools.combinations(languages, 2)
    ]
    return {"corpora": [entry.row() for entry, _ in analysed], "pairs": pairs}
