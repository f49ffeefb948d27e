"""CSAR morpheme induction (Boldt and Mortensen 2025): count, select, ablate, repeat."""

import collections
import functools
import itertools
import math
import operator
from typing import NamedTuple

import numpy as np

from elcc.analysis import counting
from elcc.analysis.options import Options
from elcc.analysis.sampling import Inapplicable, Sample, Score, Study, Undefined
from elcc.corpus.ragged import Ragged

# The commonest candidates are kept, so that the table of weights stays small.
MOST_FORMS, MOST_MEANINGS = 1500, 400
MOST_TOKENS = 60_000
LONGEST = 20_000  # tokens in a message: choosing among its occurrences costs the square


class Morpheme(NamedTuple):
    form: int
    meaning: int
    weight: float
    prevalence: float
    bijectivity: float


class Forms:
    """Substrings of the records, and which occurrences have not yet been erased."""

    def __init__(self, lines: Ragged, longest: int):
        self.owner, self.offsets = lines.rows(), lines.offsets
        # at[n, place] is the form of n + 1 tokens that starts there; the last number is none.
        at, self.tokens = np.full((longest, len(lines.values)), -1), list[np.ndarray]()
        levels = list(counting.ngrams(lines, longest))
        firsts = np.cumsum([0, *(len(grams.prefixes) for grams in levels)])
        uses = np.concatenate([np.bincount(grams.ids) for grams in levels])
        kept = np.sort(np.argsort(-uses, kind="stable")[:MOST_FORMS])
        self.dropped = len(uses) - len(kept)
        numbers = np.full(len(uses), -1)
        numbers[kept] = np.arange(len(kept))
        for size, grams in enumerate(levels):
            at[size, grams.starts] = numbers[firsts[size] + grams.ids]
            found, places = np.unique(at[size], return_index=True)
            self.tokens += [lines.values[p : p + size + 1] for p in places[found >= 0]]
        self.at, self.sizes = at, np.array([len(tokens) for tokens in self.tokens])
        self.counts = np.zeros((len(lines), len(kept)), np.int32)
        np.add.at(self.counts, (np.tile(self.owner, longest)[at.ravel() >= 0], at[at >= 0]), 1)

    def occurrences(self, form: int, records: np.ndarray) -> list[np.ndarray]:
        """Where the form still starts in each of the records."""
        starts = np.flatnonzero(self.at[self.sizes[form] - 1] == form)
        firsts = np.searchsorted(self.owner[starts], records)
        return [starts[a : a + n] for a, n in zip(firsts, self.counts[records, form], strict=True)]

    def erase(self, form: int, starts: np.ndarray) -> None:
        """These occurrences of the form, and all that overlap them."""
        size = self.sizes[form]
        for reach, row in enumerate(self.at):
            places = (starts[:, None] + np.arange(-reach, size)).ravel()
            places = np.unique(places[places >= 0])
            places = places[row[places] >= 0]
            np.subtract.at(self.counts, (self.owner[places], row[places]), 1)
            row[places] = -1


class Senses:
    """Subsets of the records' meaning atoms."""

    def __init__(self, atoms: Ragged, largest: int):
        held = [
            [
                subset
                for size in range(1, largest + 1)
                for subset in itertools.islice(itertools.combinations(row, size), MOST_MEANINGS)
            ]
            for row in (sorted(atoms[n].tolist()) for n in range(len(atoms)))
        ]
        uses = collections.Counter(itertools.chain.from_iterable(held))
        self.atoms = sorted(uses, key=lambda subset: (-uses[subset], subset))[:MOST_MEANINGS]
        self.dropped = len(uses) - len(self.atoms)
        self.sizes = np.array([len(subset) for subset in self.atoms])
        numbers = {subset: number for number, subset in enumerate(self.atoms)}
        self.present = np.zeros((len(atoms), len(self.atoms)), bool)
        for record, subsets in enumerate(held):
            self.present[record, [numbers[s] for s in subsets if s in numbers]] = True

    def erase(self, meaning: int, records: np.ndarray) -> None:
        gone = set(self.atoms[meaning])
        touched = [n for n, subset in enumerate(self.atoms) if not gone.isdisjoint(subset)]
        self.present[records[:, None], touched] = False


class Induction:
    def __init__(self, sample: Sample, options: Options):
        self.forms = Forms(sample.lines, options.csar_form)
        self.senses = Senses(sample.known.atoms, options.csar_meaning)
        self.records = len(sample)
        self.xlogx = counting.xlogx(np.arange(self.records + 1)) / self.records
        said, meant = self.forms.counts > 0, self.senses.present
        self.said, self.meant, self.both = said.sum(0), meant.sum(0), _together(said, meant)
        self.first = self._weights(slice(None), slice(None))
        self.weights = self.first.copy()
        self.first_counts = self.said.copy(), self.meant.copy(), self.both.copy()

    def _weights(self, forms: slice | np.ndarray, meanings: slice | np.ndarray) -> np.ndarray:
        """The mutual information of presence; -1 for pairs that no record holds."""
        table, total = self.xlogx, self.records
        said, meant, both = self.said[forms, None], self.meant[meanings], self.both[forms, meanings]
        cells = table[both] + table[said - both] + table[meant - both]
        cells += table[total - said - meant + both]
        cells -= table[said] + table[total - said] - table[total]
        cells -= table[meant] + table[total - meant]
        return np.where(both > 0, np.abs(cells.round(10)), -1)

    def run(self, limit: int) -> list[Morpheme]:
        found: list[Morpheme] = []
        chosen = np.zeros(len(self.said), int)
        while len(found) < limit and (weight := self.weights.max(initial=-1)) > 0:
            forms, meanings = np.divmod(np.flatnonzero(self.weights == weight), len(self.meant))
            ties = self.senses.sizes[meanings], -self.forms.sizes[forms], chosen[forms]
            # A pair in 2/3 of the records weighs as much as one in the other third.
            held = self.both[forms, meanings]
            best = np.lexsort((*ties, -held, -self.first[forms, meanings]))[0]
            form, meaning = int(forms[best]), int(meanings[best])
            chosen[form] += 1
            share = self._ablate(form, meaning) / self.records
            found.append(Morpheme(form, meaning, float(weight), share, self._npmi(form, meaning)))
        return found

    def _ablate(self, form: int, meaning: int) -> int:
        counts, present = self.forms.counts, self.senses.present
        holders = np.flatnonzero(counts[:, form])
        records = holders[present[holders, meaning]]
        said, meant = counts[holders] > 0, present[holders]
        # As in the authors' code, the atoms leave even those records that hold only some of them.
        self.senses.erase(meaning, holders)
        starts = self.forms.occurrences(form, records)
        unwanted = [self._spare(form, r, own) for r, own in zip(records, starts, strict=True)]
        self.forms.erase(form, np.array(unwanted))
        still = counts[holders] > 0
        unsaid, unmeant = said ^ still, meant ^ present[holders]
        forms, meanings = np.flatnonzero(unsaid.any(0)), np.flatnonzero(unmeant.any(0))
        self.said -= unsaid.sum(0)
        self.meant -= unmeant.sum(0)
        self.both[forms] -= _together(unsaid[:, forms], meant)
        self.both[:, meanings] -= _together(still, unmeant[:, meanings])
        # A weight may never rise.
        for part in ((forms, slice(None)), (slice(None), meanings)):
            self.weights[part] = np.minimum(self.weights[part], self._weights(*part))
        return len(records)

    def _spare(self, form: int, record: int, starts: np.ndarray) -> int:
        """The occurrence left over once the record's other pairs, heaviest first, take theirs."""
        meanings = np.flatnonzero(self.senses.present[record]) if len(starts) > 1 else ()
        if not len(meanings):
            return starts[0]
        first, last = self.forms.offsets[record : record + 2]
        masks = collections.defaultdict[int, list[int]](list)  # occurrences, a bit for each token
        for size, row in enumerate(self.forms.at[:, first:last].tolist(), start=1):
            for place, other in enumerate(row):
                masks[other].append(((1 << size) - 1) << place)
        masks.pop(-1, None)
        others = np.array([*masks])
        pairs = others[:, None], meanings
        weights = (self.weights[pairs] + 1e-11 * self.first[pairs]).max(1)
        taken = 0
        for other in others[np.lexsort((-self.forms.sizes[others], -weights))].tolist():
            wanted = functools.reduce(
                operator.or_, (m for m in masks[other] if not m & taken), taken
            )
            left = [n for n, mask in enumerate(masks[form]) if not mask & wanted]
            if len(left) == 1:
                return starts[left[0]]
            taken = wanted if left else taken
        return starts[0]

    def _npmi(self, form: int, meaning: int) -> float:
        said, meant, both = self.first_counts
        share = both[form, meaning] / self.records
        chance = said[form] * meant[meaning] / self.records**2
        return 1.0 if share == 1 else math.log(share / chance) / -math.log(share)


def _together(said: np.ndarray, meant: np.ndarray) -> np.ndarray:
    return (said.T.astype(np.float32) @ meant.astype(np.float32)).astype(np.int64)


def csar(study: Study) -> Score:
    """`value` is the entropy of the inventory; all summaries are weighted by prevalence."""
    options, mean_length = study.options, max(study.messages.mean_length, 1)
    most = max(min(options.max_records // 2, int(MOST_TOKENS / mean_length)), 20)
    sample = study.sample(meanings=True, most=most)
    if not sample.known.atom_names:
        raise Inapplicable("continuous meanings need a column of labels for this")
    if not len(sample.lines.values):
        raise Undefined("every message is empty")
    if sample.lines.lengths.max() > LONGEST:
        raise Undefined(f"a message is longer than {LONGEST:,} tokens")
    induction = Induction(sample, options)
    forms, senses = induction.forms, induction.senses
    found = induction.run(options.csar_morphemes)
    if not found:
        raise Undefined("no form tells anything about a concept")
    form, meaning, _, prevalence, bijectivity = map(np.array, zip(*found, strict=True))
    inventory = counting.entropy(prevalence)
    sampled = {"sampled_from": sample.population, "seed": options.seed}
    return {
        "value": inventory,
        "morphemes": len(found),
        "complete": bool(induction.weights.max() <= 0 and not forms.dropped and not senses.dropped),
        "form_size": float(np.average(forms.sizes[form], weights=prevalence)),
        "meaning_size": float(np.average(senses.sizes[meaning], weights=prevalence)),
        "synonymy": max(inventory - counting.entropy(np.bincount(meaning, prevalence)), 0.0),
        "polysemy": max(inventory - counting.entropy(np.bincount(form, prevalence)), 0.0),
        "bijectivity": float(np.average(bijectivity, weights=prevalence)),
        "records": len(sample),
        **(sampled if len(sample) < sample.population else {}),
        "lexicon": [
            {
                "form": sample.corpus.spell(forms.tokens[m.form]),
                "meaning": " & ".join(sample.known.atom_names[a] for a in senses.atoms[m.meaning]),
                "weight": m.weight,
                "prevalence": m.prevalence,
            }
            for m in found
        ],
    }
