"""Entropies that the paper's look-alikes are not, and n-gram entropy with bias corrections."""

import math

import numpy as np

from elcc.analysis import counting, published
from elcc.analysis.sampling import Sample, Score, Study, Undefined

LONGEST_NGRAM = 4


def conditional_entropy(study: Study) -> Score:
    """Of a token, given the one before it in its line."""
    firsts, counts = published.pair_counts(study.lines, published.token_counts(study.lines))
    if not len(counts):
        raise Undefined("no line has two tokens")
    value = counting.entropy(counts) - counting.entropy(np.bincount(firsts, counts))
    return {"value": max(value, 0.0), "unit": "line"}


def line_entropy(study: Study) -> Score:
    """Of whole lines."""
    counts = study.lines.counts
    return estimates(counts) | {"different": len(counts), "unit": "line"}


def message_length(study: Study) -> Score:
    """The mean number of tokens before the EoS, and how well the lines keep the EoS rule."""
    messages = study.messages
    lengths = messages.types.lengths
    return {
        "value": messages.mean_length,
        "empty_share": float(messages.counts[lengths == 0].sum() / len(messages)),
        "eos_rule_broken_share": published.eos_use(study.raw)[0],
    }


def estimates(counts: np.ndarray) -> Score:
    """The plug-in entropy as `value`, with two corrections for the types that were not seen."""
    sizes, types = np.unique(counts, return_counts=True)  # few, however many types there are
    total, singletons = sizes @ types, types[0] if sizes[0] == 1 else 0
    coverage = 1 - min(singletons, total - 1) / total
    shares = coverage * sizes / total
    chao_shen = -(shares * np.log2(shares) / (1 - (1 - shares) ** total)) @ types
    plug_in = counting.entropy(counts)
    return {
        "value": plug_in,
        "miller_madow": float(plug_in + (len(counts) - 1) / (2 * total * math.log(2))),
        "chao_shen": abs(float(chao_shen)),
        "coverage": float(coverage),
    }


def ngram_entropy(study: Study) -> Score:
    """For each order; `value` is the Chao-Shen entropy of single tokens."""

    def measure(sample: Sample) -> Score:
        types = sample.corpus.types
        weights, orders = types.spread(sample.corpus.counts), []
        for order, grams in enumerate(counting.ngrams(types, LONGEST_NGRAM), start=1):
            counts = np.bincount(grams.ids, weights[grams.starts])
            scores = estimates(counts)
            given = counting.entropy(np.bincount(grams.prefixes, counts))
            plug_in = scores.pop("value")
            orders.append(
                {"n": order, "plug_in": plug_in, "conditional": plug_in - given, **scores}
            )
        if not orders:
            raise Undefined("every message is empty")
        return {"value": orders[0]["chao_shen"], "orders": orders, "unit": "line"}

    return study.report(study.sample(study.lines), measure)
