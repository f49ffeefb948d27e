"""Topographic similarity: do messages differ as much as their meanings do?"""

import math
from collections.abc import Callable

import numpy as np

from elcc.analysis import counting, distances
from elcc.analysis.distances import Distance
from elcc.analysis.options import Options
from elcc.analysis.sampling import MOST_RECORDS, Sample, Score, Study, Undefined
from elcc.corpus.ragged import Ragged
from elcc.support.threads import in_threads

BAND = 128  # records compared with all later ones at a time
MOST_SORTED = 10_000  # records, where every pair's distances are kept
Units = Callable[[Sample], tuple[Ragged, np.ndarray | None]]  # messages, and what spells them


def topsim(study: Study) -> Score:
    return similarity(study, lambda sample: (sample.lines, sample.corpus.vocabulary))


def similarity(study: Study, units: Units) -> Score:
    """Over all pairs of records, repeated ones included, with messages as `units` gives them."""
    options = study.options
    sample = study.sample(meanings=True, most=_affordable(study))
    sides = _sides(units, sample, options)

    def measure(part: Sample) -> Score:
        pair = sides if part is sample else _sides(units, part, options)
        return {"value": correlation(*pair, len(part), options.correlation)}

    return study.report(sample, measure) | {
        **mantel(*sides, len(sample), options),
        **({"warning": sides[0].warning} if sides[0].warning else {}),
        "correlation": options.correlation,
        "message_distance": sides[1].name,
        "message_unit": options.message_unit,
        "meaning_distance": sides[0].name,
    }


def _affordable(study: Study) -> int:
    options, probe = study.options, study.sample(meanings=True, most=1).known
    geometric = distances.meaning_kind(probe, options.meaning_distance) in distances.GEOMETRIC
    return affordable(study.messages.mean_length, options, geometric)


def affordable(mean: float, options: Options, are_sorted: bool = False) -> int:
    """Fewer records where a pair costs more: long messages, or distances that must be sorted."""
    cost = max(11.0 if are_sorted else 1.0, mean * math.ceil(mean / 64) / 16)
    if callable(options.meaning_distance) or callable(options.message_distance):
        cost, are_sorted = max(cost, 100.0), True
    most = max(int(options.max_records / math.sqrt(cost)), min(20, options.max_records))
    return min(most, MOST_SORTED if are_sorted else MOST_RECORDS)


def _sides(units: Units, sample: Sample, options: Options) -> tuple[Distance, Distance]:
    meanings = distances.between_meanings(sample.known, options.meaning_distance)
    return meanings, distances.between_messages(*units(sample), options)


def correlation(meanings: Distance, messages: Distance, records: int, kind: str) -> float:
    """Pairs are tallied by their two distances, so that ranks need no sort of the pairs."""
    if records < 3:
        raise Undefined("there are fewer than three records")
    width = messages.size or 0
    size = (meanings.size or 0) * width
    key_type = np.min_scalar_type(size) if size < 2**16 else np.int64

    def band(first: int) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = slice(first, first + BAND), slice(first, records)
        left, right = meanings.between(rows, columns), messages.between(rows, columns)
        repeats = np.tril_indices(len(left))
        if not size:
            later = np.ones(left.shape, bool)
            later[repeats] = False
            return left[later], right[later]
        keys = left.astype(key_type) * width + right.astype(key_type, copy=False)
        keys[repeats] = size
        return counting.tally(keys.ravel(), size + 1)

    firsts = range(0, records, BAND)
    bands = list(in_threads(band, firsts) if records > 10 * BAND else map(band, firsts))
    if not size:
        left, right = map(np.concatenate, zip(*bands, strict=True))
        weights = np.ones(len(left))
    else:
        keys, weights = counting.merged(bands, size + 1)
        (left, right), weights = np.divmod(keys[:-1], width), weights[:-1]
    first = _standardised(meanings.decode(left), weights, kind, "meanings")
    second = _standardised(messages.decode(right), weights, kind, "messages")
    return float(np.clip((weights * first) @ second / weights.sum(), -1, 1))


def _standardised(values: np.ndarray, weights: np.ndarray, kind: str, side: str) -> np.ndarray:
    if values.min() == values.max():
        raise Undefined(f"all pairs of {side} are equally far apart")
    if kind == "spearman":
        _, places = np.unique(values, return_inverse=True)
        tied = np.bincount(places, weights)
        values = (np.cumsum(tied) - tied / 2)[places]
    values = values - np.average(values, weights=weights)
    return values / math.sqrt(np.average(values**2, weights=weights))


def mantel(meanings: Distance, messages: Distance, records: int, options: Options) -> Score:
    """The score with meanings dealt at random, and how often that does as well."""
    if not options.mantel_permutations:
        return {}
    rng = np.random.default_rng(options.seed)
    count, permutations = min(records, options.permutation_records), options.mantel_permutations
    some = np.sort(rng.choice(records, count, replace=False))
    pairs = np.triu_indices(count, 1)
    matrices = np.zeros((2, count, count), np.float32)
    try:
        for matrix, side in zip(matrices, (meanings, messages), strict=True):
            values = side.decode(
                side.between(some, some)[pairs].astype(float if side.size is None else int)
            )
            matrix[pairs] = _standardised(values, np.ones(len(values)), options.correlation, "")
            matrix += matrix.T
    except Undefined:
        return {"baseline": None, "p": None}

    def score(order: np.ndarray) -> float:
        products = np.einsum("ij,ij->i", matrices[0].take(order, 0).take(order, 1), matrices[1])
        return products.sum(dtype=float) / (count * (count - 1))

    observed = score(np.arange(count))
    scores = np.array([score(rng.permutation(count)) for _ in range(permutations)])
    spread = scores.std()
    return {
        "baseline": float(scores.mean()),
        "p": float((1 + (scores >= observed - 1e-6).sum()) / (1 + permutations)),
        "z": float((observed - scores.mean()) / spread) if spread > 1e-6 else None,
        "permutations": permutations,
        "p_records": count,
        "seed": options.seed,
    }
