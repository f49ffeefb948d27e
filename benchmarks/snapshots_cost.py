"""The share of a run's CPU time that its snapshots take.

    python benchmarks/snapshots_cost.py VARIANT... [--set KEY=VALUE] [--command]

Each variant is first run for one update, so that the run that is timed compiles and imports
nothing, like a later run of a build. --command also times a whole `elcc train`, with a warm
compile cache. Prints CSV.
"""

import argparse
import tempfile
import time
from pathlib import Path

import yaml
from measuring import ELCC, cost

from elcc import records
from elcc.pipeline import runner
from elcc.project.project import Project
from elcc.support import device


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="+")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--command", action="store_true")
    arguments, project, spent = parser.parse_args(), Project(), []
    pairs = (pair.partition("=") for pair in arguments.set)
    settings = {key: yaml.safe_load(value) for key, _, value in pairs}
    device.start("cpu")
    from elcc.corpus import snapshots as stored
    from elcc.engine import snapshots

    def timed(work):
        def call(*given):
            started, result = time.process_time(), work(*given)
            spent.append(time.process_time() - started)
            return result

        return call

    snapshots.take, stored.write = timed(snapshots.take), timed(stored.write)
    print("variant,kilobytes,in_snapshots,cpu_seconds,percent,command_seconds,command_percent")
    for name in arguments.variants:
        with tempfile.TemporaryDirectory() as folder:
            for own in (settings | {"updates": 1}, settings):
                spent.clear()
                started = time.process_time()
                runner.train(project, [(project.job(name, own), Path(folder))], force=True)
            whole, part = time.process_time() - started, sum(spent)
            size = Path(folder, records.SNAPSHOTS).stat().st_size // 1000
            totals = [whole]
            if arguments.command:
                train = [*ELCC, "train", *name.split("/"), "--out", Path(folder, "again")]
                totals.append(cost([*train, *(f"--set={p}" for p in arguments.set)]).cpu_seconds)
        shares = (f"{total:.1f},{100 * part / total:.1f}" for total in totals)
        print(name, size, f"{part:.2f}", *shares, sep=",", flush=True)


if __name__ == "__main__":
    main()
