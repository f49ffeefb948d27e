"""A study of 3 values by 10 seeds beside 30 separate runs; or, with `batching`, four seeds
trained as one program beside four trained in turn. Every side starts with an empty compile cache.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import ELCC

from elcc.support import hardware

SYSTEM, VARIANT, KEY, VALUES, SEEDS = (
    "nav-to-center",
    "lexicon_size_7",
    "lexicon_size",
    "8,16,32",
    10,
)


def timed(*waves: list[list[str]]) -> tuple[float, float, list[bytes]]:
    """Wall and CPU seconds, with a wave's commands side by side on every core; and the corpora."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(hardware.cores()) as pool:
        environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": f"{folder}/compiled"}
        options = {"cwd": folder, "env": environment, "check": True, "capture_output": True}
        started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        for wave in waves:
            list(pool.map(lambda words: subprocess.run([*ELCC, *words], **options), wave))
        seconds = time.perf_counter() - started
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
        return (
            seconds,
            cpu,
            sorted(p.read_bytes() for p in Path(folder).glob("data/**/corpus.jsonl")),
        )


def study() -> None:
    grid = [f"--set={KEY}={VALUES}", "--seed=0", f"--seeds={SEEDS}", "--study=speed"]
    runs = [
        ["train", SYSTEM, VARIANT, f"--set={KEY}={value}", f"--seed={seed}", "--analyze"]
        for value in VALUES.split(",")
        for seed in range(SEEDS)
    ]
    ours, theirs = timed([["build", f"{SYSTEM}/{VARIANT}", *grid]]), timed(runs, [["track"]])
    assert len(ours[2]) == len(runs) and ours[2] == theirs[2], "the corpora differ"
    for name, (seconds, cpu, _) in (("study", ours), ("separate runs", theirs)):
        print(f"{name}: {seconds:.0f} s, {cpu:.0f} CPU s")
    print(f"ratio: {theirs[0] / ours[0]:.2f} in wall time, {theirs[1] / ours[1]:.2f} in CPU time")


def batching() -> None:
    from elcc.pipeline import runner
    from elcc.project.project import Project

    with tempfile.TemporaryDirectory() as folder:
        os.environ["JAX_COMPILATION_CACHE_DIR"] = f"{folder}/compiled"
        project = Project(Path(folder))
        for pattern, recipe in ((VARIANT, "original"), ("4-attr*-len", "tuned")):
            [name] = project.matching([pattern])
            jobs = [project.job(name, {"recipe": recipe, "seed": seed}) for seed in range(4)]
            runs = [(job, Path(folder, job.fingerprint)) for job in jobs]
            for way, batches in (("in turn", [[run] for run in runs]), ("together", [runs])):
                for compiled in ("with compiling", "compiled"):
                    started = time.process_time()
                    for batch in batches:
                        runner.train(project, batch)
                    print(f"{name}, {way}, {compiled}: {time.process_time() - started:.1f} CPU s")


if __name__ == "__main__":
    batching() if sys.argv[1:] == ["batching"] else study()
