"""Every command and Python entry point, on a small and a large input, as whole processes.

    python benchmarks/commands_speed.py [WORD...]    # only the rows whose names hold a word
    python benchmarks/commands_speed.py --tenfold    # also a file and a run ten times as large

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
SIZES = {"small": 1_000, "large": 1_000_000, "tenfold": 10_000_000}  # messages in a user's file
TENFOLD_LINES = 2_500_000  # drawn from the large run's agents
OTHERS = {SMALL: "egg-discrimination/6-attr_6-val_3-dist_2-seed", LARGE: "ec-at-scale/photos-1x1"}
STUDIES = {"small": "abbreviation", "large": "teaching"}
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


def of_a_file(stem: Path, count: int) -> dict[str, list]:
    table = f"{stem}.csv"
    return {
        **{f"analyze .{form}": [*ELCC, "analyze", f"{stem}.{form}"] for form in FORMS},
        "analyze .csv --metrics all": [*ELCC, "analyze", table, "--metrics", "all"],
        "analyze .csv --group-by": [*ELCC, "analyze", table, "--group-by", "a"],
        "lookup .csv": [*ELCC, "lookup", table, "--meaning", "a=a1"],
        "report .csv": [*ELCC, "report", table, "--out", f"{stem}-report"],
        "elcc.read, then every line": python(f"list(elcc.read({f'{stem}.jsonl'!r}))"),
        "elcc.read_groups": python(f"elcc.read_groups({table!r}, 'a')"),
        "elcc.Corpus.from_lines": python(
            f"elcc.Corpus.from_lines([[n % 97, n % 89, 3, 4] * 2 for n in range({count})])"
        ),
    }


def of_a_run(run: Path, other: str, out: Path) -> dict[str, list]:
    read, agents = f"c = elcc.read({str(run)!r})", f"a = elcc.agents({str(run)!r})"
    return {
        "analyze RUN --metrics all": [*ELCC, "analyze", run, "--metrics", "all"],
        "history": [*ELCC, "history", run],
        "lookup RUN": [*ELCC, "lookup", run, "--message", "1 1", "--within"],
        "compare": [*ELCC, "compare", run, other],
        "sample": [*ELCC, "sample", run, "--out", out / "sample"],
        "elcc.read, with meanings": python(f"{read}; c.meanings"),
        "elcc.analyze": python(f"{read}; elcc.analyze(c, 'topsim,posdis,csar')"),
        "elcc.lookup": python(f"{read}; elcc.lookup(c, '1 1', within=True)"),
        "elcc.agents, say": python(f"{read}; {agents}; a.say(c.meanings)"),
        "elcc.agents, hear": python(f"{read}; {agents}; a.hear(list(c))"),
        "elcc.agents, play": python(f"{agents}; a.play(a)"),
    }


def of_many(size: str, out: Path) -> dict[str, list]:
    """One run and a study of 15, or the collection and a study of 40."""
    named = [SMALL] if size == "small" else []
    runs = Path("data/corpora", *named)
    return {
        "analyze FOLDER": [*ELCC, "analyze", runs],
        "elcc.table": python(f"elcc.table({str(runs)!r})"),
        "table --study": [*ELCC, "table", "--study", STUDIES[size]],
        "list": [*ELCC, "list", *named],
        "fidelity": [*ELCC, "fidelity", *named],
        "validate": [*ELCC, "validate", *([runs] if named else [])],
        "report FOLDER": [*ELCC, "report", runs, "--out", out / "report"],
        "export": [*ELCC, "export", runs, "--out", out / "export"],
        "build, with nothing to do": [*ELCC, "build", *named],
    } | ({} if named else whole_project())


def commands(folder: Path, size: str) -> dict[str, list]:
    """Also makes their inputs."""
    name, out = SMALL if size == "small" else LARGE, folder / f"{size}-out"
    run = Path("data/corpora", name)
    subprocess.run(
        [sys.executable, __file__, "--write", folder / size, str(SIZES[size])], check=True
    )
    if size == "tenfold":
        run = folder / "tenfold-run"
        cost([*ELCC, "sample", LARGE, "--lines", TENFOLD_LINES, "--out", run])
    found = of_a_file(folder / size, SIZES[size]) | of_a_run(run, OTHERS[name], out)
    return found | (of_many(size, out) if size in STUDIES else {})


def whole_project() -> dict[str, list]:
    dvc = [sys.executable, "-m", "dvc"]
    return {
        "track, with nothing to add": [*ELCC, "track"],
        "dvc repro, with nothing to do": [*dvc, "repro"],
        "dvc metrics show": [*dvc, "metrics", "show"],
    }


def main(arguments: list[str]) -> None:
    tenfold, words = "--tenfold" in arguments, [a for a in arguments if a != "--tenfold"]
    os.environ.update(DVC_NO_ANALYTICS="true", MLFLOW_DISABLE_TELEMETRY="true")
    rows: dict[str, dict] = {}
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES if tenfold else STUDIES:
            for name, command in commands(Path(folder), size).items():
                if not words or any(word in name for word in words):
                    spent = cost(command, repeats=1 if size == "tenfold" else 2)
                    rows.setdefault(name, {"command": name})[f"{size}, s"] = spent.seconds
                    rows[name][f"{size}, MB"] = round(spent.megabytes)
    tables.show(list(rows.values()))


if __name__ == "__main__":
    write(*sys.argv[2:]) if sys.argv[1:2] == ["--write"] else main(sys.argv[1:])
