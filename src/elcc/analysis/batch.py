"""Analysing several files, and the groups in each, with one set of options."""

import collections
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elcc.analysis import suite
from elcc.analysis.options import Options
from elcc.corpus.choices import NoEffect, NoRows, described
from elcc.corpus.corpus import Corpus
from elcc.reading import reading
from elcc.support.errors import ElccError

# Going without one of these changes no value in a file where it has no effect.
HARMLESS = ("eos", "start", "separator", "header", "table")


class Result(NamedTuple):
    source: int  # the place of its file among those given
    group: dict[str, Any]
    record: dict[str, Any]
    account: list[str]  # of the whole file


def analysed(
    paths: Sequence[Path],
    choices: dict[str, Any],
    metrics: str | None,
    options: Options,
    each: Callable[[Result, Corpus], None] | None = None,
) -> tuple[list[Result], list[str]]:
    """The results, and what was wrong. An option must have an effect on one file at least."""
    results, problems = list[Result](), list[str]()
    idle = collections.defaultdict[str, list[str]](list)
    for source, path in enumerate(paths):
        try:
            found = _read(path, choices, idle if len(paths) > 1 else None)
            for group, corpus in found.parts:
                record = suite.analyze(corpus, metrics, options) | {"reading": corpus.reading}
                results.append(Result(source, group, record, described(found.whole.reading)))
                if each:
                    each(results[-1], corpus)
        except NoRows as error:
            idle["where"].append(str(error))
        except ElccError as error:
            problems.append(str(error))
    for option, reasons in idle.items():
        if len(reasons) == len(paths):
            return [], reasons[:3]
        if option == "where":
            reasons = [f"--where leaves no row in {len(reasons):,} of the {len(paths):,} files."]
        for reason in reasons:
            logging.getLogger("elcc").warning(reason)
    return results, problems


def _read(path: Path, choices: dict[str, Any], idle: dict[str, list[str]] | None) -> reading.Groups:
    try:
        return reading.groups(path, **choices)
    except NoEffect as error:
        if idle is None or error.option not in HARMLESS:
            raise
        idle[error.option].append(str(error))
        return _read(path, choices | {error.option: None}, idle)
