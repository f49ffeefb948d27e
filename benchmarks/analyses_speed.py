"""Each analysis beside emlangkit and EGG, and on the two extreme shapes of corpus.

    python benchmarks/analyses_speed.py peers     # in an environment that has either or both
    python benchmarks/analyses_speed.py shapes

Our times run from NumPy arrays to the score, with baselines off as the peers have none.
"""

import importlib.util
import math
import resource
import sys

import numpy as np
from measuring import best_seconds

import elcc
from elcc.analysis import suite
from elcc.support import tables


def language(lines: int, length: int, vocabulary: int = 10) -> tuple[np.ndarray, np.ndarray]:
    """A noisy positional code for six attributes, without the token 0."""
    rng = np.random.default_rng(2027)
    meanings = rng.integers(6, size=(lines, 6), dtype=np.uint8)
    noise = rng.integers(1, vocabulary + 1, size=(lines, length), dtype=np.uint16)
    kept = rng.integers(10, size=noise.shape, dtype=np.uint8) < 6
    return np.where(kept, 1 + meanings[:, np.arange(length) % 6], noise), meanings


def emlangkit(messages: np.ndarray, meanings: np.ndarray) -> dict:
    from emlangkit import metrics

    def harris() -> float:
        entropy = metrics.compute_branching_entropy(*metrics.has_init(messages))
        return np.mean([len(cuts) for cuts in metrics.compute_boundaries(messages, entropy, 0.3)])

    return {
        "topsim": lambda: metrics.compute_topographic_similarity(messages, meanings)[0],
        "posdis": lambda: metrics.compute_posdis(messages, meanings),
        "bosdis": lambda: metrics.compute_bosdis(messages, meanings),
        "mutual_information": lambda: metrics.compute_mutual_information(messages, meanings),
        "line_entropy": lambda: metrics.compute_entropy(messages),
        "harris": harris,
    }


def egg(messages: np.ndarray, meanings: np.ndarray) -> dict:
    import torch
    from egg.core import language_analysis as analysis

    said, meant = torch.tensor(messages), torch.tensor(meanings)
    return {
        "topsim": lambda: analysis.TopographicSimilarity.compute_topsim(meant, messages.tolist()),
        "posdis": lambda: analysis.Disent.posdis(meant, said),
        "bosdis": lambda: analysis.Disent.bosdis(meant, said, 11),
        "line_entropy": lambda: analysis.calc_entropy(said),
    }


def peers() -> None:
    rows = []
    for lines in (1_000, 10_000):
        messages, meanings = (array.astype(np.int64) for array in language(lines, 10))
        found = {
            peer.__name__: peer(messages, meanings)
            for peer in (emlangkit, egg)
            if importlib.util.find_spec(peer.__name__)
        }
        for name in ("topsim", "posdis", "bosdis", "mutual_information", "line_entropy", "harris"):

            def ours(name: str = name, said=messages, meant=meanings) -> float:
                options = elcc.Options(shuffles=0, harris_mode="reference", harris_threshold=0.3)
                corpus = elcc.Corpus.from_lines(
                    said, None if name in ("line_entropy", "harris") else meant
                )
                return suite.extended(corpus, name, options)[name]["value"]

            seconds, value = best_seconds(ours, 9 if lines == 1_000 or name != "topsim" else 2)
            row = {"analysis": name, "lines": lines, "value": value, "elcc ms": 1000 * seconds}
            for peer, analyses in found.items():
                if name in analyses and (name != "topsim" or lines == 1_000):
                    theirs, other = best_seconds(analyses[name], 1 if peer == "egg" else 2)
                    same = math.isclose(value, float(other), abs_tol=1e-5)
                    row |= {f"{peer} ms": 1000 * theirs, f"{peer} ratio": theirs / seconds}
                    row[f"{peer} agrees"] = same
            rows.append(row)
    tables.show(rows)


def shapes() -> None:
    rows = {name: {"analysis": name} for name in suite.ANALYSES}
    for lines, length, vocabulary in ((2_865_187, 15, 900), (1_000, 7_000, 21)):
        corpus = elcc.Corpus.from_lines(*language(lines, length, vocabulary))
        for name, row in rows.items():
            timed = best_seconds(lambda: suite.extended(corpus, name, elcc.Options()), 1)  # noqa: B023
            row[f"{lines:,} x {length:,}, s"] = timed[0]
    tables.show(list(rows.values()))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    {"peers": peers, "shapes": shapes}[sys.argv[1]]()
