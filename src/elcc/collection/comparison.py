"""The table of a study or of any runs: a row for each condition, and its figure."""

import collections
import contextlib
import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from elcc.collection import conditions, state
from elcc.collection.conditions import Condition, Estimate
from elcc.collection.entries import Entry
from elcc.project import studies
from elcc.records import documents
from elcc.support import plots, tables
from elcc.support.errors import ElccError, unknown
from elcc.support.tables import Row

if TYPE_CHECKING:
    from elcc.project.jobs import Job
    from elcc.project.project import Project

USUAL = ("success", "success_held_out", "topsim", "1-gram Entropy")
METHOD = (
    f"Each figure is the mean over seeds ± half of its {conditions.CONFIDENCE:.0%} confidence "
    "interval (Student's t)."
)
log = logging.getLogger(__name__)


class Comparison:
    def __init__(
        self,
        entries: Sequence[Entry],
        failed: Sequence["Job"] = (),
        varied: Sequence[str] = (),
        working_only: bool = False,
    ):
        """With `working_only`, runs that have a warning are counted, but enter no mean."""
        trained = [entry for entry in entries if entry.run and not entry.run.sample]
        if left_out := len(entries) - len(trained):
            log.warning("%d samples or corpora that elcc did not train are left out.", left_out)
        if not trained and not failed:
            raise ElccError("There is no run to put in a table. Train some with `elcc build`.")
        analysed = [e if documents.statistics_in(e.record) else e.analysed() for e in trained]
        self.conditions = conditions.grouped(analysed, failed, varied)
        self.runs = [c.rows(working_only) for c in self.conditions]
        self.metrics = conditions.metrics_in([row for rows in self.runs for row in rows])

    @staticmethod
    def of_study(
        project: "Project", name: str, patterns: Sequence[str] = (), working_only: bool = False
    ) -> "Comparison":
        grid = studies.read(project, name)
        runs = studies.planned(project, grid, name)
        chosen = project.matching(patterns, dict.fromkeys(run.job.name for run in runs))
        entries, failed, absent, stale = [], [], 0, list[str]()
        for job, folder, *_ in (run for run in runs if run.job.name in chosen):
            entry = Entry(folder, folder.relative_to(project.study_runs).as_posix())
            if state.has_failed(job, folder) and not state.is_trained(project, job, folder):
                failed.append(job)
            elif entry.run:
                entries.append(entry)
                stale += filter(None, [state.why_outdated(job, entry.run)])
            else:
                absent += 1
        remedy = f"`elcc pull {name}` fetches them, or `elcc build --study {name}` trains them."
        if not entries and not failed:
            raise ElccError(f"The runs of {name} are not on this machine. {remedy}")
        if absent:
            log.warning("%d of the study's runs are not here. %s", absent, remedy)
        if stale:
            log.warning("%d runs are stale (%s), and stand as they were.", len(stale), stale[0])
        varied = [key for key, values in grid.set.items() if len(values) > 1]
        return Comparison(entries, failed, varied, working_only)

    @staticmethod
    def of_runs(
        project: "Project", entries: Sequence[Entry], working_only: bool = False
    ) -> "Comparison":
        """A setting that a run was given is shown even where the recipes differ as well."""
        varied: dict[str, None] = {}
        for run in (entry.run for entry in entries if entry.run):
            with contextlib.suppress(ElccError):
                usual = project.job(run.name, {"recipe": run.recipe, "scale": run.scale}).params
                varied |= {key: None for key in usual if run.params.get(key) != usual[key]}
        return Comparison(entries, (), [*varied], working_only)

    def chosen(self, names: Sequence[str]) -> list[str]:
        """The metrics of these names, in any letter case; given none, the usual ones."""
        known = {metric.lower(): metric for metric in self.metrics}
        if [*names] == ["all"]:
            return self.metrics
        for name in names:
            if name.lower() not in known:
                raise unknown("metric", name, self.metrics)
        return [known[name.lower()] for name in names or USUAL if name.lower() in known]

    def _head(self, condition: Condition) -> Row:
        keys = tables.columns(c.settings for c in self.conditions)
        # A setting may have the name of another column.
        taken = {"system", "variant", "corpus", "seeds", *condition.counts(), *self.metrics}
        settings = {f"set {k}" if k in taken else k: condition.settings.get(k) for k in keys}
        return {"system": condition.system, "variant": condition.variant, **settings}

    def rows(self, metrics: Sequence[str]) -> list[Row]:
        """For programs: a number to a cell."""
        found = []
        for condition, runs in zip(self.conditions, self.runs, strict=True):
            row = self._head(condition) | {"seeds": len(runs)} | condition.counts()
            for metric in metrics:
                values, mean, sd, low, high = conditions.estimate(runs, metric)
                more = {"low": low, "high": high, "sd": sd, "n": len(values)}
                row |= {metric: mean} | {f"{metric}_{key}": value for key, value in more.items()}
            found.append(row)
        return found

    def run_rows(self, metrics: Sequence[str], for_people: bool = False) -> list[Row]:
        return [
            {"corpus": run["corpus"]}
            | (_spelt if for_people else dict)(self._head(condition) | {"seed": run["seed"]})
            | {key: run.get(key) for key in ("warning", *metrics)}
            for condition, runs in zip(self.conditions, self.runs, strict=True)
            for run in runs
        ]

    def labels(self) -> list[Row]:
        """What tells the conditions apart; or else, what the only one is."""
        heads = [self._head(condition) for condition in self.conditions]
        same = [key for key in ("system", "variant") if len({head[key] for head in heads}) == 1]
        same *= len(heads) > 1
        return [{key: head[key] for key in head if key not in same} for head in heads]

    def for_people(self, metrics: Sequence[str]) -> list[Row]:
        found = []
        for label, condition, runs in zip(self.labels(), self.conditions, self.runs, strict=True):
            row = _spelt(label) | {"seeds": len(runs)}
            row |= {m: _cell(conditions.estimate(runs, m), len(runs)) for m in metrics}
            found.append(row | {key.replace("_", " "): n for key, n in condition.counts().items()})
        return found

    def plot(self, path: Path, metrics: Sequence[str], x: str | None = None) -> None:
        plots.write(path, *self.panels(metrics, x))

    def panels(
        self, metrics: Sequence[str], x: str | None = None
    ) -> tuple[dict[str, dict[str, list[plots.Point]]], str]:
        """Along the x axis, the setting with the most values; a series for each of the rest."""
        labels = self.labels()
        spread = {key: len({conditions.shown(row[key]) for row in labels}) for key in labels[0]}
        if x is not None and x not in spread:
            raise unknown("setting for --x", x, spread)
        # Where each variant has its own settings, those say all that its name would.
        settings = [key for key in spread if key not in ("system", "variant")]
        if x != "variant" and len({repr([r[k] for k in settings]) for r in labels}) == len(labels):
            spread = {key: spread[key] for key in settings} or spread
        whole = [key for key in spread if all(row[key] is not None for row in labels)]
        x = x or max(whole or ["variant"], key=lambda key: spread.get(key, 0))
        numeric = all(type(row[x]) in (int, float) for row in labels)
        # What the place on the x axis decides needs no series of its own.
        rest = [k for k in spread if len({repr((r[x], r[k])) for r in labels}) > spread[x]]
        panels: dict[str, dict[str, list]] = {m: collections.defaultdict(list) for m in metrics}
        for label, runs in zip(labels, self.runs, strict=True):
            series = conditions.label({key: label[key] for key in rest if label[key] is not None})
            place = label[x] if numeric else conditions.shown(label[x])
            for metric in metrics:
                values, mean, _, low, high = conditions.estimate(runs, metric)
                panels[metric][series].append(plots.Point(place, mean, low, high, values))
        return panels, x


def _spelt(settings: Row) -> Row:
    """As text, since a table would round a small learning rate to 0."""
    return {key: None if v is None else conditions.shown(v) for key, v in settings.items()}


def _cell(found: Estimate, seeds: int) -> str | None:
    """With the number of seeds, where the metric is undefined for some."""
    if found.mean is None:
        return None
    # Three decimals would hide the figures of a small number, and add nothing to a large one.
    size = max(abs(found.mean), found.sd or 0)
    places = (
        3 if size == 0 else max(0, min(3 - math.floor(math.log10(size)), 3 + 3 * (size < 0.001)))
    )
    text = f"{round(found.mean, places) + 0:,.{places}f}"
    text += "" if found.high is None else f" ± {found.high - found.mean:,.{places}f}"
    return text if len(found.values) == seeds else f"{text} (n={len(found.values)})"
