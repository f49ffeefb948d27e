"""Options that several commands share, and what their values mean."""

import dataclasses
import functools
import inspect
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from elcc.support import tables
from elcc.support.errors import ElccError
from elcc.support.tables import Row

Patterns = Annotated[
    list[str] | None, Argument(help="Systems or variants; * and ? are wildcards. Default: all.")
]
Corpora = Annotated[list[Path], Argument(help="Files, folders, or names from `elcc list`.")]
Seeds = Annotated[int, Option(min=1, help="Train this many consecutive seeds.")]
Device = Annotated[str | None, Option(help="auto, cpu or gpu. Default: as in params.yaml.")]
Analyses = Annotated[str | None, Option(help="Further analyses: NAME,... or all.")]
Conventions = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A convention or a budget.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print CSV.")]
Out = Annotated[Path | None, Option(help="Write the table: .csv, .json, .md, .tex or .parquet.")]
Plot = Annotated[Path | None, Option(help="Draw a figure: .pdf, .svg or .png.")]


@dataclasses.dataclass
class Output:
    """Where a command's table goes."""

    as_json: bool
    as_csv: bool = False
    out: Path | None = None

    def check(self, inputs: Iterable[Path | None] = ()) -> None:
        """Before the work, so that none is lost."""
        if self.as_json and self.as_csv:
            raise ElccError("Give one of --json and --csv.")
        if self.out:
            tables.check_output(self.out, filter(None, inputs))

    def deliver(self, rows: list[Row], document: Any = None) -> bool:
        """JSON is the `document`, if there is one. False if the rows are left for people."""
        if self.out:
            tables.write(self.out, rows)
        if self.as_json:
            print(json.dumps(document or rows, indent=2))
        elif self.as_csv and rows:
            tables.show_csv(rows)
        return bool(self.out or self.as_json or self.as_csv)


def pairs_of(pairs: list[str] | None, option: str) -> list[tuple[str, str]]:
    found = [pair.partition("=") for pair in pairs or ()]
    if any(not equals or key.endswith(("!", "<", ">")) for key, equals, _ in found):
        raise ElccError(f"{option} takes a name, = and a value, such as {option} seed=1.")
    return [(key.strip(), value.strip()) for key, _, value in found]


def conditions(pairs: list[str] | None, option: str) -> dict[str, str]:
    found = pairs_of(pairs, option)
    if len(dict(found)) < len(found):
        raise ElccError(
            f"{option} names a column twice. For either of two values, give COLUMN=A,B."
        )
    return dict(found)


def conventions(pairs: list[str] | None) -> dict[str, Any]:
    from elcc.analysis.options import Options

    found = {}
    for key, value in pairs_of(pairs, "--set"):
        key = key.replace("-", "_")
        default = getattr(Options(), key, "")
        try:
            found[key] = int(value) if default is None else type(default)(value)
        except ValueError:
            raise ElccError(f"{key} takes a number, not {value!r}.") from None
    return found


def grid_of(pairs: list[str] | None, seed: int | None) -> dict[str, list[Any]]:
    """The values of each setting: `A,B` is two, while `[A,B]` and `"A,B"` are one."""
    from elcc.support import yaml_files

    grid: dict[str, list[Any]] = {}
    for key, text in pairs_of(pairs, "--set"):
        values = yaml_files.parse(f"[{text}]" if "," in text else text, f"The value of {key}")
        grid[key] = values if "," in text else [values]
    return grid | ({} if seed is None else {"seed": [seed]})


def _in_files(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="Reading files")


_READING = {
    "where": Annotated[
        list[str] | None,
        Option(metavar="COLUMN=VALUE", help="Only rows with VALUE, or one of A,B."),
    ],
    "meanings": Annotated[Path | None, _in_files("A file with a row for each message.")],
    "eos": Annotated[str | None, _in_files("The end token, at which messages are cut.")],
    "start": Annotated[str | None, _in_files("A start token, which is dropped.")],
    "format": Annotated[
        str | None,
        _in_files("jsonl, json, pairs, objects, text, csv, xlsx, parquet, npy, npz or torch."),
    ],
    "table": Annotated[str | None, _in_files("The sheet, or the key of a JSON object.")],
    "header": Annotated[
        bool | None, _in_files("Whether the first row names the columns.", "--header/--no-header")
    ],
    "column": Annotated[
        str | None,
        _in_files("The messages: a name or position; for a column per token, 'm*' or 3-5."),
    ],
    "separator": Annotated[str | None, _in_files("Between tokens; none for characters.")],
    "attributes": Annotated[str | None, _in_files("The columns of a meaning: NAME,... or none.")],
    "attribute_sizes": Annotated[str | None, _in_files("Widths of one-hot blocks: N,...")],
    "meaning_type": Annotated[str | None, _in_files("attributes, set, vector or label.")],
    "missing": Annotated[str | None, _in_files("Rows with a blank cell: drop or keep.")],
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading files. The command gets `elcc.read`'s keywords as `reading`."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        reading = {name: given.pop(name) for name in _READING}
        sizes = [*filter(None, map(str.strip, (reading["attribute_sizes"] or "").split(",")))]
        if not all(size.isdecimal() for size in sizes):
            raise ElccError("--attribute-sizes takes whole numbers, such as 4,4.")
        reading |= {"attribute_sizes": sizes, "where": conditions(reading["where"], "--where")}
        command(reading=reading, **given)

    parameters = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in _READING.items()
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
