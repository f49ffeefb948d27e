"""Running a system that is a command of its own, and checking what it wrote."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from elcc import records
from elcc.collection import validation
from elcc.corpus.snapshots import write as write_snapshots
from elcc.corpus.writer import as_table, no_utterances
from elcc.project import schemas
from elcc.project.jobs import Job
from elcc.project.project import Project
from elcc.reading import arrays, reading, snapshots
from elcc.records import documents, outputs, run, verdict
from elcc.support import children, hardware, shapes
from elcc.support.errors import ElccError

RESULT = "result.json"
_NO_WEIGHTS = (2).to_bytes(8, "little") + b"{}"  # a safetensors file with no tensor in it


def run_command(project: Project, job: Job, folder: Path) -> run.Run:
    """Call `COMMAND SETTINGS_FILE OUTPUT_FOLDER` in the system's folder."""
    assert job.command
    started, began = time.monotonic(), run.now()
    with outputs.staged(folder.resolve()) as staging:
        settings = staging / "settings.json"
        settings.write_text(json.dumps(job.params))
        extra = {}
        if job.images:
            extra["ELCC_EMBEDDINGS"] = str(project.embeddings / job.images["source"])
        try:
            status = children.run(
                [*job.command, str(settings), str(staging)],
                cwd=project.home / "ecs" / job.system,
                env=os.environ | extra,
                stdin=subprocess.DEVNULL,
                stdout=2,
            )
            if status:
                raise ElccError(f"It exited with status {status}; its output is above.")
            outcome = _collected(staging)
        except (ElccError, OSError) as error:
            cause = str(error).replace(f"{staging}{os.sep}", "")
            raise ElccError(f"The command of {job.name} failed. {cause}") from None
        outcome |= {"device": "external", "processor": hardware.processor(), "versions": {}}
        seconds = round(time.monotonic() - started, 1)
        return run.write(staging, job.record(started=began, seconds=seconds, **outcome))


def _collected(staging: Path) -> dict[str, Any]:
    """Check the outputs, and add the files of a run that the command need not write."""
    result = documents.read_record(staging, (RESULT,))
    if result is None or not (staging / records.CORPUS).is_file():
        raise ElccError(f"It must write {records.CORPUS} and {RESULT} into the output folder.")
    checked = shapes.convert(result, schemas.ExternalResult, RESULT)
    shapes.convert(checked.metrics, run.Success, f"{RESULT}, metrics")
    if not np.isfinite(list(checked.metrics.values())).all():
        raise ElccError(f"{RESULT} holds a metric that is NaN or infinite.")
    given = next(iter(sorted(staging.glob("meanings.*"))), None)
    corpus = reading.read(staging / records.CORPUS, format="jsonl", meanings=given)
    meanings = corpus.meaning_table or as_table({"line": np.arange(len(corpus))})
    if given is None or given.name != records.MEANINGS:
        pq.write_table(meanings, staging / records.MEANINGS)
    if not (staging / records.UTTERANCES).exists():
        pq.write_table(as_table(no_utterances()), staging / records.UTTERANCES)
    utterances = arrays.parquet(staging / records.UTTERANCES)
    corpus = corpus.replace(read_utterances=lambda: utterances)
    validation.check_corpus(corpus, checked.channel)
    for name, content in ((records.AGENTS, _NO_WEIGHTS), (records.CURVES, b"update,success\n")):
        if not (staging / name).exists():
            (staging / name).write_bytes(content)
    documents.read_curves(staging)
    if not (staging / records.SNAPSHOTS).exists():
        write_snapshots(staging / records.SNAPSHOTS)
    for snapshot in snapshots.read(staging, checked.channel):
        validation.check_corpus(snapshot.corpus, checked.channel)
    return {
        "channel": checked.channel,
        "lines": len(corpus),
        "metrics": run.Metrics(checked.metrics),
        **verdict.flags(checked.metrics, checked.metrics, None),
    }
