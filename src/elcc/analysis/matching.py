"""Concept best matching (Carmeli et al. 2024): the best one-to-one map of tokens to concepts."""

import numpy as np

from elcc.analysis import counting
from elcc.analysis.sampling import Inapplicable, Sample, Score, Study, Undefined
from elcc.corpus.ragged import Ragged

MOST_CELLS = 25_000_000  # of the table of tokens by concepts


def cbm(study: Study) -> Score:
    return study.report(study.sample(meanings=True), _match, shuffled=True)


def _match(sample: Sample) -> Score:
    from scipy.optimize import linear_sum_assignment

    lines, atoms, names = sample.lines, sample.known.atoms, sample.known.atom_names
    if not names:
        raise Inapplicable("continuous meanings need a column of labels for this")
    if not len(lines.values):
        raise Undefined("every message is empty")
    tokens, codes = counting.compact(lines.values, len(sample.corpus.vocabulary))
    if len(tokens) * len(names) > MOST_CELLS:
        raise Undefined(f"{len(tokens):,} tokens by {len(names):,} concepts are too many to match")
    said = counting.table(Ragged(codes, lines.offsets), len(tokens))
    together = (said.T.tocsr() @ counting.table(atoms, len(names))).toarray()
    # Among equally heavy matchings, the one that leaves the fewest tokens out wins.
    uses = np.bincount(codes)
    rows, columns = linear_sum_assignment(together + uses[:, None] / (2 * uses.sum()), True)
    good, total = together[rows, columns], np.maximum(lines.lengths, atoms.lengths).sum()
    return {
        "value": float(good.sum() / total),
        "ambiguous": float((uses[rows].sum() - good.sum()) / total),
        "paraphrase": float((uses.sum() - uses[rows].sum()) / total),
        "lexicon": [
            {
                "token": sample.corpus.spell(tokens[rows[n : n + 1]]),
                "concept": names[columns[n]],
                "matches": int(good[n]),
                "uses": int(uses[rows[n]]),
            }
            for n in np.argsort(-good, kind="stable")
        ],
    }
