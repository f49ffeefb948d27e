"""The GPU figures: the whole collection, many seeds at once, and the paper's scale.

    python benchmarks/gpu.py [collection] [seeds] [paper]

It works in a temporary copy of the settings and systems, without DVC.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from measuring import ELCC, cost

from elcc.project.project import Project
from elcc.support import tables

SMALL = ["egg-discrimination", "6-attr_6-val_9-dist_0-seed"]
PAPER_UPDATES = 50


def collection(root: Path) -> list[dict]:
    rows = []
    for cache in ("as found", "warm"):
        shutil.rmtree(root / "data" / "corpora", ignore_errors=True)
        spent = cost([*ELCC, "build"], root)
        rows.append({"what": f"elcc build, compile cache {cache}", "seconds": spent.seconds})
    print(spent.output)
    return rows


def seeds(root: Path) -> list[dict]:
    train = [*ELCC, "train", *SMALL, "--device", "gpu", "--force", "--seeds"]
    return [{"what": f"{n} seeds", "seconds": cost([*train, n], root, 2).seconds} for n in (1, 32)]


def paper(root: Path) -> list[dict]:
    last = {name.split("/")[0]: name for name in Project(root).variants}
    short = ["--device", "gpu", "--set", "scale=paper", "--set", f"updates={PAPER_UPDATES}"]
    return [
        {"what": f"{name}, {PAPER_UPDATES} updates at the paper's scale"}
        | {"seconds": cost([*ELCC, "train", *name.split("/"), *short], root).seconds}
        for name in last.values()
    ]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (collection, seeds, paper)}
    with tempfile.TemporaryDirectory() as folder:
        project, root = Project(), Path(folder)
        shutil.copytree(project.home / "ecs", root / "ecs")
        shutil.copy(project.home / "params.yaml", root)
        if project.embeddings.exists():
            shutil.copytree(project.embeddings, root / "data" / "embeddings")
        for name in sys.argv[1:] or parts:
            tables.show(parts[name](root))
