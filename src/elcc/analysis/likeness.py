"""How alike two languages are on the meanings that they share, whatever their tokens are called."""

import dataclasses
import functools
from typing import Any

import numpy as np

from elcc.analysis import counting, distances, topography
from elcc.analysis.matching import MOST_CELLS
from elcc.analysis.meanings import Meanings
from elcc.analysis.options import Options
from elcc.analysis.sampling import Score, Undefined
from elcc.corpus import cells, names, ragged
from elcc.corpus.choices import listing
from elcc.corpus.corpus import Corpus
from elcc.corpus.ragged import Ragged

FEWEST, FEW = 3, 20  # shared meanings: that a score needs, and below which it says little


class Language:
    """A corpus as a map from each meaning to its commonest message."""

    def __init__(self, corpus: Corpus):
        self.system, self.in_steps = corpus.run.get("system"), corpus.utterance_table is not None
        self.spoken = corpus.by_utterance().messages()
        self.usual = functools.cache(self._usual)

    @functools.cached_property
    def meanings(self) -> Meanings:
        if self.spoken.meaning_table is None:
            raise Undefined("a corpus has no meanings")
        return Meanings.of(self.spoken.meaning_table)

    @property
    def forms(self) -> list[tuple[str, ...]]:
        """What its meanings are made of, the finest first."""
        known = self.meanings
        vector = () if known.vectors is None else (f"a vector of {known.vectors.shape[1]}",)
        sets = (names.CONCEPTS,) * known.are_sets
        return [*filter(None, (vector, sets, tuple(sorted(known.names, key=names.natural))))]

    def _usual(self, form: tuple[str, ...]) -> dict[Any, int]:
        """Ties go to the message that is commoner overall, then to the earlier line."""
        kinds, keys = self._keys(form)
        said, size = self.spoken.index, len(self.spoken.types)
        pairs, firsts, counts = np.unique(kinds * size + said, True, return_counts=True)
        kinds, said = np.divmod(pairs, size)
        order = np.lexsort((-firsts, self.spoken.counts[said], counts))
        return {
            keys[k]: m for k, m in zip(kinds[order].tolist(), said[order].tolist(), strict=True)
        }

    def _keys(self, form: tuple[str, ...]) -> tuple[np.ndarray, list]:
        """Each line's meaning as a number, and each number in terms that other corpora share."""
        known = self.meanings
        if known.vectors is not None and form == self.forms[0]:
            kinds, rows = _different(Ragged.of_matrix(known.vectors.astype(np.float32) + 0))
            return kinds, [row.tobytes() for row in rows]
        if known.are_sets and form == (names.CONCEPTS,):
            kinds, rows = _different(known.atoms)
            return kinds, [tuple(sorted(known.atom_names[n] for n in row)) for row in rows]
        places = [known.names.index(name) for name in form]
        values = [[*map(_compared, known.values[n])] for n in places]
        kinds, rows = _different(Ragged.of_matrix(known.attributes[:, places]))
        return kinds, [tuple(map(list.__getitem__, values, row.tolist())) for row in rows]


def _compared(value: Any) -> str:
    """`Red` in one file is `red` in another, but the codes 1.1 and 1.10 stay apart."""
    label = cells.label(value)
    return str(value if isinstance(label, float) else label)


def _different(rows: Ragged) -> tuple[np.ndarray, list[np.ndarray]]:
    different, kinds = ragged.distinct([rows])
    return kinds.astype(np.int64), [different[n] for n in range(len(different))]


def likeness(first: Language, second: Language, options: Options) -> Score:
    """Each score is null, with a `reason`, where it is undefined."""
    score: Score = {"shared_meanings": 0, "similarity": None, "baseline": None, "p": None}
    score |= {"token_match": None, "token_match_baseline": None}
    try:
        shared = _shared(first, second)
        score["shared_meanings"] = len(shared)
        if len(shared) < FEWEST:
            raise Undefined(f"they share fewer than {FEWEST} meanings")
    except Undefined as reason:
        return score | {"reason": str(reason)}
    if len(shared) < FEW:
        score["warning"] = f"{len(shared)} meanings say little"
    rng, pair = np.random.default_rng(options.seed), (first.spoken, second.spoken)
    most = topography.affordable(max(corpus.mean_length for corpus in pair), options)
    if len(shared) > most:
        shared = shared[rng.choice(len(shared), most, replace=False)]
        score["records"] = most
    one, other = (corpus.types.take(shared[:, n]) for n, corpus in enumerate(pair))
    reasons = []
    for measure in (_similarity, _token_match):
        try:
            score |= measure(one, other, options)
        except Undefined as reason:
            reasons.append(str(reason))
    return score | ({"reason": "; ".join(reasons)} if reasons else {})


def _shared(first: Language, second: Language) -> np.ndarray:
    """The two languages' messages [meaning, 2], for each meaning that both have."""
    systems = first.system, second.system
    if all(systems) and systems[0] != systems[1] and (first.in_steps or second.in_steps):
        raise Undefined("they are about different games")
    forms = [form for form in first.forms if form in second.forms]
    if not forms:
        each = [listing(side.forms[-1], 4) if side.forms else "none" for side in (first, second)]
        raise Undefined("their meanings have different parts ({} against {})".format(*each))
    for form in forms:
        one, other = first.usual(form), second.usual(form)
        # Sorted by what the meanings are, so that a sample does not depend on the order of lines.
        keys = sorted(one.keys() & other.keys())
        if len(keys) >= FEWEST:
            break
    return np.array([(one[key], other[key]) for key in keys], int).reshape(-1, 2)


def _similarity(one: Ragged, other: Ragged, options: Options) -> Score:
    """Do the meanings that sound alike in one language sound alike in the other?"""
    by_token = dataclasses.replace(options, message_unit="token")
    sides = [distances.between_messages(lines, None, by_token) for lines in (one, other)]
    try:
        value = topography.correlation(sides[0], sides[1], len(one), options.correlation)
    except Undefined:
        raise Undefined("all messages of a language are equally far apart") from None
    test = topography.mantel(sides[0], sides[1], len(one), options)
    return {"similarity": value} | {key: test[key] for key in test if key != "seed"}


def _token_match(one: Ragged, other: Ragged, options: Options) -> Score:
    """The share of positions that agree under the best one-to-one renaming of tokens."""
    from scipy.optimize import linear_sum_assignment

    if not len(one.values) or not len(other.values):
        raise Undefined("every message of a language is empty")
    (left, a), (right, b) = (
        counting.compact(lines.values, int(lines.values.max()) + 1) for lines in (one, other)
    )
    if len(left) * len(right) > MOST_CELLS:
        raise Undefined(f"{len(left):,} tokens by {len(right):,} are too many to match")
    one, other = Ragged(a, one.offsets), Ragged(b, other.offsets)

    def matched(order: np.ndarray) -> float:
        lengths = one.lengths, other.lengths[order]
        mine = one.spans(one.offsets[:-1], np.minimum(*lengths)).values
        theirs = other.spans(other.offsets[order], np.minimum(*lengths)).values
        table = np.bincount(mine * len(right) + theirs, minlength=len(left) * len(right))
        table = table.reshape(len(left), -1)
        return float(table[linear_sum_assignment(table, True)].sum() / np.maximum(*lengths).sum())

    rng = np.random.default_rng(options.seed)
    mixed = [matched(rng.permutation(len(one))) for _ in range(options.shuffles)]
    baseline = float(np.mean(mixed)) if mixed else None
    return {"token_match": matched(np.arange(len(one))), "token_match_baseline": baseline}
