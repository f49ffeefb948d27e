"""Mutual information of messages and meanings, and the disentanglement scores built on it."""

import math

import numpy as np

from elcc.analysis import counting
from elcc.analysis.counting import xlogx
from elcc.analysis.sampling import Inapplicable, Sample, Score, Study, Undefined
from elcc.corpus import ragged

MOST_POSITIONS = 64  # that are listed one by one


def _whole_meanings(sample: Sample) -> np.ndarray:
    if not sample.known.atom_names:
        raise Inapplicable("continuous meanings need a column of labels for this")
    atoms = sample.known.atoms
    if sample.known.are_sets:
        atoms = ragged.Ragged(atoms.values[np.lexsort((atoms.values, atoms.rows()))], atoms.offsets)
    return ragged.distinct([atoms])[1].astype(np.int64)


def _entropies(first: np.ndarray, second: np.ndarray) -> tuple[float, float, float]:
    """Of two arrays of codes: each one's entropy, and their mutual information."""
    width = int(second.max()) + 1
    size = (int(first.max()) + 1) * width
    _, joint = counting.tally(first.astype(np.int64) * width + second, size)
    own = counting.entropy(np.bincount(first)), counting.entropy(np.bincount(second))
    return *own, max(own[0] + own[1] - counting.entropy(joint), 0.0)


def _whole(study: Study, part: str) -> tuple[Sample, Score]:
    def measure(sample: Sample) -> Score:
        messages, meanings, shared = _entropies(sample.corpus.index, _whole_meanings(sample))
        values = {"shared": shared, "synonymy": messages - shared, "homonymy": meanings - shared}
        return {"value": max(values[part], 0.0)}

    sample = study.sample(meanings=True)
    decoding = {"decoding": study.raw.run["decoding"]} if "decoding" in study.raw.run else {}
    return sample, study.report(sample, measure, shuffled=True) | decoding


def mutual_information(study: Study) -> Score:
    sample, score = _whole(study, "shared")
    known, lines = sample.known, sample.lines
    score["by_attribute"] = {
        name: _entropies(sample.corpus.index, column)[2]
        for name, column in zip(known.names, known.attributes.T, strict=True)
    }
    if 0 < lines.lengths.max() <= MOST_POSITIONS:
        features = Features(lines.rows(), lines.positions(), lines.values, len(lines))
        score["by_position"] = features.information(_whole_meanings(sample)).tolist()
    return score


def synonymy(study: Study) -> Score:
    """The entropy of the message, given the meaning."""
    return _whole(study, "synonymy")[1]


def homonymy(study: Study) -> Score:
    """The entropy of the meaning, given the message."""
    return _whole(study, "homonymy")[1]


class Features:
    """Categorical features of records, given sparsely: all that is not listed has one value."""

    def __init__(self, rows: np.ndarray, features: np.ndarray, values: np.ndarray, records: int):
        self.rows, self.records = rows, records
        self.count, width = int(features.max(initial=-1)) + 1, int(values.max(initial=0)) + 1
        cells, self.cells = counting.compact(features * width + values, self.count * width)
        self.feature_of_cell = cells // width
        sizes = np.bincount(self.cells)
        absent = records - self._by_feature(self.feature_of_cell, sizes)
        own = self._by_feature(self.feature_of_cell, xlogx(sizes)) + xlogx(absent)
        self.entropy = math.log2(records) - own / records

    def _by_feature(self, features: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(features, values, self.count)

    def information(self, labels: np.ndarray) -> np.ndarray:
        """Each feature's mutual information with the records' labels."""
        totals = np.bincount(labels)
        width = len(totals)
        keys = self.cells * width + labels[self.rows]
        keys, sizes = counting.tally(keys, len(self.feature_of_cell) * width)
        features = self.feature_of_cell[keys // width]
        keys, listed = counting.tally(features * width + keys % width, self.count * width, sizes)
        total = totals[keys % width]
        # The entropy of a feature given the label, times the number of records.
        left = self._by_feature(keys // width, xlogx(total) - xlogx(total - listed))
        left -= self._by_feature(features, xlogx(sizes))
        return np.maximum(self.entropy - left / self.records, 0)


def _disentanglement(sample: Sample, features: Features, kind: str) -> Score:
    attributes = sample.known.attributes
    if attributes.shape[1] == 0:
        raise Inapplicable("the meanings are not categorical attributes")
    if attributes.shape[1] == 1:
        raise Undefined("the meanings have one attribute, and the score compares the best two")
    varying = features.entropy > 1e-9
    if not varying.any():
        raise Undefined(f"every {kind} is the same in all messages")
    second, best = np.sort([features.information(column) for column in attributes.T], axis=0)[-2:]
    return {"value": float(np.mean((best - second)[varying] / features.entropy[varying]))}


def posdis(study: Study) -> Score:
    """How far each position speaks of one attribute alone. Short messages count as padded."""

    def measure(sample: Sample) -> Score:
        lines = sample.lines
        features = Features(lines.rows(), lines.positions(), lines.values, len(lines))
        return _disentanglement(sample, features, "position")

    return study.report(study.sample(meanings=True), measure, shuffled=True)


def bosdis(study: Study) -> Score:
    """How far the count of each token speaks of one attribute alone."""

    def measure(sample: Sample) -> Score:
        lines, size = sample.lines, len(sample.corpus.vocabulary)
        keys, counts = counting.tally(lines.rows() * size + lines.values, len(lines) * size)
        features = Features(*np.divmod(keys, size), counts, len(lines))
        return _disentanglement(sample, features, "token's count")

    return study.report(study.sample(meanings=True), measure, shuffled=True)
