"""Cost and success of variants, each trained as a whole process with a warm compile cache.

    python benchmarks/training_speed.py [PATTERN...] --seeds 101,102,103 [--jobs 2] [--set K=V]

Training on a CPU uses one thread, so CPU seconds are those of one core. Prints CSV.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import ELCC, cost

from elcc.project.project import Project

SCORES = ("success", "success_scrambled", "steps", "steps_scrambled")
SHORTEST = ["--set", "updates=1"]  # compiles the programs that a full run uses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*")
    parser.add_argument("--seeds", default="101")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--warm", action="store_true", help="the compile cache is already warm")
    arguments = parser.parse_args()

    def measure(name: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            train = [*ELCC, "train", *name.split("/"), "--out", folder, "--force"]
            train += [f"--set={pair}" for pair in arguments.set]
            if not arguments.warm:
                cost([*train, *SHORTEST])
            for seed in arguments.seeds.split(","):
                spent = cost([*train, "--seed", seed])
                scores = json.loads(Path(folder, "run.json").read_text())["metrics"]["system"]
                cells = name, seed, round(spent.cpu_seconds, 1), round(spent.megabytes)
                sys.stdout.write(
                    ",".join(map(str, [*cells, *(scores.get(k, "") for k in SCORES)])) + "\n"
                )
                sys.stdout.flush()

    print("variant,seed,cpu_seconds,megabytes", *SCORES, sep=",", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(measure, Project().matching(arguments.patterns)))


if __name__ == "__main__":
    main()
