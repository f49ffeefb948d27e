"""Does success on held-out items rise with the number of items (Chaabouni et al. 2020)?

    python benchmarks/generalisation.py [--recipe original] [--values 5,10] [--updates N]

Their game and channel: two attributes, three tokens of 100, and a tenth of the items held out.
The agents are egg-reconstruction's, and not theirs. Prints CSV, then Spearman's correlation.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from scipy import stats

from elcc.pipeline import runner
from elcc.project.project import Project

VARIANT = "egg-reconstruction/4-attr_4-val_10-vocab_10-len"
GAME = {"attributes": 2, "vocabulary": 100, "length": 3, "held_out": 0.1, "snapshots": 0}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", default="tuned", choices=("tuned", "original"))
    parser.add_argument("--values", default="5,10,25,50,100")
    parser.add_argument("--updates", type=int, default=3000)
    parser.add_argument("--seeds", type=int, default=3)
    arguments, project, points = parser.parse_args(), Project(), []
    shared = GAME | {"recipe": arguments.recipe, "updates": arguments.updates}
    if arguments.recipe == "original":
        shared["training_games"] = 51200  # or most of 100 x 100 items would never be drawn
    print("values,seed,success,success_held_out")
    for values in map(int, arguments.values.split(",")):
        for seed in range(arguments.seeds):
            job = project.job(VARIANT, shared | {"values": values, "seed": seed})
            with tempfile.TemporaryDirectory() as folder:
                scores = runner.train(project, [(job, Path(folder))])[0].scores
            points.append((values, scores["success_held_out"]))
            print(values, seed, scores["success"], scores["success_held_out"], sep=",", flush=True)
    rho = stats.spearmanr(*zip(*points, strict=True))
    summary = f"Spearman {rho.statistic:.2f}, p {rho.pvalue:.2g}; {time.process_time():.0f} CPU s"
    print(summary, file=sys.stderr)


if __name__ == "__main__":
    main()
