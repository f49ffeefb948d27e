"""Time and peak memory of `elcc analyze --metrics all` on corpora of awkward shapes.

    python benchmarks/analyses_limits.py [SHAPE...] [--each]

Tokens and meanings are random, so nearly every message and meaning is different. Prints CSV.
"""

import argparse
import multiprocessing
import tempfile
from pathlib import Path

import numpy as np
from measuring import ELCC, cost

from elcc.analysis.suite import ANALYSES

# Lines, tokens in each, vocabulary, columns of a meaning, and their values (0 for fractions).
SHAPES = {
    "plain": (100_000, 10, 10, 8, 8),
    "labels": (100_000, 5, 100, 1, 10**9),
    "many-tokens": (100_000, 10, 10**6, 2, 10**6),
    "200-attributes": (100_000, 10, 10, 200, 10),
    "vectors": (100_000, 10, 10, 512, 0),
    "100-tokens": (100_000, 100, 50, 8, 8),
    "5000-words": (100_000, 3, 4900, 1, 4900),
    "3000-tokens": (20, 3000, 10, 4, 4),
    "30000-tokens": (20, 30_000, 10, 4, 4),
    "long-lines": (20, 100_000, 10, 4, 4),
}


def write(folder: Path, shape: str) -> None:
    lines, length, vocabulary, columns, values = SHAPES[shape]
    rng, size = np.random.default_rng(0), (lines, columns)
    np.save(folder / "talk.npy", rng.integers(0, vocabulary, (lines, length)))
    meanings = rng.integers(0, values, size) if values else rng.random(size, np.float32)
    np.save(folder / "talk.meanings.npy", meanings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    parser.add_argument("--each", action="store_true", help="a row for each analysis")
    arguments = parser.parse_args()
    print("shape,metrics,cpu_seconds,megabytes")
    for shape in arguments.shapes:
        with tempfile.TemporaryDirectory() as folder:
            # In a process of its own, since a child's peak memory starts from its parent's.
            with multiprocessing.Pool(1) as pool:
                pool.apply(write, (Path(folder), shape))
            for metrics in ANALYSES if arguments.each else ["all"]:
                spent = cost([*ELCC, "analyze", "talk.npy", "--metrics", metrics], Path(folder))
                print(
                    f"{shape},{metrics},{spent.cpu_seconds:.1f},{spent.megabytes:.0f}", flush=True
                )


if __name__ == "__main__":
    main()
