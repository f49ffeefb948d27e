"""The conventions and budgets of the analyses."""

from dataclasses import dataclass

from elcc.support.errors import ElccError, unknown

CHOICES = {
    "message_distance": ("mean-length", "raw", "longer-length"),
    "meaning_distance": ("auto", "hamming", "cosine", "jaccard"),
    "correlation": ("spearman", "pearson"),
    "harris_mode": ("interior", "reference"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    seed: int = 0  # for samples and shuffles
    shuffles: int = 5  # behind each chance baseline; 0 leaves baselines out
    max_records: int = 10_000  # compared in pairs; a larger corpus is sampled
    max_tokens: int = 2_000_000  # in other analyses that are not plain counts
    message_distance: str = "mean-length"  # what edit distance is divided by
    meaning_distance: str = "auto"
    correlation: str = "spearman"
    harris_threshold: float = 0.0  # the rise in branching entropy that makes a cut, in bits
    harris_mode: str = "interior"
    harris_context: int = 12  # tokens
    csar_form: int = 4  # the most tokens in a morpheme
    csar_meaning: int = 2  # the most atoms in its meaning
    csar_morphemes: int = 300

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise unknown(name.replace("_", " "), getattr(self, name), choices)
        least = {"seed": 0, "shuffles": 0, "max_records": 3, "harris_context": 2}
        for name, value in vars(self).items():
            if isinstance(value, int) and name != "harris_threshold" and value < least.get(name, 1):
                raise ElccError(f"{name} must be at least {least.get(name, 1)}.")


# What the pipeline spends on each corpus: a few seconds.
PIPELINE = Options(shuffles=3, max_records=2_500, max_tokens=150_000, csar_morphemes=100)
