"""Saved views of MLflow's table of runs, which by itself shows no scores."""

import json
from typing import Any

from elcc.project.jobs import digest
from elcc.support import tables
from elcc.tracking.contents import Wanted, safe
from elcc.tracking.sending import RETIRED

METRICS = ("success", "topsim", "1-gram Entropy", "2-gram Conditional Entropy", "success_scrambled")
_TAG = "mlflow.sharedViewState."
_NAME, _CREATED = "attributes.`Run Name`", "runDateAndNestInfo"
_CHARACTER_PIXELS = 7
_CURRENT = [f"tags.state != '{state}'" for state in RETIRED]


def name_of(study: str | None) -> str:
    return "elcc" if study is None else f"elcc-{digest(study)[:8]}"


def link(experiment: str, study: str | None = None) -> str:
    """Without `workflowType`, MLflow opens on a view for language models."""
    view = f"viewStateShareKey={name_of(study)}&workflowType=machine_learning"
    return f"#/experiments/{experiment}/runs?{view}"


def as_tags(wanted: list[Wanted]) -> dict[str, str]:
    """One view of all runs, and one of each study, as tags of the experiment."""
    views = {name_of(None): ("elcc: all runs", _state(wanted, ["system", "state"], []))}
    for study in dict.fromkeys(one.entry.study for one in wanted if one.entry.study):
        runs = [one for one in wanted if one.entry.study == study]
        swept = [
            n for n in tables.columns(one.settings for one in runs) if safe(n) in runs[0].params
        ]
        group = {"mode": "tag", "groupByData": "condition"}
        state = _state(runs, ["state"], [*map(safe, swept[:8])]) | {
            "searchFilter": " and ".join([f"tags.study = '{study}'", *_CURRENT]),
            "groupBy": {"aggregateFunction": "average", "groupByKeys": [group]},
        }
        views[name_of(study)] = f"elcc: study {study}", state
    return {
        _TAG + key: json.dumps({"name": title, "createdAt": 0, "state": json.dumps(state)})
        for key, (title, state) in views.items()
    }


def is_edited(view: str) -> bool:
    """MLflow's UI dates a view that it saves, and elcc does not."""
    return '"updatedAt"' in view


def _state(runs: list[Wanted], tags: list[str], params: list[str]) -> dict[str, Any]:
    widths = {f"metrics.`{name}`": 90 if len(name) < 10 else 135 for name in METRICS}
    widths |= {f"params.`{name}`": 120 for name in params} | {f"tags.`{n}`": 170 for n in tags}
    longest = max((len(one.name.partition(" (")[0]) for one in runs), default=0)
    return {
        "selectedColumns": [*widths],
        "columnOrder": [_NAME, _CREATED, *widths],
        "columnWidths": widths
        | {_NAME: min(max(60 + _CHARACTER_PIXELS * longest, 200), 400), _CREATED: 90},
    }
