"""The statistical laws of Zipf and Heaps, and the law of abbreviation."""

import itertools
import math

import numpy as np

from elcc.analysis import published
from elcc.analysis.sampling import Score, Study, Undefined

FEW_TYPES = 30  # below this, a power law cannot be told from other curves
EXACT_TYPES, PERMUTED_TYPES, PERMUTATIONS = 8, 500, 999


def zipf(study: Study) -> Score:
    counts = published.token_counts(study.messages)
    return rank_frequency(counts[counts > 0]) | {"unit": "token"}


def zipf_messages(study: Study) -> Score:
    return rank_frequency(study.messages.counts)


def rank_frequency(counts: np.ndarray) -> Score:
    """The maximum-likelihood exponent, and how well it and simpler curves fit, in bits."""
    if len(counts) < 2:
        raise Undefined("there are fewer than two types")
    shares = np.sort(counts)[::-1] / counts.sum()
    ranks = np.arange(1.0, len(shares) + 1)
    exponent, zipf_bits = _fit(np.log(ranks), shares)
    centred = np.log(ranks) - np.log(ranks).mean()
    score = {
        "value": exponent,
        "least_squares": abs(float(centred @ np.log(shares) / (centred @ centred))),
        "types": len(shares),
        "bits_zipf": zipf_bits,
        "bits_geometric": _fit(ranks - 1, shares)[1],
        "bits_uniform": math.log2(len(shares)),
    }
    few = {"warning": f"with {len(shares)} types, the fit says little"}
    return score | (few if len(shares) < FEW_TYPES else {})


def _fit(feature: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    """The likeliest s for p ~ exp(-s * feature), and its cross-entropy."""
    from scipy.optimize import brentq

    wanted = shares @ feature

    def excess(rate: float) -> float:
        weights = np.exp(-rate * feature)
        return weights @ feature / weights.sum() - wanted

    rate = brentq(excess, 0, 64, xtol=1e-13) if excess(0) > 1e-12 * wanted else 0.0
    return rate, float((rate * wanted + math.log(np.exp(-rate * feature).sum())) / math.log(2))


def expected_vocabulary(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The mean number of types in a sample of each size, drawn without replacement."""
    total, (values, types) = int(counts.sum()), np.unique(counts, return_counts=True)

    def missed(count: int, size: int) -> float:
        if count + size > total:
            return 0.0
        kept = math.lgamma(total - count + 1) - math.lgamma(total - count - size + 1)
        return math.exp(kept - math.lgamma(total + 1) + math.lgamma(total - size + 1))

    return np.array([types @ [1 - missed(c, size) for c in values.tolist()] for size in sizes])


def heaps(study: Study) -> Score:
    """The growth of the number of different messages with the number read."""
    counts = study.messages.counts
    if counts.sum() < 2:
        raise Undefined("there is only one message")
    points = min(20, int(math.log2(counts.sum())) + 1)
    sizes = np.unique(np.geomspace(1, counts.sum(), max(points, 2)).round().astype(int))
    vocabulary = expected_vocabulary(counts, sizes)
    exponent, constant = np.polyfit(np.log(sizes), np.log(vocabulary), 1)
    return {
        "value": float(exponent),
        "constant": math.exp(constant),
        # By Good and Turing, the next message is new as often as messages have occurred once.
        "saturated": bool(np.count_nonzero(counts == 1) < 0.01 * counts.sum()),
    }


def abbreviation(study: Study) -> Score:
    """Kendall's tau-b of frequency against length, over the different messages."""
    counts, lengths = study.messages.counts, study.messages.types.lengths
    if lengths.min() == lengths.max():
        raise Undefined("all messages are equally long")
    if counts.min() == counts.max():
        raise Undefined("all messages are equally frequent")
    shares = counts / counts.sum()
    actual, random = float(shares @ lengths), float(lengths.mean())
    least = float(np.sort(shares)[::-1] @ np.sort(lengths))
    return {
        "value": _tau_b(counts, lengths),
        "mean_length": actual,
        "baseline_length": random,
        "least_length": least,
        "optimality": (random - actual) / (random - least),
        **_shortness(shares, lengths, study),
    }


def _tau_b(first: np.ndarray, second: np.ndarray) -> float:
    """From the table of joint values, which stays small however many types there are."""
    (_, rows), (_, columns) = (np.unique(x, return_inverse=True) for x in (first, second))
    width = columns.max() + 1
    table = np.bincount(rows * width + columns, minlength=(rows.max() + 1) * width)
    table = table.reshape(-1, width).astype(float)
    above = np.cumsum(table, 0) - table
    left = np.cumsum(above, 1) - above
    right = above.sum(1, keepdims=True) - left - above
    untied = [(len(first) ** 2 - (table.sum(axis) ** 2).sum()) / 2 for axis in (0, 1)]
    return float((table * (left - right)).sum() / math.sqrt(untied[0] * untied[1]))


def _shortness(shares: np.ndarray, lengths: np.ndarray, study: Study) -> Score:
    """The chance of so low a mean length, were lengths dealt to the types at random."""
    actual = shares @ lengths + 1e-12
    if len(shares) <= EXACT_TYPES:
        orders = np.array(list(itertools.permutations(lengths)))
        return {"p": float(np.mean(orders @ shares <= actual)), "p_method": "exact"}
    if len(shares) <= PERMUTED_TYPES:
        orders = study.generator().permuted(np.tile(lengths, (PERMUTATIONS, 1)), axis=1)
        p = (np.count_nonzero(orders @ shares <= actual) + 1) / (PERMUTATIONS + 1)
        return {"p": float(p), "p_method": "permutations", "seed": study.options.seed}
    spread = len(shares) * shares.std() * lengths.std() / math.sqrt(len(shares) - 1)
    return {"p": math.erfc((lengths.mean() - actual) / spread / 2**0.5) / 2, "p_method": "normal"}
