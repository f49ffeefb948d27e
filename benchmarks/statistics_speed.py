"""The 13 statistics on corpora as large as the paper's largest, beside DuckDB and Polars.

    python benchmarks/statistics_speed.py [--times 10]
    python benchmarks/statistics_speed.py files

The peers compute the line statistics, the unique lines and both entropies in the direct way.
`--times` multiplies the size, and then times elcc alone.
`files` times a million messages in the forms that users have, beside one entropy by DuckDB.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import ELCC, cost

LINES = 2_865_187
COMPARED = ("Token Count", "Tokens per Line SD", "Unique Lines", "1-gram Entropy", "2-gram Entropy")


def write(path: str, kind: str, lines: str) -> None:
    import msgspec
    import numpy as np

    rng = np.random.default_rng(2027)

    def zipf(types: int, exponent: float, shape) -> np.ndarray:
        odds = np.arange(1, types + 1) ** -exponent
        return rng.choice(types, shape, p=odds / odds.sum())

    def messages(count: int, vocabulary: int, lengths) -> np.ndarray:
        tokens = 4 + zipf(vocabulary, 1.0, (count, 15)) * (4030 // vocabulary)
        return np.where(np.arange(15) < lengths, tokens, 0)

    # Like `cc`: 391 tokens, mostly padding, and about 310,000 different lines.
    stock = messages(440_000, 390, rng.integers(1, 9, (440_000, 1)))
    with Path(path).open("wb") as file:
        for first in range(0, int(lines), 500_000):
            count = min(500_000, int(lines) - first)
            rows = (
                stock[zipf(len(stock), 0.8, count)]
                if kind == "repeated"
                else messages(count, 900, 14)
            )
            file.write(msgspec.json.Encoder().encode_lines(rows.tolist()))


def duckdb(path: str) -> None:
    import duckdb

    duckdb.sql("set enable_progress_bar = false")
    duckdb.execute(
        """create table corpus as select json as line from read_json(
        ?, format = 'newline_delimited', records = false, columns = {json: 'int[]'})""",
        [path],
    )
    entropy = """select log2(sum(n)) - sum(n * log2(n)) / sum(n)
        from (select count(*) n from (select {} from corpus) group by {})"""
    query = f"""select sum(len(line)), stddev_pop(len(line)), count(distinct line),
        ({entropy.format("unnest(line) a", "a")}),
        ({entropy.format("unnest(line[:-2]) a, unnest(line[2:]) b", "a, b")}) from corpus"""
    print(json.dumps(duckdb.sql(query).fetchall()[0]))


def polars(path: str) -> None:
    import polars as pl

    text = pl.read_csv(path, has_header=False, separator="\t", new_columns=["line"])
    corpus = text.select(pl.col("line").str.json_decode(pl.List(pl.Int32))).lazy()
    line, length = pl.col("line"), pl.col("line").list.len()
    pairs = corpus.select(a=line.list.head(length - 1).explode(), b=line.list.slice(1).explode())
    queries = [corpus.select(a=length.sum(), b=length.std(ddof=0), c=line.n_unique())] + [
        frame.group_by(pl.all()).len().select(pl.col("len").entropy(base=2))
        for frame in (corpus.select(line.explode()), pairs)
    ]
    print(json.dumps([value for frame in pl.collect_all(queries) for value in frame.row(0)]))


def token_entropy(path: str) -> None:
    import duckdb

    duckdb.sql("set enable_progress_bar = false")
    tokens = "select unnest(string_split(message, ' ')) token from read_csv(?)"
    print(duckdb.execute(f"select entropy(token) from ({tokens})", [path]).fetchall()[0][0])


def files(rounds: int = 5) -> None:
    """The commands take turns, so that a busy machine slows them alike."""
    from elcc.support import tables

    with tempfile.TemporaryDirectory() as folder:
        stem, writer = Path(folder, "talk"), Path(__file__).with_name("commands_speed.py")
        subprocess.run([sys.executable, writer, "--write", stem, "1000000"], check=True)
        forms = "csv", "pairs.jsonl", "words.jsonl", "words.txt", "jsonl", "txt", "npy"
        commands = {form: [*ELCC, "analyze", f"{stem}.{form}", "--json"] for form in forms}
        commands["csv, DuckDB"] = [sys.executable, __file__, "token_entropy", f"{stem}.csv"]
        runs = [{name: cost(command) for name, command in commands.items()} for _ in range(rounds)]
    best = {name: min(run[name] for run in runs) for name in commands}
    ours = json.loads(best["csv"].output)["metrics"]["analysis"]["1-gram Entropy"]
    assert math.isclose(ours, float(best["csv, DuckDB"].output), abs_tol=1e-6)
    tables.show(
        [
            {"file": name, "s": c.seconds, "CPU s": c.cpu_seconds, "MB": round(c.megabytes)}
            for name, c in best.items()
        ]
    )


def main() -> None:
    from elcc.support import tables

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=1)
    times, rows = parser.parse_args().times, []
    cases = [("repeated", 10_000), ("repeated", LINES * times), ("different", LINES * times)]
    with tempfile.TemporaryDirectory() as folder:
        for kind, lines in cases:
            path = Path(folder, "lines.jsonl")
            subprocess.run([sys.executable, __file__, "write", path, kind, str(lines)], check=True)
            ours = cost([*ELCC, "analyze", path, "--json"], repeats=3 if times == 1 else 1)
            values = json.loads(ours.output)["metrics"]["analysis"]
            row = {"lines": kind, "tokens": values["Token Count"], "unique": values["Unique Lines"]}
            row |= {"elcc s": ours.seconds, "elcc MB": round(ours.megabytes)}
            for peer in ("duckdb", "polars") if times == 1 else ():
                theirs = cost([sys.executable, __file__, peer, path], repeats=2)
                for key, value in zip(COMPARED, json.loads(theirs.output), strict=True):
                    assert math.isclose(value, values[key], abs_tol=1e-6), (peer, key)
                row |= {f"{peer} s": theirs.seconds, f"{peer} MB": round(theirs.megabytes)}
            rows.append(row)
    tables.show(rows)


if __name__ == "__main__":
    helpers = {f.__name__: f for f in (write, duckdb, polars, token_entropy, files)}
    helper = helpers.get("".join(sys.argv[1:2]))
    helper(*sys.argv[2:]) if helper else main()
