"""Harris's articulation scheme (Ueda et al. 2023): cut where the next token gets less certain."""

import dataclasses

import numpy as np

from elcc.analysis import counting, topography
from elcc.analysis.options import Options
from elcc.analysis.sampling import Sample, Score, Study, Undefined
from elcc.corpus import ragged
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged

LISTED = 200  # segments in the lexicon


def cuts(corpus: Corpus, options: Options) -> tuple[np.ndarray, list[float]]:
    """Whether a cut follows each token of the corpus's types, and the mean entropy by length."""
    types, reference = corpus.types, options.harris_mode == "reference"
    weights = types.spread(corpus.counts.astype(float))
    found = np.zeros(len(types.values), bool)
    inside = _inside(types)
    before = np.full(len(types.values), np.nan)  # by start: the entropy one token earlier
    means: list[float] = []
    # Nothing is uncertain after a context that occurs once, and most long ones do.
    least = 2 if options.harris_threshold >= 0 else 1
    levels = counting.ngrams(types, options.harris_context + 1, least)
    context = next(levels, None)
    totals = np.zeros(0) if context is None else np.bincount(context.ids, weights)
    for size in range(1, min(options.harris_context + 1, types.lengths.max())):
        if context is None or (longer := next(levels, None)) is None:
            means.append(0.0)
            continue
        counts = np.bincount(longer.ids, weights[longer.starts])
        # The reference also divides by occurrences that end a line, which nothing follows.
        uses = totals if reference else np.bincount(longer.prefixes, counts, len(totals))
        shares = counts / uses[longer.prefixes]
        entropy = np.bincount(longer.prefixes, -shares * np.log2(shares), len(totals))
        all_uses = np.maximum(types.lengths - size + reference, 0) @ corpus.counts
        means.append(float(entropy @ uses / all_uses))
        here = entropy[context.ids]
        rose = here - before[context.starts] > options.harris_threshold + 1e-12
        places = context.starts[rose] + size - 1
        # The reference tries a line's end too, but only after its last two tokens.
        found[places if reference and size == 2 else places[inside[places]]] = True
        before[context.starts] = here
        context, totals = longer, counts
    return found, means


def _inside(types: Ragged) -> np.ndarray:
    """Whether another token follows each token in its row."""
    return types.positions() < types.spread(types.lengths - 1)


def _segments(types: Ragged, found: np.ndarray) -> tuple[Ragged, Ragged]:
    """The different segments, and each type as a row of their numbers."""
    starts = np.concatenate([[True], found])
    starts[types.offsets] = True
    bounds = np.flatnonzero(starts)
    segments, ids = ragged.distinct([Ragged(types.values, bounds)])
    return segments, Ragged(ids, np.searchsorted(bounds, types.offsets))


def _random_cuts(types: Ragged, found: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As many cuts in each row, at random places inside it."""
    order = np.argsort(types.rows() + np.where(_inside(types), 0.9 * rng.random(len(found)), 0.99))
    return found[order]


def harris(study: Study) -> Score:
    """`value` is the mean number of cuts in a message."""
    options = study.options

    def measure(sample: Sample) -> Score:
        corpus = sample.corpus
        if corpus.types.lengths.max() < 3:
            raise Undefined("no message has the three tokens that a cut needs")
        found, means = cuts(corpus, options)
        segments, spelled = _segments(corpus.types, found)
        uses = np.bincount(spelled.values, spelled.spread(corpus.counts))
        score = {
            "value": float(corpus.types.spread(corpus.counts)[found].sum() / len(corpus)),
            "segments": len(segments),
            "entropy_by_length": means,
            "lexicon": [
                {"segment": corpus.spell(segments[n]), "uses": int(uses[n])}
                for n in np.argsort(-uses, kind="stable")[:LISTED]
            ],
        }
        if options.shuffles and sample is whole:
            score |= _baselines(sample, found, study)
        return score

    whole = study.sample()
    conventions = {"threshold": options.harris_threshold, "mode": options.harris_mode}
    return study.report(whole, measure) | conventions


def _baselines(sample: Sample, found: np.ndarray, study: Study) -> Score:
    """The cuts in the same tokens shuffled, and the segments that as many random cuts make."""
    rng, lines, types = study.generator(), sample.lines, sample.corpus.types
    noise = Ragged(rng.permutation(lines.values), lines.offsets)
    shuffled = Corpus(noise, np.arange(len(noise)), sample.corpus.vocabulary)
    return {
        "baseline": float(cuts(shuffled, study.options)[0].sum() / len(noise)),
        "baseline_segments": len(_segments(types, _random_cuts(types, found, rng))[0]),
        "seed": study.options.seed,
    }


def segment_topsim(study: Study) -> Score:
    """Topographic similarity over segments, which exceeds that over tokens if they are words."""

    def units(sample: Sample) -> tuple[Ragged, None]:
        corpus = sample.corpus
        return _segments(corpus.types, cuts(corpus, study.options)[0])[1].take(corpus.index), None

    by_segment = dataclasses.replace(study.options, message_unit="token")
    return topography.similarity(study.with_options(by_segment), units)
