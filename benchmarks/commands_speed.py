"""Every command and Python entry point, on a small and a large input, as whole processes.

    python benchmarks/commands_speed.py [WORD...]    # only the rows whose names hold a word

Run it in a checkout whose collection is built. Its outputs go to a temporary folder.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import ELCC, cost

from elcc.support import tables

SMALL, LARGE = "egg-discrimination/6-attr_6-val_3-dist_1-seed", "ec-at-scale/photos-10x1"
SIZES = {"small": 1_000, "large": 1_000_000}  # messages in a user's file
FORMS = ("jsonl", "jsonl.gz", "txt", "words.txt", "words.jsonl", "csv", "pairs.jsonl", "npy")


def write(stem: str, count: str) -> None:
    """One language of 3 to 12 tokens and four attributes, in each form."""
    import gzip
    import json

    import numpy as np

    rng = np.random.default_rng(314)
    meanings = rng.integers(12, size=(int(count), 4))
    noise = rng.zipf(1.5, (len(meanings), 12)) % 60
    tokens = np.where(rng.random(noise.shape) < 0.8, np.tile(meanings, 3), noise)
    lines = [row[: 3 + sum(row[:2]) % 10] for row in tokens.tolist()]
    words = [[f"w{token}" for token in line] for line in lines]
    labels = [[f"{a}{v}" for a, v in zip("abcd", row, strict=True)] for row in meanings.tolist()]
    pairs = list(zip(words, labels, strict=True))
    texts = {
        "jsonl": map(json.dumps, lines),
        "txt": (" ".join(map(str, line)) for line in lines),
        "words.txt": map(" ".join, words),
        "words.jsonl": map(json.dumps, words),
        "csv": ["message,a,b,c,d", *(",".join([" ".join(w), *m]) for w, m in pairs)],
        "pairs.jsonl": map(json.dumps, pairs),
    }
    for form, rows in texts.items():
        Path(f"{stem}.{form}").write_text("\n".join(rows) + "\n")
    Path(f"{stem}.jsonl.gz").write_bytes(gzip.compress(Path(f"{stem}.jsonl").read_bytes(), 1))
    np.save(f"{stem}.npy", tokens)


def python(code: str) -> list[str]:
    return [sys.executable, "-c", f"import elcc; {code}"]


def commands(folder: Path, size: str) -> dict[str, list]:
    large, stem = size == "large", folder / size
    name = LARGE if large else SMALL
    run = Path("data/corpora", name)
    runs, out = run.parents[1] if large else run, folder / f"{size}-out"
    return {
        **{f"analyze .{form}": [*ELCC, "analyze", f"{stem}.{form}"] for form in FORMS},
        "analyze .csv --metrics all": [*ELCC, "analyze", f"{stem}.csv", "--metrics", "all"],
        "elcc.read, then every line": python(f"list(elcc.read({f'{stem}.jsonl'!r}))"),
        "elcc.Corpus.from_lines": python(
            f"elcc.Corpus.from_lines([[n % 97, n % 89, 3, 4] * 2 for n in range({SIZES[size]})])"
        ),
        "analyze RUN --metrics all": [*ELCC, "analyze", run, "--metrics", "all"],
        "elcc.load, with meanings": python(f"elcc.load({name!r}).meanings"),
        "elcc.analyze": python(f"elcc.analyze(elcc.load({name!r}), 'topsim,posdis,csar')"),
        "sample": [*ELCC, "sample", run, "--out", out / "sample"],
        "analyze FOLDER": [*ELCC, "analyze", runs],
        "elcc.table": python(f"elcc.table({str(runs)!r})"),
        "list": [*ELCC, "list", *([] if large else [name])],
        "validate": [*ELCC, "validate", *([] if large else [run])],
        "report": [*ELCC, "report", runs, "--out", out / "report"],
        "export": [*ELCC, "export", runs, "--out", out / "export"],
        "build, with nothing to do": [*ELCC, "build", *([] if large else [name])],
    } | (whole_project() if large else {})


def whole_project() -> dict[str, list]:
    dvc = [sys.executable, "-m", "dvc"]
    return {
        "track, with nothing to add": [*ELCC, "track"],
        "dvc repro, with nothing to do": [*dvc, "repro"],
        "dvc metrics show": [*dvc, "metrics", "show"],
    }


def main(words: list[str]) -> None:
    os.environ.update(DVC_NO_ANALYTICS="true", MLFLOW_DISABLE_TELEMETRY="true")
    rows: dict[str, dict] = {}
    with tempfile.TemporaryDirectory() as folder:
        for size, count in SIZES.items():
            writing = [sys.executable, __file__, "--write", Path(folder, size), str(count)]
            subprocess.run(writing, check=True)
            for name, command in commands(Path(folder), size).items():
                if not words or any(word in name for word in words):
                    spent = cost(command, repeats=2)
                    rows.setdefault(name, {"command": name})[f"{size}, s"] = spent.seconds
                    rows[name][f"{size}, MB"] = round(spent.megabytes)
    tables.show(list(rows.values()))


if __name__ == "__main__":
    write(*sys.argv[2:]) if sys.argv[1:2] == ["--write"] else main(sys.argv[1:])
