"""What an analysis is given, and how it samples, shuffles and reports."""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from elcc.analysis.meanings import Meanings
from elcc.analysis.options import Options
from elcc.corpus import arrow
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged

Score = dict[str, Any]  # `value`, or a null one with a `reason`; then its conventions
GROUPS = 5  # disjoint parts of a sample, whose spread gives its interval
STUDENT_T = 2.776  # for 95% with GROUPS - 1 degrees of freedom
MOST_RECORDS = 200_000


class Undefined(Exception):
    """The score has no value on this corpus, for the reason given."""


class Inapplicable(Undefined):
    """The corpus lacks the kind of meanings that the analysis needs."""


@dataclass(frozen=True)
class Sample:
    """Records in random order, if they were drawn from more."""

    corpus: Corpus
    meanings: Meanings | None
    population: int

    def __len__(self) -> int:
        return len(self.corpus)

    @functools.cached_property
    def lines(self) -> Ragged:
        return self.corpus.types.take(self.corpus.index)

    @property
    def known(self) -> Meanings:
        assert self.meanings is not None
        return self.meanings

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(self.corpus.take(rows), self.meanings and self.meanings.take(rows), len(rows))


@dataclass(frozen=True)
class Study:
    """A corpus under analysis. Its views are cut at the declared EoS."""

    raw: Corpus
    options: Options

    @functools.cached_property
    def lines(self) -> Corpus:
        return self.raw.messages()

    @functools.cached_property
    def messages(self) -> Corpus:
        """By utterance, where a line holds several."""
        return self.lines if self.unit == "line" else self.raw.by_utterance().messages()

    @property
    def unit(self) -> str:
        return "line" if self.raw.utterance_table is None else self.options.unit

    def with_options(self, options: Options) -> "Study":
        """The views that have been made are kept."""
        study = Study(self.raw, options)
        vars(study).update(vars(self) | {"options": options})
        return study

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(self.options.seed)

    def sample(
        self, corpus: Corpus | None = None, meanings: bool = False, most: int = MOST_RECORDS
    ) -> Sample:
        """The messages, or as many of them as the budget of tokens allows."""
        corpus = corpus or self.messages
        table = corpus.meaning_table if meanings else None
        if meanings and table is None:
            raise Inapplicable("the corpus has no meanings; give them with --meanings")
        affordable = int(self.options.max_tokens / max(corpus.mean_length, 1))
        size = min(most, max(affordable, 4 * GROUPS))
        if size >= len(corpus):
            return Sample(corpus, None if table is None else Meanings.of(table), len(corpus))
        rows = self.generator().choice(len(corpus), size, replace=False)
        known = None if table is None else Meanings.of(table.take(arrow.of_numpy(rows)))
        return Sample(corpus.take(rows), known, len(corpus))

    def report(
        self, sample: Sample, measure: Callable[[Sample], Score], shuffled: bool = False
    ) -> Score:
        """The score, with an interval if it is sampled and a baseline if `shuffled`."""
        score = measure(sample)
        if shuffled and self.options.shuffles:
            rng = self.generator()
            orders = (rng.permutation(len(sample)) for _ in range(self.options.shuffles))
            mixed = (Sample(sample.corpus, sample.known.take(o), len(sample)) for o in orders)
            if values := _values(measure, mixed):
                score |= {"baseline": float(np.mean(values)), "seed": self.options.seed}
        if len(sample) < sample.population:
            groups = map(sample.take, np.array_split(np.arange(len(sample)), GROUPS))
            values, interval = _values(measure, groups), None
            if len(values) == GROUPS:
                margin = STUDENT_T * float(np.std(values, ddof=1)) / math.sqrt(GROUPS)
                interval = [score["value"] - margin, score["value"] + margin]
            score |= {"sampled_from": sample.population, "interval": interval}
            score["seed"] = self.options.seed
        if sample.meanings and sample.meanings.names:
            score["attributes"] = sample.meanings.names
        return score | {"records": len(sample)}


def _values(measure: Callable[[Sample], Score], samples: Iterable[Sample]) -> list[float]:
    values = []
    for sample in samples:
        try:
            values.append(measure(sample)["value"])
        except Undefined:
            continue
    return values
