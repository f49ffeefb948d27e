"""The 13 statistics of the ELCC paper, on the raw lines and under the published keys."""

import math
from typing import Any

import numpy as np

from elcc.analysis import counting
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged
from elcc.support.threads import in_threads

KEYS = (
    *("Token Count", "Line Count", "Tokens per Line", "Tokens per Line SD"),
    *("Unique Tokens", "Unique Lines", "1-gram Entropy", "1-gram Normalized Entropy"),
    *("2-gram Entropy", "2-gram Conditional Entropy", "Entropy per Line"),
    *("EoS Token Present", "EoS Padding"),
)


def statistics(corpus: Corpus) -> dict[str, Any]:
    lengths, counts, lines = corpus.types.lengths, corpus.counts, len(corpus)
    tokens = token_counts(corpus)
    total, unique = int(lengths @ counts), np.count_nonzero(tokens)
    mean = corpus.mean_length
    pairs = pair_counts(corpus, tokens)[1]
    unigram = counting.entropy(tokens)
    bigram = counting.entropy(pairs) if len(pairs) else None
    broken, padded = eos_use(corpus)
    return {
        "Token Count": total,
        "Line Count": lines,
        "Tokens per Line": mean,
        "Tokens per Line SD": math.sqrt(((lengths - mean) ** 2 * counts).sum() / lines),
        "Unique Tokens": int(unique),
        "Unique Lines": len(corpus.types),
        "1-gram Entropy": unigram if total else None,
        "1-gram Normalized Entropy": unigram / math.log2(unique) if unique > 1 else None,
        "2-gram Entropy": bigram,
        "2-gram Conditional Entropy": None if bigram is None else bigram - unigram,
        "Entropy per Line": unigram * mean if total else None,
        "EoS Token Present": broken == 0,
        "EoS Padding": broken == 0 and padded and bool(lengths.min() == lengths.max()),
    }


def _weights(corpus: Corpus, rows: slice, chunk: Ragged) -> np.ndarray | None:
    counts = corpus.counts[rows]
    return None if counts.max() == 1 else chunk.spread(counts.astype(float))


def token_counts(corpus: Corpus) -> np.ndarray:
    """How often each token of the vocabulary occurs."""

    def count(part: tuple[slice, Ragged]) -> np.ndarray:
        return np.bincount(part[1].values, _weights(corpus, *part), len(corpus.vocabulary))

    return np.sum(list(in_threads(count, corpus.types.chunks())), axis=0)


def pair_counts(corpus: Corpus, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of neighbours within a line: a code for its first token, and its count."""
    used = int(np.count_nonzero(tokens))
    size = used * used + 1
    codes = (np.cumsum(tokens > 0) - 1).astype(np.int32 if size < 2**31 else np.int64)

    def count(part: tuple[slice, Ragged]) -> tuple[np.ndarray, np.ndarray]:
        chunk = part[1]
        values: np.ndarray = codes.take(chunk.values)
        keys = values * used
        keys[:-1] += values[1:]
        # A line's last token has no neighbour, and gets a key that is dropped below.
        keys[chunk.offsets[1:][chunk.lengths > 0] - 1] = size - 1
        return counting.tally(keys, size, _weights(corpus, *part))

    tallies: list[tuple[np.ndarray, np.ndarray]] = []
    # Small chunks stay in the processor's cache, but each has a table of all pairs to merge.
    for tally in in_threads(count, corpus.types.chunks(min(max(2**17, 8 * size), 2**21))):
        tallies.append(tally)
        if sum(len(keys) for keys, _ in tallies[1:]) > max(2**22, len(tallies[0][0])):
            tallies = [counting.merged(tallies, size)]  # type: ignore[list-item]
    keys, counts = counting.merged(tallies, size)
    return keys[keys < size - 1] // max(used, 1), counts[keys < size - 1]


def eos_use(corpus: Corpus) -> tuple[float, bool]:
    """The share of lines that break the EoS rule, and whether any line holds the EoS twice.

    The EoS is the commonest last token. A line must end in it, and nothing else may follow it.
    """
    types, filled = corpus.types, corpus.types.lengths > 0
    if not filled.any():
        return 1.0, False
    last = types.values[types.offsets[1:][filled] - 1]
    eos = int(np.bincount(last, corpus.counts[filled]).argmax())
    broken = ~filled
    broken[filled] = last != eos
    padded = False
    for rows, chunk in types.chunks():
        if not len(chunk.values):
            continue
        is_eos = chunk.values == eos
        inner = is_eos.copy()
        inner[chunk.offsets[1:][chunk.lengths > 0] - 1] = False
        padded = padded or bool(inner.any())
        strays = np.flatnonzero(inner[:-1] > is_eos[1:])
        broken[rows.start + np.searchsorted(chunk.offsets, strays, side="right") - 1] = True
    return float(corpus.counts[broken].sum() / len(corpus)), padded


def why_undefined(key: str, values: dict[str, Any]) -> str:
    if not values["Token Count"]:
        return "every line is empty"
    return "no line has two tokens" if key.startswith("2-gram") else "only one token is used"
