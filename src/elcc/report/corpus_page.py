"""The page of one corpus."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from elcc.analysis import published, suite
from elcc.collection import excerpts, fidelity, paper
from elcc.collection.entries import Entry
from elcc.corpus.choices import described
from elcc.corpus.corpus import Corpus
from elcc.project.display import VIEW, Display
from elcc.project.project import Project
from elcc.project.remotes import has_remote
from elcc.records import MEANINGS, documents
from elcc.records.run import FLAGS
from elcc.report import definitions, history, pages, pictures, wording
from elcc.report.dictionary import Dictionary
from elcc.report.plots import Plot, level, plot, series
from elcc.support.errors import ElccError
from elcc.support.tables import Row

RANKS = 300  # points of a rank-frequency curve
# The baselines of a game's own score are named by these endings, as those of `success` are.
BASELINES = {"with scrambled messages": "_scrambled", "by chance": "_chance"}


@dataclass(frozen=True)
class Page:
    project: Project
    entry: Entry
    display: Display
    dictionary: Dictionary | None  # None where there are no messages to show
    curves: dict[str, list[float]]
    problems: list[str]  # with its files

    @staticmethod
    def of(
        project: Project, entry: Entry, corpus: Corpus | None = None, own_meanings: bool = False
    ) -> "Page":
        """From the whole corpus if that is here and sound, or else from its excerpt."""
        display, found, problems = display_of(project, entry), None, []
        if own_meanings:  # the user's, which the system's names and drawings do not fit
            display = Display(game=display.game, scores=display.scores)
        try:
            if corpus is None and entry.is_present:
                corpus = entry.read()
            if corpus is not None:
                found = Dictionary.of(corpus, display)
                found.messages  # noqa: B018  (so that a fault in its files is met here)
                entry = _analysed(entry, corpus)
        except ElccError as error:
            found, problems = None, [str(error)]
        try:
            if not found and entry.run and (excerpt := excerpts.read(entry.path, entry.run)):
                found = Dictionary(*excerpt, entry.run.lines, display, is_excerpt=True)
        except ElccError as error:
            problems.append(str(error))
        try:
            curves = documents.read_curves(entry.path) if entry.path.is_dir() else {}
        except ElccError as error:
            curves = {}
            problems.append(str(error))
        return Page(project, entry, display, found, curves, problems)

    @property
    def state(self) -> str:
        """In the words of `elcc list`."""
        if self.entry.origin != "rebuilt":
            return self.entry.origin
        return "built" if self.dictionary and not self.dictionary.is_excerpt else "recorded"

    @property
    def ways_to_get(self) -> list[tuple[str, str]]:
        """Commands that bring the whole corpus, and what each does."""
        entry = self.entry
        if not (
            entry.run and (entry.study or entry.path.resolve().is_relative_to(self.project.corpora))
        ):
            return []
        pull = f"elcc pull {entry.study or entry.run.name}", "fetches the whole corpus"
        build = (
            f"elcc build --study {entry.study}" if entry.study else f"elcc build {entry.run.name}",
            "trains it here, which on another kind of processor gives another language",
        )
        return [pull, build] if has_remote(self.project) else [build]

    def html(self, root: str | None = None) -> str:
        """Without `root` it stands alone, and may be sent on: it holds no user's own pictures."""
        entry, record, found = self.entry, self.entry.record, self.dictionary
        extended = record.get("metrics", {}).get("extended", {})
        packed, note = found and found.packed(), None
        if packed and found and entry.run:
            packed["pictures"], note = pictures.of(self.project, entry.run, found, bool(root))
        view = self.project.home / "ecs" / entry.system / VIEW
        return pages.render(
            "corpus.html",
            root,
            page=self,
            entry=entry,
            dictionary=found,
            block=packed and packed.pop("block"),
            packed=packed,
            picture_note=note,
            view=view.read_text("utf-8")
            if entry.run and self._is_as_recorded and view.is_file()
            else "",
            reading=described(record["reading"]) if "reading" in record else [],
            warnings=record.get("reading", {}).get("warnings", []),
            flags=[FLAGS[flag] for flag in entry.run.flags] if entry.run else [],
            verdict=fidelity.row(entry) if documents.statistics_in(record) else None,
            scores=self._scores(),
            statistics=self._statistics(),
            analyses=_analyses(extended),
            baseline=definitions.BASELINE,
            lexicons=self._lexicons(extended),
            training=history.of_groups({"": [entry]}) + self._curves(),
            distributions=_distributions(found) if found else [],
            settings=[{"setting": k, "value": str(v)} for k, v in record.get("params", {}).items()],
        )

    @property
    def _is_as_recorded(self) -> bool:
        """Whether its tables are the system's own, whole."""
        return self.entry.record.get("reading", {}).get("meanings") in (
            None,
            f"those of {MEANINGS}",
        )

    def _scores(self) -> list[Row]:
        scores = self.entry.scores()
        scores |= {"success_chance": scores.pop("chance")} if "chance" in scores else {}
        beside = {name + ending for name in scores for ending in BASELINES.values()}
        rows = [
            {"score": name, "value": value}
            | {h: scores[name + end] for h, end in BASELINES.items() if name + end in scores}
            for name, value in sorted(scores.items(), key=lambda s: s[0] not in definitions.SUCCESS)
            if name not in beside
        ]
        return _defined(rows, [definitions.of_score(row["score"], self.display) for row in rows])

    def _statistics(self) -> list[Row]:
        statistics = documents.statistics_in(self.entry.record)
        reasons = self.entry.record.get("metrics", {}).get("undefined", {})
        ranks = paper.percentiles(statistics)
        theirs = paper.published_statistics().get(self.entry.counterpart or "")
        return [
            {"statistic": key, "value": "undefined" if value is None else value}
            | ({"published counterpart": theirs.get(key)} if theirs else {})
            | {"percentile among the published": round(ranks[key]) if key in ranks else None}
            | {"what it is": f"{definitions.STATISTICS.get(key, '')} {reasons.get(key, '')}"}
            for key, value in statistics.items()
        ]

    def _lexicons(self, extended: dict[str, Any]) -> dict[str, dict[str, Any]]:
        def named(entry: Row) -> Row:
            meant = entry.keys() & {"meaning", "concept"}
            return entry | {key: wording.concept(entry[key], self.display) for key in meant}

        return {
            name: score | {"lexicon": [*map(named, score["lexicon"])]}
            for name in ("csar", "cbm", "harris")
            if (score := extended.get(name, {})).get("lexicon")
        }

    def _curves(self) -> list[Plot]:
        curves = dict(self.curves)
        updates, chance, plots = curves.pop("update", []), self.entry.scores().get("chance"), []
        for name, values in curves.items() if updates else ():
            drawn, note = (
                [series(updates, values, "line")],
                definitions.of_score(name, self.display),
            )
            if name == "success":
                note = "Success in the training games."
                drawn += [] if chance is None else [level(updates, chance, "chance")]
            plots.append(plot(f"Training: {name}", "update", name, drawn, note=note))
        return plots


def display_of(project: Project, entry: Entry) -> Display:
    if entry.system not in project.systems:
        return Display()
    display = project.systems[entry.system].display
    if entry.record.get("format") == 1:
        return replace(display, columns=display.columns | display.columns_in_format_1)
    return display


def _analysed(entry: Entry, corpus: Corpus) -> Entry:
    if entry.run and "extended" not in entry.record["metrics"]:
        return entry.with_record(suite.of_run(entry.path))
    return entry.analysed(corpus)


def _defined(rows: list[Row], texts: list[str]) -> list[Row]:
    """With the definitions as the last column, whichever others a row has."""
    names = dict.fromkeys(name for row in rows for name in row)
    return [names | row | {"what it is": text} for row, text in zip(rows, texts, strict=True)]


def _analyses(extended: dict[str, Any]) -> list[Row]:
    return [
        {
            "analysis": row["analysis"],
            "value": "undefined" if row["value"] is None else row["value"],
        }
        | {"baseline": row["shuffled"], "what it is": definitions.ANALYSES.get(row["analysis"])}
        | {"note": row["note"]}
        for row in suite.overview(extended)
    ]


def _distributions(found: Dictionary) -> list[Plot]:
    messages, drawn = found.messages, []
    note = "Of the lines on this page." * (found.numbers is not None)
    for name, counts in (
        ("tokens", published.token_counts(messages)),
        ("messages", messages.counts),
    ):
        counts = np.sort(counts[counts > 0])[::-1]
        if len(counts):
            ranks = np.unique(np.geomspace(1, len(counts), RANKS).round().astype(int))
            drawn.append(series(ranks.tolist(), counts[ranks - 1].tolist(), "line", name))
    lines = found.corpus.messages() if found.has_episodes else messages
    lengths, places = np.unique(lines.types.lengths, return_inverse=True)
    bars = series(lengths.tolist(), np.bincount(places, lines.counts).astype(int).tolist(), "bars")
    return [
        plot("Rank and frequency", "rank, the commonest first", "uses", drawn, "xy", note),
        plot("Line lengths", "tokens before any EoS", "lines", [bars], note=note),
    ]
