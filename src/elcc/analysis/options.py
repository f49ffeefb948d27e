"""The conventions and budgets of the analyses."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from elcc.support.errors import ElccError, unknown

Function = Callable[[Any, Any], float]
CHOICES = {
    "unit": ("utterance", "line"),
    "message_distance": ("mean-length", "raw", "longer-length"),
    "message_unit": ("token", "character"),
    "meaning_distance": ("auto", "hamming", "cosine", "euclidean", "manhattan", "jaccard"),
    "correlation": ("spearman", "pearson"),
    "harris_mode": ("interior", "reference"),
}
_LEAST = {
    **{"seed": 0, "shuffles": 0, "permutations": 0, "harris_context": 2},
    **{"max_records": 3, "permutation_records": 3},
}
_MOST = {
    **{"shuffles": 10**6, "permutations": 10**6, "permutation_records": 5000},
    **{"csar_form": 64, "csar_meaning": 16},
}
PERMUTATIONS = 999


@dataclass(frozen=True, kw_only=True)
class Options:
    seed: int = 0  # for samples and shuffles
    shuffles: int = 5  # behind each chance baseline; 0 leaves baselines and tests out
    permutations: int | None = None  # of the Mantel test; by default 999, or `shuffles` if more
    permutation_records: int = 400  # in the Mantel test
    max_records: int = 10_000  # compared in pairs; a larger corpus is sampled
    max_tokens: int = 2_000_000  # in other analyses that are not plain counts
    unit: str = "utterance"  # what a message is, where a line has several utterances
    message_distance: str | Function = "mean-length"  # what edit distance is divided by
    message_unit: str = "token"
    meaning_distance: str | Function = "auto"
    correlation: str = "spearman"
    harris_threshold: float = 0.0  # the rise in branching entropy that makes a cut, in bits
    harris_mode: str = "interior"
    harris_context: int = 12  # tokens
    csar_form: int = 4  # the most tokens in a morpheme
    csar_meaning: int = 2  # the most atoms in its meaning
    csar_morphemes: int = 300

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in CHOICES:
                if value not in CHOICES[name] and not (callable(value) and "distance" in name):
                    raise unknown(name.replace("_", " "), str(value), CHOICES[name])
            elif name != "harris_threshold" and (name, value) != ("permutations", None):
                least = _LEAST.get(name, 1)
                if not isinstance(value, numbers.Integral) or value < least:
                    raise ElccError(f"{name} must be a whole number, at least {least}.")
                if name in _MOST and int(value) > _MOST[name]:
                    raise ElccError(f"{name} can be at most {_MOST[name]:,}.")

    @property
    def mantel_permutations(self) -> int:
        if self.permutations is not None:
            return self.permutations
        return max(self.shuffles, PERMUTATIONS) if self.shuffles else 0


# What the pipeline spends on each corpus: a few seconds.
PIPELINE = Options(
    shuffles=3, permutation_records=250, max_records=2_500, max_tokens=150_000, csar_morphemes=100
)
# For each snapshot. The first, of untrained agents, is the baseline of the others.
HISTORY = Options(shuffles=0, max_records=2_500, max_tokens=150_000, csar_morphemes=100)
